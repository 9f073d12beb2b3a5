"""Which source a stroke is meant for, when the visitor does not say."""

from __future__ import annotations

import numpy as np

from engine.results import Location, Source
from engine.strokes import Stroke, stroke_mask


def source_under(stroke: Stroke, location: Location | None) -> int:
    """The source that the stroke covers most of; the main one if it covers none."""

    def covered_px(source: Source) -> int:
        mask = source.mask_at(stroke.time)
        return int(np.sum(mask & stroke_mask(stroke, (mask.shape[1], mask.shape[0]))))

    return max(location.sources, key=covered_px).id if location and location.found else 1
