"""Spans of time, and how they are made from a flag for each frame."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable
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


def spans_where(times_s: np.ndarray, flags: np.ndarray) -> Spans:
    """As `flags_to_spans`, for frames at any times."""
    edges_s = np.append(times_s, 2 * times_s[-1] - times_s[-2:][0])
    return tuple((start, end) for start, end in edges_s[runs(flags)].tolist())


def spans_to_flags(spans_s: Spans, times_s: np.ndarray) -> np.ndarray:
    """Which of the times lie in a span."""
    return np.searchsorted(np.ravel(spans_s), times_s, "right") % 2 == 1


def merged(spans_s: Iterable[tuple[float, float]]) -> Spans:
    """Any spans in order, with those that overlap made one. Spans that only touch stay two."""
    joined: list[tuple[float, float]] = []
    for start_s, end_s in sorted(spans_s):
        if joined and start_s < joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end_s)
        elif start_s < end_s:
            joined.append((start_s, end_s))
    return tuple(joined)


def intersection(spans_s: Spans, others_s: Spans) -> Spans:
    """The parts of the spans that lie in the others."""
    ends_s, parts = [end_s for _, end_s in others_s], []
    for start_s, end_s in spans_s:
        index = bisect.bisect_right(ends_s, start_s)
        while index < len(others_s) and others_s[index][0] < end_s:
            parts.append((max(start_s, others_s[index][0]), min(end_s, ends_s[index])))
            index += 1
    return tuple(part for part in parts if part[0] < part[1])


def difference(spans_s: Spans, others_s: Spans) -> Spans:
    """The parts of the spans that lie outside the others."""
    edges_s = [-math.inf, *itertools.chain(*others_s), math.inf]
    return intersection(spans_s, tuple(zip(edges_s[::2], edges_s[1::2], strict=True)))


def overlapping(spans_s: Spans, others_s: Spans) -> Spans:
    """Those of the spans that share some time with the others, whole."""
    starts_s = [start_s for start_s, _ in spans_s]
    indices = {bisect.bisect_right(starts_s, start_s) - 1 for start_s, _ in intersection(spans_s, others_s)}
    return tuple(spans_s[index] for index in sorted(indices))


def total_s(spans_s: Spans) -> float:
    return sum(end_s - start_s for start_s, end_s in spans_s)
