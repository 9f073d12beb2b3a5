"""The only code that touches video files."""

from engine.media.clip import Clip
from engine.media.opening import open_clip
from engine.media.sound import SoundTrack

__all__ = ["Clip", "SoundTrack", "open_clip"]
