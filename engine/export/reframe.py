"""The auto-reframed video."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from engine.export.frames import exported_zero_s, write_with_sound
from engine.media.encodings import FINE
from engine.media.pixels import Yuv
from engine.progress import Progress
from engine.reframing.plan import Crop, ReframePlan, ReframeSegment
from engine.results.maps import nearest_index


def write_reframed(plan: ReframePlan, target: Path, progress: Progress) -> None:
    write_with_sound(target, plan.clip, _frames(plan), FINE, progress, zero_s=exported_zero_s(plan.clip))


def _frames(plan: ReframePlan) -> Iterator[tuple[float, np.ndarray | Yuv]]:
    cuts_s = [(one.times_s[-1] + other.times_s[0]) / 2 for one, other in pairwise(plan.segments)]
    for time_s, frame in plan.clip.native_frames():
        segment = plan.segments[bisect(cuts_s, time_s)]
        reframed = partial(_reframed, plan, segment, nearest_index(segment.times_s, time_s))
        yield time_s, Yuv(*map(reframed, frame)) if isinstance(frame, Yuv) else reframed(frame)


def _reframed(plan: ReframePlan, segment: ReframeSegment, index: int, image: np.ndarray) -> np.ndarray:
    """From an RGB frame or one of its planes, which may have half of its size."""
    source_px, shrink = np.array([plan.clip.width, plan.clip.height]), plan.clip.width // image.shape[1]
    canvas = np.empty((plan.size_px[1] // shrink, plan.size_px[0] // shrink, *image.shape[2:]), np.uint8)
    for crop, (x, y, width, height) in zip(segment.crops, plan.places(segment), strict=True):
        place = canvas[y // shrink : -(-(y + height) // shrink), x // shrink : -(-(x + width) // shrink)]
        corner_px, size_px = _window_px(crop, index, (width, height), source_px)
        # At an odd corner, the chroma is taken from between its samples.
        centre_px = (corner_px + size_px / 2) / shrink - 0.5
        window = cv2.getRectSubPix(image, (-(-size_px // shrink)).tolist(), centre_px.tolist())
        interpolation = cv2.INTER_AREA if size_px[0] > width else cv2.INTER_CUBIC
        place[:] = cv2.resize(window, place.shape[1::-1], interpolation=interpolation)
    return canvas


def _window_px(
    crop: Crop, index: int, place_px: tuple[int, int], source_px: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The crop's corner and size in whole pixels, within the frame."""
    # The video's sides are rounded to even numbers, which is no reason to scale its pixels.
    unscaled = np.abs(crop.size_px - place_px).max() <= 1.5
    size_px = np.array(place_px) if unscaled else np.maximum(crop.size_px.round().astype(int), 1)
    corner_px = crop.corners_px[index] + (crop.size_px - size_px) / 2
    return np.clip(corner_px.round(), 0, source_px - size_px), size_px
