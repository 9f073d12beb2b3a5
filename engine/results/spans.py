"""Stretches of time, and how they are made from a flag for each frame."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

Spans: TypeAlias = tuple[tuple[float, float], ...]
"""(start, end) in seconds, in order and apart."""


def runs(flags: np.ndarray) -> np.ndarray:
    """(N, 2) the first index of each run of True, and the index after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def close_gaps(flags: np.ndarray, longest: float) -> np.ndarray:
    """The flags with each gap of up to `longest` steps between two runs made True."""
    closed = flags.copy()
    for start, stop in runs(flags).ravel()[1:-1].reshape(-1, 2):
        closed[start:stop] = stop - start <= longest
    return closed


def flags_to_spans(flags: np.ndarray, start_s: float, rate_hz: float, *, shortest_s: float = 0.0) -> Spans:
    """Flag k stands for the time from `start_s + k / rate_hz` until the next."""
    spans_s = (start_s + runs(flags) / rate_hz).tolist()
    return tuple((start, end) for start, end in spans_s if end - start >= shortest_s)


def spans_to_flags(spans_s: Spans, times_s: np.ndarray) -> np.ndarray:
    """Which of the times lie in a span."""
    return np.searchsorted(np.ravel(spans_s), times_s, "right") % 2 == 1
