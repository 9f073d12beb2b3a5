"""Where in a shot the source changes. A change of timbre proposes the moment; the picture decides."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from engine.features.hearing import TIMBRE_RATE_HZ, Hearing
from engine.methods.synchrony.chance import DECOY_COUNT, Chance, chance_of, combined_p, over_lags, surprise
from engine.methods.synchrony.matching import Matcher
from engine.methods.synchrony.places import Places

SHORTEST_TURN_S = 1.5
COMPARED_S = 3.0  # of sound on each side of a change
MOST_CHANGES = 3
CHOSEN_CUTS = 1.5  # the surprise that choosing the lag and the best cuts gives by luck
NEW_VOICE = 2.0  # the novelty, in nats a sample, at which a change of source is as likely as not
LESSER_CHANGE = 2.0  # what the log odds of every change but the clearest lose
# Sources differ: a hand moves before its note, and a far one is heard later.
OWN_LAGS_S = np.linspace(-0.21, 0.21, 15)
OWN_LAG_ODDS = np.exp(-0.5 * (OWN_LAGS_S / 0.15) ** 2)


@dataclass(frozen=True)
class Turn:
    """Frames with one cast of sources, what luck gives in them, and the evidence that they have any."""

    frames: slice
    chance: Chance
    evidence: float
    duration_s: float


def split_into_turns(places: Places, hearing: Hearing, lag_s: float, chance: Chance) -> list[Turn]:
    """A shot, cut wherever two sources explain the sound better than one. `chance` is the whole shot's."""
    count = len(places.times_s)
    log_odds = _timbre_changes(hearing, places.times_s + lag_s)

    @cache
    def turn(start: int, stop: int) -> Turn:
        part = places.during(slice(start, stop))
        heard = hearing.at(part.times_s + lag_s + OWN_LAGS_S[:, None])
        matcher = Matcher(part, heard[len(heard) // 2])
        # A short turn holds few events, which match by luck far more easily.
        own = chance if stop - start == count else chance_of(matcher, hearing, lag_s, DECOY_COUNT // 2)
        curve = own.discounted(matcher.pooled(matcher.scores(heard)))
        return Turn(slice(start, stop), own, float(over_lags(curve, OWN_LAG_ODDS)), part.duration_s)

    def turns(changes: tuple[int, ...]) -> list[Turn]:
        return [turn(*span) for span in pairwise([0, *changes, count])]

    def fit(changes: tuple[int, ...]) -> float:
        return sum(each.evidence for each in turns(changes)) + sum(log_odds[frame] for frame in changes)

    options = (some for size in range(len(log_odds) + 1) for some in combinations(log_odds, size))
    return turns(max(options, key=fit))


def surprise_of_turns(turns: list[Turn]) -> float:
    """−log p that the turns match as they do by luck. Two short turns can be clear where the whole is not."""
    if len(turns) == 1:
        return 0.0
    surprises = [float(surprise(each.evidence, each.duration_s)) for each in turns]
    return -math.log(combined_p(surprises)) - CHOSEN_CUTS


def _timbre_changes(hearing: Hearing, times_s: np.ndarray) -> dict[int, float]:
    """The frames at which the timbre changes most, in order, each with the log odds of a new source."""
    span = hearing.timbre_between(times_s[0], times_s[-1])
    novelty = _novelty(hearing.timbre[span])
    apart = round(SHORTEST_TURN_S * TIMBRE_RATE_HZ)
    changes: dict[int, float] = {}
    while len(changes) < MOST_CHANGES and novelty.max(initial=0) > NEW_VOICE / 2:
        peak = int(novelty.argmax())
        frame = int(np.searchsorted(times_s, hearing.start_s + (span.start + peak) / TIMBRE_RATE_HZ))
        changes[frame] = min(5 * (novelty[peak] - NEW_VOICE), -LESSER_CHANGE * bool(changes))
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
