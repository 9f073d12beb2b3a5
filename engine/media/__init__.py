"""The only code that touches video files."""

from engine.media.clip import Clip, open_clip

__all__ = ["Clip", "open_clip"]
