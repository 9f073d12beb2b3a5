"""When a candidate sounds: where the sound does what the candidate's motion predicts."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from engine.methods.synchrony.matching import QUESTIONS
from engine.methods.synchrony.places import Places

USUAL_TURN_S = 20.0
SAMPLES_PER_S = 12.0  # how many independent values an evened series has
AUDIBLE = 0.08  # of the loudest
LONGEST_HIDDEN_S = 2.5
LONGEST_BREATH_S = 0.7  # a shorter gap is within a phrase


@dataclass(frozen=True, eq=False)
class Echo:
    """A candidate's prediction of the sound.

    Attributes
    ----------
    predicted : (T, 4) the sound's series as its motion tells them.
    agreement : (T,) prediction times sound: high at the moments that made the match.
    gain : (T,) each frame's log odds that it has the floor.
    on : (T,) the probability that it has the floor, pauses included.
    """

    predicted: np.ndarray
    agreement: np.ndarray
    gain: np.ndarray
    on: np.ndarray

    def removed_from(self, heard: np.ndarray) -> np.ndarray:
        """(V, T, 4) versions of the sound without what this predicts."""
        part = self.predicted * self.on[:, None].astype(np.float32)
        amount = (heard * part).sum(axis=1, keepdims=True) / ((part * part).sum(axis=0) + 1e-6)
        return heard - amount * part


def fit_echo(places: Places, heard: np.ndarray) -> Echo:
    """Learn how the places move with the (T, 4) sound, then again from only the frames that agreed."""
    return _judged(places, heard, _judged(places, heard, np.ones(len(heard))).on + 0.05)


def _judged(places: Places, heard: np.ndarray, trust: np.ndarray) -> Echo:
    samples = trust.sum() / places.rate_hz * SAMPLES_PER_S
    trust = (trust / trust.sum()).astype(np.float32)
    heard = heard / np.sqrt(trust @ heard**2 + 1e-6)
    predicted, free_weights = np.zeros_like(heard), np.zeros(heard.shape[1])
    for question in QUESTIONS:
        seen = getattr(places, question.seen).reshape(-1, len(heard))
        predicted[:, question.heard] += (seen @ (trust * heard[:, question.heard])) @ seen
        free_weights[question.heard] += len(seen) / len(places) / 2
    predicted /= np.sqrt(trust @ predicted**2 + 1e-6)
    # Weights fitted to these very frames match them a little by luck; that much is not counted.
    fit = np.clip((trust @ (predicted * heard)) ** 2 - free_weights / max(samples, 1), 0, 0.7)
    agreement = (predicted * heard) * np.sqrt(fit)
    gain = (agreement - fit * heard**2 / 2) / (
        1 - fit
    )  # sound that the motion does not follow counts against
    gain = gain.sum(axis=1) * min(1, SAMPLES_PER_S / places.rate_hz)
    return Echo(predicted, agreement.sum(axis=1), gain, _two_states(gain, places.rate_hz))


def _two_states(gain: np.ndarray, rate_hz: float) -> np.ndarray:
    """The posterior of "on" in an on-off Markov chain, given each frame's log odds for it."""
    switch = 1 / (USUAL_TURN_S * rate_hz)

    def predicted(ratios: list[float]) -> np.ndarray:
        odds, before = 1.0, []
        for ratio in ratios:
            before.append(odds)
            odds = (odds * ratio * (1 - switch) + switch) / (odds * ratio * switch + 1 - switch)
        return np.array(before)

    ratios = np.exp(gain.clip(-3, 3))
    odds = predicted(ratios.tolist()) * ratios * predicted(ratios[::-1].tolist())[::-1]
    return odds / (1 + odds)


def share_the_floor(ons: list[np.ndarray], gains: list[np.ndarray], rate_hz: float) -> list[np.ndarray]:
    """Each source's `on` in the light of the others'.

    A source that is hidden for a moment keeps the floor. Where two that take turns both claim it, the one
    that fits better has it.
    """
    held = [np.maximum(on, _gaps_closed(on > 0.5, LONGEST_HIDDEN_S * rate_hz)) for on in ons]
    shared = [on.copy() for on in held]
    for one, other in permutations(range(len(ons)), 2):
        if ons[one] @ ons[other] < 0.5 * min(ons[one].sum(), ons[other].sum()):
            shared[one] *= 1 - held[other] * _two_states(gains[other] - gains[one], rate_hz)
    return shared


def audible(loudness: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T,) whether anything is heard, with the gaps inside a phrase closed."""
    return _gaps_closed(loudness > AUDIBLE, LONGEST_BREATH_S * rate_hz)


def _gaps_closed(flags: np.ndarray, longest: float) -> np.ndarray:
    """Runs of False up to that long, between two Trues, made True."""
    closed, ends = flags.copy(), np.flatnonzero(flags)
    for gap in np.flatnonzero((np.diff(ends) > 1) & (np.diff(ends) <= longest + 1)):
        closed[ends[gap] : ends[gap + 1]] = True
    return closed
