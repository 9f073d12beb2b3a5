"""How what is drawn on the Correct page changes the strokes."""

from __future__ import annotations

import numpy as np

from engine.media import Clip
from engine.results import Location, Source
from engine.strokes import Stroke, stroke_mask

_ERASER_GRID_PX = 200


def source_under(stroke: Stroke, location: Location | None) -> int:
    """The source that the stroke covers most of; the main one if it covers none."""

    def covered_px(source: Source) -> int:
        mask = source.mask_at(stroke.time)
        return int(np.sum(mask & stroke_mask(stroke, (mask.shape[1], mask.shape[0]))))

    return max(location.sources, key=covered_px).id if location and location.found else 1


def erased(strokes: tuple[Stroke, ...], eraser: Stroke, clip: Clip) -> tuple[Stroke, ...]:
    """Without the strokes that the eraser touches on its frame."""
    size_px = clip.size_for(_ERASER_GRID_PX**2)
    under = stroke_mask(eraser, size_px)
    return tuple(
        each
        for each in strokes
        if abs(each.time - eraser.time) >= 0.5 / clip.fps or not np.any(stroke_mask(each, size_px) & under)
    )
