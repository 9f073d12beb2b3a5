"""What luck gives: the same test on sounds that cannot match, and p-values from it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from engine.features.hearing import Hearing
from engine.methods.synchrony.matching import Matcher, log_sum_exp

DECOY_COUNT = 96
UNIT_SPREAD, LEAST_SPREAD = 0.87, 0.5  # of pooled evidence, by luck
LONG_TAIL = 1.3  # where luck spreads more, as with few events, its rare peaks grow faster still
# How often mismatched real pictures and sounds pass each level of evidence.
LUCK = {-0.7: 1.0, -0.17: 0.78, 0.13: 0.5, 0.48: 0.25, 0.92: 0.1, 1.3: 0.05}
TAIL_POWER = 2.8  # beyond the table luck thins out only slowly, as two rhythms may happen to agree
FLUKE_S = 0.8  # about this much of any shot can be made to match
SHARED_LUCK = 0.5  # by which a clip's mean surprise may pass that of luck, 1


@dataclass(frozen=True)
class Chance:
    """The mean and spread of pooled evidence when sound and picture are not linked."""

    mean: float
    spread: float

    @classmethod
    def of(cls, pooled: np.ndarray) -> Chance:
        return cls(float(pooled.mean()), math.hypot(float(pooled.std()), LEAST_SPREAD))

    def discounted(self, pooled: np.ndarray) -> np.ndarray:
        """Evidence on one scale for every clip: sparse or busy footage has more luck, and is marked down."""
        return (pooled - self.mean) * (UNIT_SPREAD / self.spread) ** LONG_TAIL


def decoys(hearing: Hearing, times_s: np.ndarray, count: int) -> np.ndarray:
    """(N, T, 4) the shot's own sound at other speeds, forwards and backwards, from other starts.

    A mere shift would keep a rhythm's match, and then no drummer could beat chance.
    """
    number = np.arange(count)[:, None]
    speed = np.geomspace(1.08, 1.3, count)[:, None] ** (-1) ** (number // 2) * (-1) ** number
    length_s = times_s[-1] - times_s[0]
    golden_steps = number * 0.618 % 1
    return hearing.at(times_s[0] + (speed * (times_s - times_s[0]) + golden_steps * length_s) % length_s)


def chance_of(matcher: Matcher, hearing: Hearing, lag_s: float = 0, count: int = DECOY_COUNT) -> Chance:
    return Chance.of(matcher.pooled(matcher.scores(decoys(hearing, matcher.places.times_s + lag_s, count))))


def surprise(evidence: np.ndarray | float, duration_s: np.ndarray | float) -> np.ndarray:
    """−log p of a shot's discounted evidence, once that is averaged over the lags that were tried."""
    evidence = np.multiply(evidence, 1 - FLUKE_S / np.maximum(duration_s, 1))
    body = np.interp(evidence, list(LUCK), -np.log(list(LUCK.values())))
    return body + TAIL_POWER * np.log(np.maximum(evidence / max(LUCK), 1))


def over_lags(curve: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The evidence of a (…, L) curve, averaged with each lag's prior odds."""
    return log_sum_exp(curve + np.log(prior / prior.sum() + 1e-30))


def combined_p(surprises: list[float]) -> float:
    """One p-value from several shots': either many are a little surprising (Fisher), or one is very.

    The shots of one clip are alike, and so may all be a little luckier than usual. That must not add up.
    """
    count = len(surprises)
    apart = 1 - 1 / math.sqrt(count)
    total = sum(surprises) / (1 + SHARED_LUCK * apart) + 1e-9
    order = np.arange(count)
    terms = order * math.log(total) - np.log(order.clip(1)).cumsum() - total
    return min(1.0, float(np.exp(log_sum_exp(terms))), count * math.exp(-max(surprises)))
