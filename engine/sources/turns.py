"""Where in a view the sounding thing changes. A change of timbre proposes the moment; the picture decides."""

from __future__ import annotations

from functools import cache
from itertools import combinations, pairwise

import numpy as np

from engine.audio.features import TIMBRE_RATE_HZ, AudioFeatures
from engine.scoring.evidence import lags_to_s, lags_within
from engine.scoring.points import Baseline, PointScorer
from engine.series import log_sum_exp

SHORTEST_TURN_S = 1.5
COMPARED_S = 3.0  # of sound on each side of a change
MOST_CHANGES = 3
NEW_SOURCE = 2.0  # the novelty, in nats a sample, at which a change of source is as likely as not
LESSER_CHANGE = 2.0  # what the log odds of every change but the clearest lose
# Sources differ: a hand moves before its note, and a far one is heard later.
OWN_LAGS = lags_within(0.24)
_OWN_LAG_LOG_ODDS = -0.5 * (lags_to_s(OWN_LAGS) / 0.15) ** 2


def over_own_lags(evidence: np.ndarray) -> np.ndarray:
    """(…,) from (…, L)."""
    return log_sum_exp(evidence + _OWN_LAG_LOG_ODDS) - log_sum_exp(_OWN_LAG_LOG_ODDS)


def best_own_lag(evidence: np.ndarray) -> int:
    return int(np.argmax(evidence + _OWN_LAG_LOG_ODDS))


def split_into_turns(
    scorer: PointScorer, heard: np.ndarray, like: np.ndarray, changes: dict[int, float]
) -> list[tuple[slice, Baseline]]:
    """Each turn's frames and baseline. It is cut wherever two sources explain the sound better than one."""

    @cache
    def turn(start: int, stop: int) -> tuple[Baseline, float]:
        baseline = scorer.baseline(like, slice(start, stop))
        return baseline, float(
            over_own_lags(baseline.evidence(scorer.pooled(scorer(heard, slice(start, stop)))))
        )

    def turns(frames: tuple[int, ...]) -> list[tuple[int, int]]:
        return list(pairwise([0, *frames, heard.shape[1]]))

    def fit(frames: tuple[int, ...]) -> float:
        return sum(np.logaddexp(turn(*each)[1], 0) for each in turns(frames)) + sum(
            changes[frame] for frame in frames
        )

    options = (some for size in range(len(changes) + 1) for some in combinations(changes, size))
    return [(slice(*each), turn(*each)[0]) for each in turns(max(options, key=fit))]


def timbre_changes(audio: AudioFeatures, times_s: np.ndarray) -> dict[int, float]:
    """The frames at which the timbre changes most, in order, each with the log odds of a new source."""
    moments_s = np.arange(times_s[0], times_s[-1], 1 / TIMBRE_RATE_HZ)
    novelty, apart = _novelty(audio.timbre_at(moments_s)), round(SHORTEST_TURN_S * TIMBRE_RATE_HZ)
    changes: dict[int, float] = {}
    for _ in range(MOST_CHANGES):
        if novelty.max(initial=0) < NEW_SOURCE / 2:
            break
        frame = int(np.searchsorted(times_s, moments_s[peak := int(novelty.argmax())]))
        if all(abs(frame - edge) > 8 for edge in (0, *changes, len(times_s))):
            changes[frame] = min(5 * (novelty[peak] - NEW_SOURCE), -LESSER_CHANGE * bool(changes))
        novelty[max(0, peak - apart) : peak + apart] = 0
    return dict(sorted(changes.items()))


def _novelty(timbre: np.ndarray) -> np.ndarray:
    """How much better two Gaussians fit the sound on either side of each moment than one fits both."""
    count, terms = timbre.shape
    sums = np.cumsum([np.zeros(terms), *timbre], axis=0)
    squares = np.cumsum([np.zeros((terms, terms)), *(timbre[:, None] * timbre[..., None])], axis=0)

    def cost(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        size = (stop - start)[:, None]
        mean = (sums[stop] - sums[start]) / size
        covariance = (squares[stop] - squares[start]) / size[..., None] - mean[:, None] * mean[..., None]
        return size[:, 0] / 2 * np.linalg.slogdet(covariance + 0.002 * np.eye(terms))[1]

    margin, reach = (round(seconds * TIMBRE_RATE_HZ) for seconds in (SHORTEST_TURN_S, COMPARED_S))
    middle = np.arange(margin, count - margin)
    start, stop = np.maximum(middle - reach, 0), np.minimum(middle + reach, count)
    gain = (cost(start, stop) - cost(start, middle) - cost(middle, stop)) / (stop - start)
    novelty = np.zeros(count)
    novelty[middle] = gain * np.minimum(middle - start, stop - middle) / reach
    return novelty
