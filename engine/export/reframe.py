"""The auto-reframed video."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from engine.export.frames import exported_zero_s, write_with_sound
from engine.media.encodings import FINE
from engine.progress import Progress
from engine.reframing.plan import Crop, ReframePlan


def write_reframed(plan: ReframePlan, target: Path, progress: Progress) -> None:
    write_with_sound(target, plan.clip, _frames(plan), FINE, progress, zero_s=exported_zero_s(plan.clip))


def _frames(plan: ReframePlan) -> Iterator[tuple[float, np.ndarray]]:
    moments = ((segment, index) for segment in plan.segments for index in range(len(segment.times_s)))
    for (time_s, frame), (segment, index) in zip(plan.clip.frames(), moments, strict=True):
        canvas = np.empty((*plan.size_px[::-1], 3), np.uint8)
        for crop, (x, y, width, height) in zip(segment.crops, plan.places(segment), strict=True):
            canvas[y : y + height, x : x + width] = _cropped(frame, crop, index, (width, height))
        yield time_s, canvas


def _cropped(frame: np.ndarray, crop: Crop, index: int, size_px: tuple[int, int]) -> np.ndarray:
    # The video's sides are rounded to even numbers, which is no reason to scale its pixels.
    unscaled = np.abs(crop.size_px - size_px).max() <= 1.5
    width, height = own_px = size_px if unscaled else np.maximum(crop.size_px.round().astype(int), 1)
    corner_px = crop.corners_px[index] + (crop.size_px - own_px) / 2
    x, y = np.clip(corner_px.round().astype(int), 0, np.subtract(frame.shape[1::-1], own_px))
    interpolation = cv2.INTER_AREA if width > size_px[0] else cv2.INTER_CUBIC
    return cv2.resize(frame[y : y + height, x : x + width], size_px, interpolation=interpolation)
