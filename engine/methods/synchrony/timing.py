"""From each shot's evidence over lags to one offset for the clip."""

from __future__ import annotations

import numpy as np

from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import combined_p
from engine.methods.synchrony.search import LagSearch, anywhere_prior
from engine.results import Offset, OffsetPiece

PEAK_WIDTH_S = 0.16
CLEAR_LEAD = 2.0  # the log of how much better than any other peak the best must fit


def time_the_sound(searches: list[LagSearch], hearing: Hearing, false_alarm_rate: float) -> Offset:
    lags_s = searches[0].lags_s
    prior = anywhere_prior(lags_s)
    curve = np.sum([np.logaddexp(0, search.curve) - np.log(2) for search in searches], axis=0)
    odds = curve + np.log(prior)
    best = int(odds.argmax())
    far = np.abs(lags_s - lags_s[best]) > PEAK_WIDTH_S
    lead = odds[best] - odds[far].max(initial=-np.inf)
    linked = combined_p([search.surprise(prior) for search in searches]) <= false_alarm_rate
    offset_ms = 1000 * float(lags_s[best])
    piece = OffsetPiece(hearing.start_s, float(hearing.times_s[-1]), offset_ms, offset_ms)
    confident = bool(linked and lead > CLEAR_LEAD)
    return Offset("synchrony", offset_ms, confident, pieces=(piece,), lags_ms=1000 * lags_s, curve=curve)
