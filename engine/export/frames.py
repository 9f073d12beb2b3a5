"""The clip's own frames, as exports go through them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from engine.media import Clip
from engine.media.encode import SOUND_RATE_HZ, Encoding, write_video
from engine.progress import Progress, Update

Item = TypeVar("Item")


def reported(
    timed: Iterable[tuple[float, Item]], clip: Clip, progress: Progress
) -> Iterator[tuple[float, Item]]:
    """The same (time, item) pairs, with progress reported at each."""
    for time_s, item in timed:
        progress(Update(min(max((time_s - clip.start_s) / clip.duration_s, 0), 1), "Writing"))
        yield time_s, item


def write_with_sound(
    path: str | os.PathLike[str],
    clip: Clip,
    frames: Iterable[tuple[float, np.ndarray]],
    encoding: Encoding,
    progress: Progress,
) -> Path:
    """Write frames made from the clip's, with its sound. The video's zero is the clip's `start_s`."""
    clip.refuse_as_target(Path(path))
    sound = clip.stereo_blocks(SOUND_RATE_HZ)
    frames = reported(frames, clip, progress)
    return write_video(path, frames, sound, fps=clip.fps, start_s=clip.start_s, encoding=encoding)
