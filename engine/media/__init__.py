"""The only code that touches video files."""

from engine.media.clip import Clip
from engine.media.opening import open_clip
from engine.media.sound import AudioTrack

__all__ = ["AudioTrack", "Clip", "open_clip"]
