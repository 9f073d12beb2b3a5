"""A reference from boxes and outlines on a few frames."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.errors import InputError
from engine.evaluation.reference import Reference, reference_from_masks, scoring_size
from engine.media import Clip


@dataclass(frozen=True)
class Outline:
    """A polygon around a source at `time_s`, as (x, y) in normalized coordinates. No points: no source."""

    time_s: float
    points: tuple[tuple[float, float], ...]

    @classmethod
    def box(cls, time_s: float, x0: float, y0: float, x1: float, y1: float) -> Outline:
        return cls(time_s, ((x0, y0), (x1, y0), (x1, y1), (x0, y1)))


def reference_from_outlines(outlines: Iterable[Outline], clip: Clip, *, origin: str = "drawn") -> Reference:
    """One mask for each time that has outlines; nothing is assumed about the frames between."""
    by_time: dict[float, list[Outline]] = {}
    for outline in sorted(outlines, key=lambda outline: outline.time_s):
        by_time.setdefault(outline.time_s, []).append(outline)
    if not by_time:
        raise InputError("A reference needs a box or an outline on at least one frame.")
    size_px = scoring_size(clip.width, clip.height)
    return reference_from_masks(by_time, (_filled(each, size_px) for each in by_time.values()), origin=origin)


def _filled(outlines: Sequence[Outline], size_px: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres lie inside any of the outlines."""
    mask = np.zeros(size_px[::-1], np.uint8)
    for outline in outlines:
        if len(outline.points) >= 3:
            corners = np.clip(outline.points, -1, 2) * size_px
            # fillPoly includes the edge, so each corner moves to the nearest pixel centre on the inside.
            inward = np.where(corners < corners.mean(axis=0), np.ceil(corners - 0.5), np.floor(corners - 0.5))
            cv2.fillPoly(mask, [inward.astype(np.int32)], 1)
    return mask
