"""Where a virtual camera looks. Places are shares of the picture, at the sources' own times."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from engine.results import Source

GLIDE_S = 0.5
SLACK = 0.3  # how far the object's centre may stray from the window's, as a share of the window
SHORTEST_SHOT_S = 0.8
LEAD_S = 0.12  # an editor cuts just before the next voice starts
LEAP = 0.2  # a box that moves this far in one step is in another shot


def followed(sources: Sequence[Source]) -> np.ndarray:
    """(T,) the index of the source to show. It changes when that one is quiet or gone and another sounds."""
    times_s = sources[0].times_s
    heard = np.array([_sounding(source, times_s + LEAD_S) for source in sources])
    heard &= np.array([np.isfinite(source.boxes[:, 0]) for source in sources])
    total = np.pad(heard.cumsum(axis=1), ((0, 0), (1, 0)))
    horizon = np.searchsorted(times_s, times_s + SHORTEST_SHOT_S)
    coming = (total[:, horizon] - total[:, :-1]) / max(horizon[0], 1)  # the share of the next moments
    first = heard.any(axis=0).argmax()
    shown, current, cut_s = np.zeros(len(times_s), int), int(coming[:, first].argmax()), -np.inf
    for t, time_s in enumerate(times_s):
        rival = int((coming[:, t] * heard[:, t]).argmax())
        takes_over = heard[rival, t] and not heard[current, t] and coming[rival, t] > coming[current, t] + 0.4
        if takes_over and time_s - cut_s >= SHORTEST_SHOT_S:
            current, cut_s = rival, time_s
        shown[t] = current
    return shown


def window_centres(sources: Sequence[Source], window: np.ndarray) -> np.ndarray:
    """(T, 2) the centre of a (width, height) window that glides with what sounds and cuts between sources."""
    times_s, shown = sources[0].times_s, followed(sources)
    centres = np.empty((len(times_s), 2))
    for index in np.unique(shown):
        path = held(sources[index].boxes).reshape(-1, 2, 2).mean(axis=1)
        glide = steadied(path, times_s, GLIDE_S, path)
        # A quick object pulls the window along, so that it never leaves it.
        for spread_s in (GLIDE_S / 3, GLIDE_S / 6):
            glide = steadied(
                np.clip(glide, path - SLACK * window, path + SLACK * window), times_s, spread_s, path
            )
        centres[shown == index] = glide[shown == index]
    return np.clip(centres, window / 2, 1 - window / 2)


def held(boxes: np.ndarray) -> np.ndarray:
    """(T, 4) boxes in which the last known one stands in while the object is out of the picture."""
    known = np.flatnonzero(np.isfinite(boxes[:, 0]))
    if not len(known):
        return np.tile([0.0, 0.0, 1.0, 1.0], (len(boxes), 1))
    return boxes[known[np.maximum(np.searchsorted(known, np.arange(len(boxes)), "right") - 1, 0)]].astype(
        float
    )


def steadied(values: np.ndarray, times_s: np.ndarray, spread_s: float, path: np.ndarray) -> np.ndarray:
    """(T, K) values smoothed over time, but never across a leap in the object's (T, 2) path."""
    sigma = spread_s * (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3) + 1e-3
    leaps = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=1, initial=0) > LEAP) + 1
    kernel = cv2.getGaussianKernel(2 * round(3 * sigma) + 1, sigma)
    shots = (values[first:last] for first, last in itertools.pairwise([0, *leaps, len(values)]))
    return np.concatenate([cv2.filter2D(shot, -1, kernel, borderType=cv2.BORDER_REPLICATE) for shot in shots])


def value_at(values: np.ndarray, times_s: np.ndarray, time_s: float) -> np.ndarray:
    """Between two rows of (T, K) values; across a cut, the nearer of them."""
    after = min(int(np.searchsorted(times_s, time_s)), len(times_s) - 1)
    before = max(after - 1, 0)
    share = np.clip((time_s - times_s[before]) / max(times_s[after] - times_s[before], 1e-9), 0, 1)
    step = values[after] - values[before]
    return values[before] + step * (share if np.abs(step).max() < LEAP / 2 else share.round())


def _sounding(source: Source, times_s: np.ndarray) -> np.ndarray:
    sounding = np.zeros(len(times_s), bool)
    for span_s in source.spans_s:
        sounding[slice(*np.searchsorted(times_s, span_s))] = True
    return sounding
