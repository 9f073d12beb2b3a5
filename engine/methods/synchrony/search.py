"""Every place against the sound at every lag."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from engine.features.evening import smooth
from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import Chance, chance_of, over_lags, surprise
from engine.methods.synchrony.matching import Matcher
from engine.methods.synchrony.places import Places

SHORTEST_SHOT_S = 1.0
WITNESS_COUNT = 12  # of each of two kinds
PART_S = 2.0
LAGS_AT_ONCE = 256
USUAL_LAG_S = 0.05  # sound travels, and motion leads it
JITTER_S = 0.04
KEPT_SPREAD = 0.72  # of luck, after that much blur
LEAST_OVERLAP = 0.4  # of the shot must still have sound at a lag


@dataclass(frozen=True, eq=False)
class LagSearch:
    """One shot's evidence at each lag, where a positive lag means that the sound is late.

    Attributes
    ----------
    curve : (L,) evidence of a link at `lags_s`, discounted by `chance`.
    witnesses : the few places that matched best at any lag, kept to time the sound finely.
    """

    lags_s: np.ndarray
    curve: np.ndarray
    chance: Chance
    witnesses: Places

    def surprise(self, prior: np.ndarray) -> float:
        evidence = over_lags(blurred_over_lags(self.curve, self.lags_s), prior)
        return float(surprise(evidence, self.witnesses.duration_s))

    def working_lag_s(self, prior: np.ndarray) -> float:
        """The lag around which to look for sources."""
        best_s = float(self.lags_s[np.argmax(self.curve + np.log(prior))])
        return USUAL_LAG_S if abs(best_s - USUAL_LAG_S) < 0.2 else best_s


def blurred_over_lags(curve: np.ndarray, lags_s: np.ndarray) -> np.ndarray:
    """A true peak is wide, as each event leads its sound by a little more or less. Luck makes narrow ones."""
    return smooth(curve, JITTER_S / (lags_s[1] - lags_s[0])) / KEPT_SPREAD


def lags_for(max_offset_s: float, rate_hz: float) -> np.ndarray:
    step_hz = rate_hz * np.ceil(20 / rate_hz)  # the sound is finer than a slow picture
    reach = np.ceil(max_offset_s * step_hz)
    return np.arange(-reach, reach + 1) / step_hz


def lag_prior(lags_s: np.ndarray, expected_s: float | None = None) -> np.ndarray:
    """The odds of each lag. Most clips are nearly in sync, and a shot is mostly as late as the one before."""

    def near(centre_s: float) -> np.ndarray:
        return np.exp(-0.5 * ((lags_s - centre_s) / 0.09) ** 2) / (0.09 * np.sqrt(2 * np.pi))

    fresh = 0.75 * near(USUAL_LAG_S) + 0.25 * anywhere_prior(lags_s)
    return fresh if expected_s is None else 0.3 * fresh + 0.7 * near(expected_s)


def anywhere_prior(lags_s: np.ndarray) -> np.ndarray:
    """The odds of each lag in a clip that may well be out of sync: more than a second is rare."""
    return 0.35 / np.sqrt(1 + (lags_s / 1.1) ** 8) + 0.005


def search_lags(places: Places, hearing: Hearing, lags_s: np.ndarray) -> LagSearch:
    matcher = Matcher(places, hearing.at(places.times_s))
    chance = chance_of(matcher, hearing)
    # A fast drift smears the whole shot's match, so some witnesses are chosen with a lag for each part.
    edges = np.linspace(0, len(places.times_s), 2 + int(places.duration_s / PART_S)).astype(int).tolist()
    parts = list(starmap(slice, pairwise(edges)))
    pooled, best = [], np.full((1 + len(parts), len(places)), -np.inf)
    for some_s in np.array_split(lags_s, 1 + len(lags_s) // LAGS_AT_ONCE):
        heard = hearing.at(places.times_s + some_s[:, None])
        scores = matcher.scores(heard)
        scores[heard.any(axis=-1).mean(axis=-1) < LEAST_OVERLAP] = 0
        pooled.append(matcher.pooled(scores))
        in_parts = (matcher.scores(heard, part) for part in parts)
        best = np.maximum(best, [each.max(axis=0) for each in (scores, *in_parts)])
    curve = chance.discounted(np.concatenate(pooled))
    chosen = [np.argsort(-each - matcher.log_prior)[:WITNESS_COUNT] for each in (best[0], best[1:].sum(0))]
    return LagSearch(lags_s, curve, chance, places[np.union1d(*chosen)])
