"""Does anything visible make the sound? Each shot brings its evidence, and the clip gets a verdict."""

from __future__ import annotations

from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import combined_p
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.search import LagSearch, lag_prior, lags_for, search_lags
from engine.methods.synchrony.timing import time_the_sound
from engine.methods.synchrony.turns import Turn, split_into_turns, surprise_of_turns
from engine.results import Offset

SETTLED = 5.3  # the surprise at which a shot's lag is expected of the next
RATE_SHARE = 0.8  # for each of two tests that overlap: a link near sync, and one lone peak at any lag


class Trial:
    """`surprises` has −log p of each shot so far."""

    def __init__(self, hearing: Hearing, max_offset_s: float, rate_hz: float) -> None:
        self.surprises: list[float] = []
        self._hearing = hearing
        self._lags_s = lags_for(max_offset_s, rate_hz)
        self._searches: list[LagSearch] = []
        self._expected_lag_s: float | None = None

    def examine(self, places: Places) -> tuple[list[Turn], float]:
        """Add a shot. Returns its turns, and the lag at which its sound fits best."""
        search = search_lags(places, self._hearing, self._lags_s)
        prior = lag_prior(self._lags_s, self._expected_lag_s)
        lag_s = search.working_lag_s(prior)
        turns = split_into_turns(places, self._hearing, lag_s, search.chance)
        self._searches.append(search)
        self.surprises.append(max(search.surprise(prior), surprise_of_turns(turns)))
        if self.surprises[-1] > SETTLED:
            self._expected_lag_s = lag_s
        return turns, lag_s

    def verdict(self, false_alarm_rate: float) -> tuple[bool, Offset]:
        """Whether there is a source, and the offset."""
        if not self._searches:
            return False, Offset("synchrony", None, False)
        rate = RATE_SHARE * false_alarm_rate
        offset = time_the_sound(self._searches, self._hearing, rate)
        # A link far out of sync is less expected, and so less surprising; but a sure offset has a source.
        return combined_p(self.surprises) <= rate or offset.confident, offset
