"""The frame on which a stroke would help most."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from engine.results import Location
from engine.results.location import INSIDE
from engine.strokes import Stroke

_MOST_FRAMES = 120
_SETTLED_S = 1.5  # how far from a stroke the result is still taken to be right


def suggest_time(location: Location, strokes: Sequence[Stroke] = (), source: int = 1) -> float:
    """A time in seconds at which the source sounds, far from any stroke, and where its mask is most odd.

    A mask is odd when it is missing, much larger or smaller than usual, or away from the heat.
    """
    chosen = next((one for one in location.sources if one.id == source), None)
    indices = np.unique(np.linspace(0, len(location.heat) - 1, _MOST_FRAMES).astype(int))
    times_s, heats = location.heat.times_s[indices], [location.heat[index] for index in indices]
    need = 0.01 + np.array([heat.max() for heat in heats]) / 255
    if chosen is not None:
        masks = [chosen.masks.at(time_s) >= INSIDE for time_s in times_s]
        areas = np.array([mask.sum() for mask in masks]) + 1
        oddness = np.minimum(abs(np.log(areas / np.median(areas))), 1)
        peaks = [np.unravel_index(heat.argmax(), heat.shape) for heat in heats]
        size_px = (location.heat.width, location.heat.height)
        missed = np.array(
            [not chosen.mask_at(t, size_px)[peak] for t, peak in zip(times_s, peaks, strict=True)]
        )
        need = (0.1 + oddness + 0.3 * missed) * [
            1 if chosen.sounds_at(time_s) else 0.02 for time_s in times_s
        ]
    # Between equals, the middle is best: a stroke has least far to travel from there.
    need *= 1 - 0.2 * np.linspace(-1, 1, len(need)) ** 2
    for stroke in strokes:
        if stroke.source == source:
            need *= 1 - np.exp(-(((times_s - stroke.time) / _SETTLED_S) ** 2))
    return float(times_s[need.argmax()])
