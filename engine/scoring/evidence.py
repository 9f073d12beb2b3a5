"""What the offset fit may ask of any kind of candidate.

Evidence is the log of how much likelier a link between sound and picture is than none. Lags are counted in
steps of the audio features, and a positive one means that the sound is late.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

import numpy as np

from engine.audio.features import RATE_HZ
from engine.series import log_sum_exp

Offsets: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""Gives how late the sound is, in seconds, at any times of the picture."""

WINDOW_S = 1.6  # short enough that a drift of 4% does not smear its peak
LAG_STEP = 4
LEAST_OVERLAP = 0.4  # of the clip must still have sound at a lag
_PRESENCES = np.array([0.97, 0.5, 0.1, 0.01])  # shares of a clip in which its source may be in view


class Evidence(Protocol):
    """The candidates of one kind in a few seconds of picture.

    Attributes
    ----------
    curve : (L,) their evidence at each of the clip's lags.
    windows_s : (W, 2) the start and end of each window.
    """

    curve: np.ndarray
    windows_s: np.ndarray

    def along(self, offsets: Offsets, lags: range) -> np.ndarray:
        """(L,) the evidence for the offsets, moved by each lag."""

    def by_window(self, offsets: Offsets, lags: range) -> np.ndarray:
        """(W, L) the same for each window."""

    def timing(self, offsets: Offsets, lags: range) -> np.ndarray:
        """(W, L) the same from only those tests whose peak marks the very moment."""


def in_sync(times_s: np.ndarray) -> np.ndarray:
    return np.zeros_like(times_s)


def lags_within(reach_s: float, step: int = LAG_STEP) -> range:
    reach = step * max(1, round(reach_s * RATE_HZ / step))
    return range(-reach, reach + 1, step)


def lags_to_s(lags: range) -> np.ndarray:
    return np.arange(lags.start, lags.stop, lags.step) / RATE_HZ


def searched_lags(max_offset_s: float, duration_s: float) -> range:
    return lags_within(min(max_offset_s, (1 - LEAST_OVERLAP) * duration_s))


def with_presence(evidence: np.ndarray, presence: float) -> np.ndarray:
    """The evidence of a part in which the source may not be in view at all, so that it cannot veto others."""
    return np.logaddexp(np.log1p(-presence), np.log(presence) + evidence)


def combined(curves: Sequence[np.ndarray]) -> np.ndarray:
    """(L,) a clip's evidence from that of its parts, whether its source is in all of them or in few."""
    totals = [sum(with_presence(curve, presence) for curve in curves) for presence in _PRESENCES.tolist()]
    return log_sum_exp(np.array(totals), axis=0) - np.log(len(_PRESENCES))
