"""A shot's best places, asked again about a sound whose offset may change over time."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.features.hearing import FLUX, ONSET, SWELL, Hearing
from engine.methods.synchrony.matching import Matcher, Question
from engine.methods.synchrony.search import LagSearch

WINDOW_S = 2.0  # short enough that a drift of 4% does not smear its peak
NUDGES_S = np.linspace(-0.12, 0.12, 49)
NUDGE_SPREAD_S = 0.035  # how far the true offset lies from the peak of the coarse search
# Flux lingers while a thing rings, which would make its sound seem late. A mouth moves throughout.
DIRECTED = (
    Question("activity", ONSET, 0.35, 0.0),
    Question("activity", FLUX, 1.05, 1.0),
    Question("opening", SWELL, 0.0, 1.3),
)


@dataclass(frozen=True)
class Course:
    """The offset over time: `drift` × time, plus a level that changes at each of `jumps_s`."""

    levels_s: tuple[float, ...]
    jumps_s: tuple[float, ...] = ()
    drift: float = 0.0

    def piece_at(self, times_s: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.jumps_s, times_s, "right")

    def at(self, times_s: np.ndarray) -> np.ndarray:
        return np.take(self.levels_s, self.piece_at(times_s)) + self.drift * times_s


class Witnesses:
    """Evidence comes in two kinds. *Any* link finds an offset; only a *directed* one can time it finely.

    A place that may move either way matches both flanks of a blow, a frame apart. The questions with an
    expected sign have one peak, at the blow itself: change at an onset, and a mouth that opens.
    """

    def __init__(self, search: LagSearch, hearing: Hearing) -> None:
        places, self.hearing, self.chance = search.witnesses, hearing, search.chance
        self.times_s = places.times_s
        heard = hearing.at(self.times_s)
        self._any = Matcher(places, heard)
        self._directed = Matcher(places, heard, DIRECTED)
        count = max(1, round(len(self.times_s) / places.rate_hz / WINDOW_S))
        edges = np.linspace(0, len(self.times_s), count + 1).astype(int).tolist()
        self.windows = list(itertools.starmap(slice, itertools.pairwise(edges)))

    def evidence(self, offsets_s: np.ndarray, parts: Sequence[slice] = (slice(None),)) -> np.ndarray:
        """(parts, V) evidence of any link, for (V, T) offsets. A part that shows none counts for nothing."""
        return credited(self.chance.discounted(self._pooled(self._any, offsets_s, parts)))

    def directed_evidence(self, offsets_s: np.ndarray, parts: Sequence[slice]) -> np.ndarray:
        return self._pooled(self._directed, offsets_s, parts)

    def _pooled(self, matcher: Matcher, offsets_s: np.ndarray, parts: Sequence[slice]) -> np.ndarray:
        heard = self.hearing.at(self.times_s + offsets_s)
        return np.array([matcher.pooled(matcher.scores(heard, part)) for part in parts])


def credited(evidence: np.ndarray) -> np.ndarray:
    """Allows even odds that the source is not in view at all, so that such a part cannot veto the others."""
    return np.logaddexp(0, evidence) - np.log(2)


def evidence_along(shots: Sequence[Witnesses], course: Course, lags_s: np.ndarray) -> np.ndarray:
    """(L,) the whole clip's evidence for the course moved by each lag."""
    return np.sum([shot.evidence(course.at(shot.times_s) + lags_s[:, None])[0] for shot in shots], axis=0)


def window_times(shots: Sequence[Witnesses]) -> np.ndarray:
    return np.array([shot.times_s[window].mean() for shot in shots for window in shot.windows])


def window_evidence(shots: Sequence[Witnesses], course: Course, lags_s: np.ndarray) -> np.ndarray:
    """(W, L) each window's evidence for the course moved by each lag."""
    return np.concatenate([s.evidence(course.at(s.times_s) + lags_s[:, None], s.windows) for s in shots])


def window_nudges(shots: Sequence[Witnesses], course: Course) -> tuple[np.ndarray, np.ndarray]:
    """(W,) how far each window's own offset lies from the course, and (W,) a weight from 0 to 1 for it."""
    curves = [s.directed_evidence(course.at(s.times_s) + NUDGES_S[:, None], s.windows) for s in shots]
    evidence = np.concatenate(curves)
    clear = 1 - np.exp(-np.maximum(evidence.max(axis=1) - np.median(evidence, axis=1) - 1, 0) / 2)
    return _mean_and_spread(evidence - 0.5 * (NUDGES_S / (2 * NUDGE_SPREAD_S)) ** 2)[0], clear


def sharpened(shots: Sequence[Witnesses], course: Course) -> tuple[Course, np.ndarray]:
    """The course with each level timed finer than a frame, and the standard error of each in seconds."""
    odds = np.tile(-0.5 * (NUDGES_S / NUDGE_SPREAD_S) ** 2, (len(course.levels_s), 1))
    for shot in shots:
        pieces, firsts = np.unique(course.piece_at(shot.times_s), return_index=True)
        parts = list(itertools.starmap(slice, itertools.pairwise([*firsts, None])))
        odds[pieces] += credited(shot.directed_evidence(course.at(shot.times_s) + NUDGES_S[:, None], parts))
    nudges_s, errors_s = _mean_and_spread(odds)
    return replace(course, levels_s=tuple((course.levels_s + nudges_s).tolist())), errors_s


def _mean_and_spread(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the nudge, for each row of (N, nudges) odds."""
    shares = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    mean_s = shares @ NUDGES_S
    return mean_s, np.sqrt(np.maximum(shares @ NUDGES_S**2 - mean_s**2, 0))
