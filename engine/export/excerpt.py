"""A clip's range and sound track as a file of their own, which holds nothing else of the original."""

from __future__ import annotations

from pathlib import Path

from engine.export.frames import write_with_sound
from engine.export.preview import write_playable
from engine.media import Clip
from engine.media.encode import FINE
from engine.media.remux import plays_in_browsers
from engine.progress import Progress, ignore


def is_whole_file(clip: Clip) -> bool:
    """Whether the file has no other time and no other sound track than the clip's."""
    picture = clip.survey.picture
    return (clip.start_s, clip.end_s) == (picture.first_s, picture.end_s) and len(clip.sound_tracks) == 1


def write_excerpt(clip: Clip, path: Path, *, progress: Progress = ignore) -> Path:
    """An MP4 that looks like its source. Its zero is the clip's `start_s`."""
    if plays_in_browsers(clip):  # only other sound tracks have to go, so the picture is copied
        return write_playable(clip, path, progress=progress)
    return write_with_sound(path, clip, clip.frames(), FINE, progress)
