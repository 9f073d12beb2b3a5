"""Where a clip is cut, and which of its shots show the same view."""

from __future__ import annotations

from collections import deque
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from engine.results.spans import close_gaps, runs
from engine.series import standardized

LEAST_MISMATCH = 0.15  # of the picture's contrast
GRAIN = 8  # grey levels: a picture with less contrast is blank
SAME_VIEW = 0.8  # the correlation of two thumbnails
LONGEST_FLASH_S = 0.15
DISSOLVE_REACHES_S = (0.25, 0.5)
LONGEST_REPEAT = 4  # frames


class CutDetector:
    """Flow explains a frame from the one before, unless there is a cut or a flash between them."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque([0.0], maxlen=5)

    def __call__(self, grey: np.ndarray, residual: np.ndarray) -> bool:
        mismatch, usual = (
            cv2.mean(residual)[0] / (cv2.meanStdDev(grey)[1].item() + GRAIN),
            median(self._recent),
        )
        self._recent.append(mismatch)
        return mismatch > max(LEAST_MISMATCH, 3 * usual)


def find_dissolves(thumbnails: np.ndarray, rate_hz: float) -> np.ndarray:
    """The frames that are an even blend of two unlike frames around them, one for each dissolve."""
    pictures = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    blends, unit = np.zeros(len(pictures), bool), _unit(pictures)
    for reach in (max(1, round(reach_s * rate_hz)) for reach_s in DISSOLVE_REACHES_S):
        before, middle, after = pictures[: -2 * reach], pictures[reach:-reach], pictures[2 * reach :]
        change, likeness = (
            np.abs(after - before).mean(axis=1),
            np.vecdot(unit[: -2 * reach], unit[2 * reach :]),
        )
        # A short step of a pan looks like a blend too, so the more alike the ends, the more exact it must be.
        is_blend = np.abs(2 * middle - before - after).mean(axis=1) < 0.6 * (1 - likeness.clip(0)) * change
        blends[reach:-reach] |= is_blend & (likeness < SAME_VIEW) & (change > GRAIN)
    return runs(close_gaps(blends, DISSOLVE_REACHES_S[0] * rate_hz)).sum(axis=1) // 2


def group_views(thumbnails: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """(T,) a number for each frame's view: a shot that starts as an earlier one ended goes on with it."""
    unit, views = _unit(thumbnails.reshape(len(thumbnails), -1)), np.zeros(len(breaks), int)
    ends: list[int] = []
    for start, stop in pairwise([0, *(np.flatnonzero(breaks[1:]) + 1), len(breaks)]):
        likeness = [*(unit[end] @ unit[start] for end in ends), SAME_VIEW]
        views[start:stop] = view = int(np.argmax(likeness))
        ends[view : view + 1] = [stop - 1]
    return views


def without_flashes(breaks: np.ndarray, views: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T,) the breaks that are cuts: after a flash, the same view is back at once."""
    cuts = breaks.copy()
    for start, stop in pairwise(np.flatnonzero(breaks)):
        if start and stop - start <= max(1, LONGEST_FLASH_S * rate_hz) and views[start - 1] == views[stop]:
            cuts[[start, stop]] = False
    return cuts


def find_repeats(differences: np.ndarray) -> np.ndarray:
    """(T,) the frames that only repeat the one before, as in slow footage that was saved at a faster rate."""
    padded = np.pad(differences, LONGEST_REPEAT)
    windows = np.lib.stride_tricks.sliding_window_view(padded, LONGEST_REPEAT).max(axis=1)
    repeats = differences < 0.25 * np.minimum(windows[: len(differences)], windows[LONGEST_REPEAT + 1 :])
    return repeats & (repeats.mean() > 0.12)  # fewer are moments of stillness


def bridged(changes: np.ndarray, breaks: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """(T, …) changes with each one spread over the repeats before it. At a break, the next one stands in."""
    measured = np.flatnonzero(~(breaks | repeats))
    if len(measured) == 0:
        return np.zeros_like(changes)
    nearest = np.searchsorted(measured, np.arange(len(changes))).clip(max=len(measured) - 1)
    shares = 1 / (1 + np.bincount(nearest, repeats)[nearest]).astype(np.float32)
    return changes[measured[nearest]] * shares.reshape(-1, *[1] * (changes.ndim - 1))


def _unit(pictures: np.ndarray) -> np.ndarray:
    return standardized(pictures.T.astype(np.float32)).T / np.sqrt(pictures.shape[1])
