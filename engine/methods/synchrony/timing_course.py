"""Is the offset constant, does it drift, or does it jump?

Short windows propose a drift (the best line through their peaks) and jumps (the best path through them).
Whole shots then judge each proposal, and every drift or jump must pay for itself in evidence.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.methods.synchrony.timing_evidence import (
    WINDOW_S,
    Course,
    Witnesses,
    evidence_along,
    window_evidence,
    window_nudges,
    window_times,
)

SHORTEST_CLIP_S = 8.0
FASTEST_DRIFT = 0.05
# Sources differ by about this much of themselves, so smaller changes say nothing about the file.
LEAST_DRIFT_S, LEAST_JUMP_S = 0.08, 0.14
PRICE = 15.0  # of a drift or a jump, in evidence: well above what luck gives one shot at its best lag
ANCHOR_COUNT = 24


def fit_course(shots: Sequence[Witnesses], constant: Course, lags_s: np.ndarray) -> Course:
    """The course that explains the clip best: `constant`, unless another is clearly better."""
    times_s = window_times(shots)
    if len(times_s) * WINDOW_S < SHORTEST_CLIP_S:
        return constant
    level = Course((0.0,))
    evidence = window_evidence(shots, level, lags_s)
    proposals = [_with_jumps(shots, level, times_s, evidence, lags_s)]
    line = level
    for _ in range(3):  # each look along the line reaches further, also past the range that was searched
        drift, level_s = _best_line(times_s, evidence, lags_s)
        if not drift:
            break
        line = Course((line.levels_s[0] + level_s,), drift=line.drift + drift)
        evidence = window_evidence(shots, line, lags_s)
    if line.drift:
        proposals.append(_with_jumps(shots, line, times_s, evidence, lags_s))

    def worth(course: Course) -> float:
        changes = len(course.jumps_s) + bool(course.drift)
        luck = math.sqrt(len(shots)) * bool(changes)  # each shot adds some of its own
        return evidence_along(shots, course, np.linspace(-0.04, 0.04, 9)).max() - PRICE * changes - luck

    fitted = (_regressed(shots, course, times_s) for course in proposals)
    return max([constant, *(course for course in fitted if course.drift or course.jumps_s)], key=worth)


def _best_line(times_s: np.ndarray, evidence: np.ndarray, lags_s: np.ndarray) -> tuple[float, float]:
    """The drift and level that gather most of (W, L) evidence, among lines through two clear peaks."""
    heights, peaks_s = evidence.max(axis=1), lags_s[evidence.argmax(axis=1)]
    spread_out = [part[heights[part].argmax()] for part in np.array_split(np.arange(len(times_s)), 4)]
    anchors = np.union1d(np.argsort(-heights)[:ANCHOR_COUNT], spread_out)
    first, second = np.array(list(itertools.combinations(anchors, 2))).T
    drifts = np.append(0, (peaks_s[second] - peaks_s[first]) / (times_s[second] - times_s[first]))
    levels_s = np.append(lags_s[evidence.sum(axis=0).argmax()], peaks_s[first] - drifts[1:] * times_s[first])
    columns = np.rint((levels_s[:, None] + drifts[:, None] * times_s - lags_s[0]) / (lags_s[1] - lags_s[0]))
    padded = np.pad(evidence - evidence.mean(axis=1, keepdims=True), ((0, 0), (1, 1)))
    totals = padded[np.arange(len(times_s)), columns.clip(-1, len(lags_s)).astype(int) + 1].sum(axis=1)
    best = np.where(np.abs(drifts) <= FASTEST_DRIFT, totals, -np.inf).argmax()
    return float(drifts[best]), float(levels_s[best])


def _with_jumps(
    shots: Sequence[Witnesses], line: Course, times_s: np.ndarray, evidence: np.ndarray, lags_s: np.ndarray
) -> Course:
    """The line, moved piece by piece to the best path through (W, L) evidence that was taken along it."""
    # One loud coincidence can give a window any amount of evidence, so none may pay for a jump alone.
    evidence = evidence / np.maximum(evidence.max(axis=1, keepdims=True) / (0.7 * PRICE), 1)
    path = _best_path(cv2.dilate(evidence, np.ones((1, 3), np.uint8)))  # a lag either way is no jump
    changes = np.flatnonzero(np.abs(np.diff(lags_s[path])) >= LEAST_JUMP_S / 2) + 1
    levels_s = [line.levels_s[0] + lags_s[part.sum(axis=0).argmax()] for part in np.split(evidence, changes)]
    real = np.flatnonzero(np.abs(np.diff(levels_s)) >= LEAST_JUMP_S)
    jumps_s = (times_s[changes[real] - 1] + times_s[changes[real]]) / 2
    course = Course(tuple(np.take(levels_s, [0, *real + 1]).tolist()), tuple(jumps_s.tolist()), line.drift)
    for index in range(len(jumps_s)):
        course = _with_jump_placed(shots, course, index)
    return course


def _best_path(evidence: np.ndarray) -> np.ndarray:
    """(W,) the column in each row that gathers most, where each change of column costs `PRICE`."""
    totals, leaders, stayed = np.zeros(evidence.shape[1]), [], []
    for row in evidence:
        leaders.append(totals.argmax())
        stayed.append(totals >= totals.max() - PRICE)
        totals = np.maximum(totals, totals.max() - PRICE) + row
    path = [totals.argmax()]
    for leader, stays in zip(leaders[:0:-1], stayed[:0:-1], strict=True):
        path.append(path[-1] if stays[path[-1]] else leader)
    return np.array(path[::-1])


def _with_jump_placed(shots: Sequence[Witnesses], course: Course, index: int) -> Course:
    """Moves one jump from the edge of a window to the moment that fits best, favouring a cut."""
    before_s, rough_s, after_s = (shots[0].times_s[0], *course.jumps_s, shots[-1].times_s[-1])[
        index : index + 3
    ]
    first_s, last_s = (
        max(rough_s - 1.5 * WINDOW_S, before_s + 0.2),
        min(rough_s + 1.5 * WINDOW_S, after_s - 0.2),
    )
    near = [shot for shot in shots if shot.times_s[0] < last_s and shot.times_s[-1] > first_s]
    if not near or first_s >= last_s:
        return course
    cuts_s = [shot.times_s[0] for shot in near[1:]]
    moments_s = np.append(np.arange(first_s, last_s, 0.05), cuts_s)
    courses = [
        replace(course, jumps_s=(*course.jumps_s[:index], moment_s, *course.jumps_s[index + 1 :]))
        for moment_s in moments_s.tolist()
    ]
    odds = np.sum(
        [shot.evidence(np.array([c.at(shot.times_s) for c in courses]))[0] for shot in near], axis=0
    )
    odds += 2 * np.isin(moments_s, cuts_s)
    fitting = np.flatnonzero(odds > odds.max() - 1)  # between two sounds, every moment fits alike
    return courses[fitting[np.abs(moments_s[fitting] - moments_s[fitting].mean()).argmin()]]


def _regressed(shots: Sequence[Witnesses], course: Course, times_s: np.ndarray) -> Course:
    """The course fitted to the windows' own fine offsets. A drift that they hardly show is dropped."""
    nudges_s, weights = window_nudges(shots, course)
    offsets_s, weights, pieces = course.at(times_s) + nudges_s, weights + 1e-6, course.piece_at(times_s)

    def piece_means(values: np.ndarray) -> np.ndarray:
        count = len(course.levels_s)
        return np.bincount(pieces, weights * values, count) / (np.bincount(pieces, weights, count) + 1e-12)

    across_s, up_s = times_s - piece_means(times_s)[pieces], offsets_s - piece_means(offsets_s)[pieces]
    leverage = weights @ across_s**2 + 1e-9
    drift = float(weights @ (across_s * up_s) / leverage)
    freedom = max(weights.sum() - len(course.levels_s) - 1, 1e-3)
    error = math.sqrt(weights @ (up_s - drift * across_s) ** 2 / freedom / leverage)
    if abs(drift) * (np.ptp(times_s) + WINDOW_S) < LEAST_DRIFT_S or abs(drift) < 4 * error:
        drift = 0.0
    return replace(course, levels_s=tuple(piece_means(offsets_s - drift * times_s).tolist()), drift=drift)
