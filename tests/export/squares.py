"""Results made by hand: squares that move along the middle of the picture."""

import numpy as np

from engine.results import Location, MapSequence, Source


def moving_square(id, name, x_at, spans_s, seconds):
    """A tenth of the width and a quarter of the height, around x_at(time), or gone where that is None."""
    times_s = np.arange(25 * seconds) / 25
    boxes = np.array(
        [[np.nan] * 4 if (x := x_at(t)) is None else [x - 0.05, 0.375, x + 0.05, 0.625] for t in times_s]
    )
    masks = np.zeros((len(boxes), 48, 80), np.uint8)
    for mask, (x0, y0, x1, y1) in zip(
        masks, np.nan_to_num(boxes * [80, 48, 80, 48]).round().astype(int), strict=True
    ):
        mask[y0:y1, x0:x1] = 255
    activity = np.array([any(a <= t < b for a, b in spans_s) for t in times_s], float)
    return Source(id, name, MapSequence.of(times_s, masks), boxes, activity, tuple(spans_s))


def square_location(*sources):
    return Location("squares", sources[0].masks, sources)
