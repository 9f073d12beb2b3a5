"""A clip's range and audio track as a file of their own, which holds nothing else of the original."""

from __future__ import annotations

from pathlib import Path

from engine.export.frames import write_with_sound
from engine.media import Clip
from engine.media.bare_mp4 import fits_in_mp4, write_bare_mp4
from engine.media.encodings import FINE
from engine.progress import Progress, ignore


def write_excerpt(clip: Clip, path: Path, *, progress: Progress = ignore) -> None:
    """An MP4 that looks like its source, with no tag or side stream. Its zero is the clip's `start_s`."""
    if fits_in_mp4(clip):
        write_bare_mp4(clip, path, progress)
    else:
        write_with_sound(path, clip, clip.frames(), FINE, progress)
