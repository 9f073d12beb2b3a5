"""When a candidate sounds: where the sound does what the candidate's motion predicts."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.methods.synchrony.matching import QUESTIONS
from engine.methods.synchrony.places import Places

USUAL_TURN_S = 20.0
SAMPLES_PER_S = 12.0  # how many independent values an evened series has
AUDIBLE = 0.08  # of the loudest
LONGEST_BREATH_S = 0.7  # a shorter gap is within a phrase


@dataclass(frozen=True, eq=False)
class Echo:
    """A candidate's prediction of the sound.

    Attributes
    ----------
    predicted : (T, 3) the sound's series as its motion tells them.
    agreement : (T,) prediction times sound: high at the moments that made the match.
    on : (T,) the probability that it has the floor, pauses included.
    """

    predicted: np.ndarray
    agreement: np.ndarray
    on: np.ndarray

    def removed_from(self, heard: np.ndarray) -> np.ndarray:
        """(V, T, 3) versions of the sound without what this predicts."""
        part = self.predicted * self.on[:, None].astype(np.float32)
        amount = (heard * part).sum(axis=1, keepdims=True) / ((part * part).sum(axis=0) + 1e-6)
        return heard - amount * part


def fit_echo(places: Places, heard: np.ndarray) -> Echo:
    """Learn how the places move with the (T, 3) sound, then again from only the frames that agreed."""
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
    on = _two_states(
        gain.sum(axis=1) * min(1, SAMPLES_PER_S / places.rate_hz), 1 / (USUAL_TURN_S * places.rate_hz)
    )
    return Echo(predicted, agreement.sum(axis=1), on)


def _two_states(gain: np.ndarray, switch: float) -> np.ndarray:
    """The posterior of "on" in an on-off Markov chain, given each frame's log odds for it."""

    def predicted(ratios: list[float]) -> np.ndarray:
        odds, before = 1.0, []
        for ratio in ratios:
            before.append(odds)
            odds = (odds * ratio * (1 - switch) + switch) / (odds * ratio * switch + 1 - switch)
        return np.array(before)

    ratios = np.exp(gain.clip(-3, 3))
    odds = predicted(ratios.tolist()) * ratios * predicted(ratios[::-1].tolist())[::-1]
    return odds / (1 + odds)


def audible(loudness: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T,) whether anything is heard, with the gaps inside a phrase closed."""
    gap = np.ones((1, round(LONGEST_BREATH_S * rate_hz) | 1), np.uint8)
    return cv2.morphologyEx((loudness > AUDIBLE).astype(np.uint8)[None], cv2.MORPH_CLOSE, gap)[0] > 0
