"""Follow the sound: the picture cropped to another shape around whatever is sounding."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from engine.errors import AnalysisError, InputError
from engine.export.camera import value_at, window_centres
from engine.export.frames import write_with_sound
from engine.media import Clip
from engine.media.encode import FINE
from engine.progress import Progress
from engine.results import Location

WIDEST = 10.0


def parse_aspect(aspect: str | float) -> float:
    """Width over height, from "9:16", "9x16", "9/16", "2.39:1" or a number."""
    before, _, after = re.sub("[xX×/]", ":", str(aspect)).replace(",", ".").partition(":")
    try:
        width, height = float(before), float(after or 1)
    except ValueError:
        width = height = 0.0
    if not (height > 0 and 1 / WIDEST <= width / height <= WIDEST):
        raise InputError(f"The aspect {aspect!r} is not a shape such as 9:16, between 1:10 and 10:1.")
    return width / height


def write_reframed(clip: Clip, location: Location, target: Path, aspect: float, progress: Progress) -> None:
    """The window is the largest of its shape that fits, and its pixels are the source's, unscaled."""
    if not location.sources:
        raise AnalysisError(f"Nothing visible in {clip.name} makes the sound, so there is nothing to follow.")
    size_px = np.array([clip.width, clip.height])
    widest_px = np.minimum(size_px, np.round([clip.height * aspect, clip.width / aspect] / np.array(2)) * 2)
    window_px = np.maximum(widest_px.astype(int) // 2 * 2, 2)
    times_s, centres = location.sources[0].times_s, window_centres(location.sources, window_px / size_px)

    def cropped(time_s: float, frame: np.ndarray) -> tuple[float, np.ndarray]:
        corner_px = value_at(centres, times_s, time_s) * size_px - window_px / 2
        x, y = np.clip(corner_px.round().astype(int), 0, size_px - window_px)
        return time_s, frame[y : y + window_px[1], x : x + window_px[0]]

    write_with_sound(target, clip, (cropped(*timed) for timed in clip.frames()), FINE, progress)
