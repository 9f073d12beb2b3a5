"""Which faces speak at each moment: a Markov chain over the sets of people who may be heard together."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.audio.features import AudioFeatures
from engine.scoring.evidence import WINDOW_S, Offsets, lags_to_s, lags_within, with_presence
from engine.scoring.faces import STRENGTH, Mouths, agreement
from engine.series import even_slices, smooth, standardized
from engine.sources.markov import posterior

OWN_LAGS, OWN_LAG_SPREAD_S = lags_within(0.2), 0.08  # talkers differ, and so do the cameras of a split screen
SHARES = np.array([0.0, 0.7, 0.56, 0.48])  # of the fitted correlations that each of so many voices keeps
CAUTION = 0.4  # a half would be exact; less allows for weaker talkers
MOST_AT_ONCE = 8  # people who compete within one chunk: those who match best
# In evidence a second, for nobody in view being heard, and for each voice beyond the first.
OFF_SCREEN_COST, OVERLAP_COST = 1.0, 0.6
SWITCHES_PER_S = 0.25
TALKING_SPEED, SPEED_RANGE = 1.7, (-1.0, 0.6)  # of lips, in crop pixels a second, and of the log of its ratio
TIMBRE_WEIGHT, TIMBRE_APART_S = 1.5, 1.0


@dataclass(frozen=True, eq=False)
class Talkers:
    """(F, T) the probability that each face speaks, and each frame's evidence for that from timing alone."""

    on: np.ndarray
    gain: np.ndarray


def find_talkers(
    mouths: Mouths, audio: AudioFeatures, speech: np.ndarray, offsets: Offsets, voice: np.ndarray
) -> Talkers:
    """`voice` is (T,) the probability that what is heard is one."""
    heard_s, rate_hz = mouths.times_s + offsets(mouths.times_s), mouths.rate_hz
    product, expected = agreement(mouths, speech, audio.steps(heard_s), OWN_LAGS, 1)
    gain = STRENGTH * product - STRENGTH**2 * expected / 2
    starts = [window.start for window in even_slices(len(gain), WINDOW_S * rate_hz)]
    fit = with_presence(np.add.reduceat(gain, starts), 0.5).sum(axis=0)
    fit -= 0.5 * (lags_to_s(OWN_LAGS) / OWN_LAG_SPREAD_S) ** 2
    product, expected, gain = (
        each[:, np.arange(len(fit)), fit.argmax(axis=1)] for each in (product, expected, gain)
    )

    chosen = np.argsort(-fit.max(axis=1) - np.log(mouths.prior))[:MOST_AT_ONCE]
    states = np.array(
        [np.isin(np.arange(len(fit)), some) for n in range(len(SHARES)) for some in combinations(chosen, n)]
    )
    counts, loud = states.sum(axis=1), np.minimum(smooth(audio.loudness_at(heard_s), 0.1 * rate_hz) / 0.1, 1)
    moving = (
        np.log(mouths.speed.T / TALKING_SPEED + 0.3).clip(*SPEED_RANGE)
        + np.log(mouths.prior / mouths.prior.max()) / 4
    )
    costs = OFF_SCREEN_COST * np.outer(loud * (2 * voice - 1), counts == 0) + OVERLAP_COST * (
        counts - 1
    ).clip(0)
    shares = SHARES[counts]
    log_likelihoods = (
        shares * (product @ states.T) - CAUTION * shares**2 * (expected @ states.T) - costs / rate_hz
    )
    log_likelihoods += np.where(mouths.seen.T, moving, -OVERLAP_COST) @ states.T / rate_hz

    changed = (states[:, None] != states).sum(axis=-1)
    handover = (changed == 2) & (counts[:, None] == counts)  # one stops as another starts: a single change
    switching = (SWITCHES_PER_S / 25) ** (changed - handover) * (25 / rate_hz) * (changed > 0)
    on = posterior(log_likelihoods, switching) @ states
    votes = _timbre_votes(audio.timbre_at(heard_s), loud, on, rate_hz)
    log_likelihoods += TIMBRE_WEIGHT / rate_hz * ((votes - 0.5) * loud[:, None]) @ states.T
    return Talkers((posterior(log_likelihoods, switching) @ states).T, gain.T)


def _timbre_votes(timbre: np.ndarray, loud: np.ndarray, on: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T, F) who speaks at the other moments whose voice is like each one's. It carries a turned head."""
    sigma, weights = 0.25 * rate_hz, loud[:, None]
    voice = standardized(
        smooth(standardized(timbre[:, 1:]) * weights, sigma) / (smooth(weights, sigma) + 0.1)
    )
    squares, frames = np.vecdot(voice, voice), np.arange(len(voice))
    distances = (squares[:, None] + squares - 2 * voice @ voice.T) / voice.shape[1]
    alike = np.exp(-2.5 * distances) * (np.abs(frames[:, None] - frames) > TIMBRE_APART_S * rate_hz) * loud
    return (alike @ on + on.mean(axis=0)) / (alike.sum(axis=1, keepdims=True) + 1)
