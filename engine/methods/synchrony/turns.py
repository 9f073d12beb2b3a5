"""Where in a shot the source changes. A change of timbre proposes the moment; the picture decides."""

from __future__ import annotations

from itertools import combinations, pairwise

import numpy as np

from engine.features.hearing import TIMBRE_RATE_HZ, Hearing
from engine.methods.synchrony.chance import Chance, over_lags
from engine.methods.synchrony.matching import Matcher
from engine.methods.synchrony.places import Places

SHORTEST_TURN_S = 1.5
COMPARED_S = 3.0  # of sound on each side of a change
MOST_CHANGES = 3
NEW_VOICE = 2.4  # the novelty, in nats a sample, at which a change of source is as likely as not
OWN_LAGS_S = np.linspace(
    -0.21, 0.21, 15
)  # sources differ: a hand moves before its note, a far one is heard later
OWN_LAG_ODDS = np.exp(-0.5 * (OWN_LAGS_S / 0.15) ** 2)


def split_into_turns(places: Places, hearing: Hearing, lag_s: float, chance: Chance) -> list[slice]:
    """The shot's frames, cut wherever two sources explain the sound better than one."""
    count = len(places.times_s)
    log_odds = _timbre_changes(hearing, places.times_s + lag_s)
    if not log_odds:
        return [slice(0, count)]
    heard = hearing.at(places.times_s + lag_s + OWN_LAGS_S[:, None])
    matcher = Matcher(places, heard[len(heard) // 2])
    evidence = {
        span: float(
            over_lags(chance.discounted(matcher.pooled(matcher.scores(heard, slice(*span)))), OWN_LAG_ODDS)
        )
        for span in combinations([0, *log_odds, count], 2)
    }

    def fit(changes: tuple[int, ...]) -> float:
        return sum(map(evidence.__getitem__, pairwise([0, *changes, count]))) + sum(
            map(log_odds.__getitem__, changes)
        )

    changes = max(
        (some for size in range(len(log_odds) + 1) for some in combinations(log_odds, size)), key=fit
    )
    return [slice(*span) for span in pairwise([0, *changes, count])]


def _timbre_changes(hearing: Hearing, times_s: np.ndarray) -> dict[int, float]:
    """The frames at which the sound changes most in kind, in order, each with the log odds of a new source."""
    span = hearing.timbre_between(times_s[0], times_s[-1])
    novelty = _novelty(hearing.timbre[span])
    apart = round(SHORTEST_TURN_S * TIMBRE_RATE_HZ)
    changes = {}
    while len(changes) < MOST_CHANGES and novelty.max(initial=0) > NEW_VOICE / 2:
        peak = int(novelty.argmax())
        frame = int(np.searchsorted(times_s, hearing.start_s + (span.start + peak) / TIMBRE_RATE_HZ))
        changes[frame] = min(5 * (novelty[peak] - NEW_VOICE), 0)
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
