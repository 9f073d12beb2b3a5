"""The sound as a thing's motion predicts it, and the moments at which that holds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.audio.features import ONSET
from engine.scoring.faces import SAMPLES_PER_S
from engine.scoring.points import WITH_LIPS
from engine.sources.markov import posterior
from engine.vision.points import Points

USUAL_TURN_S = 20.0


@dataclass(frozen=True, eq=False)
class PredictedAudio:
    """(C, T) the sound's series as a thing's motion tells them, and (T,) the probability that it sounds."""

    series: np.ndarray
    on: np.ndarray

    @property
    def onsets(self) -> np.ndarray:
        return self.series[ONSET]

    def removed_from(self, heard: np.ndarray) -> np.ndarray:
        """(C, T, V) versions of the sound without what this predicts."""
        part = (self.series * self.on.astype(np.float32))[..., None]
        return heard - part * (part.mT @ heard) / (part.mT @ part + 1e-6)


def predict_audio(points: Points, heard: np.ndarray, rate_hz: float) -> PredictedAudio:
    """Learn how the points move with the (C, T) sound, then again from only the frames that agreed."""
    first = _fitted(points, heard, np.ones(heard.shape[1]), rate_hz)
    return _fitted(points, heard, first.on + 0.05, rate_hz)


def _fitted(points: Points, heard: np.ndarray, trust: np.ndarray, rate_hz: float) -> PredictedAudio:
    samples = max(1, trust.sum() / rate_hz * SAMPLES_PER_S)
    trust = (trust / trust.sum()).astype(np.float32)
    heard = heard / np.sqrt(heard**2 @ trust + 1e-6)[:, None]
    predicted, free_weights = np.zeros_like(heard), np.zeros(len(heard))
    for test in WITH_LIPS[:-1]:
        seen = points.values(test.seen).reshape(-1, heard.shape[1])
        predicted[test.heard] += (seen @ (trust * heard[test.heard])) @ seen
        free_weights[test.heard] += len(seen) / len(points)
    predicted /= np.sqrt(predicted**2 @ trust + 1e-6)[:, None]
    # Weights fitted to these very frames match them a little by chance; that much is not counted.
    fit = np.clip(((predicted * heard) @ trust) ** 2 - free_weights / samples, 0, 0.7)[:, None]
    gain = ((predicted * heard * np.sqrt(fit) - fit * heard**2 / 2) / (1 - fit)).sum(axis=0)
    gain = (gain * min(1, SAMPLES_PER_S / rate_hz)).clip(-3, 3)
    switching = (1 - np.eye(2)) / (USUAL_TURN_S * rate_hz)
    return PredictedAudio(predicted, posterior(np.outer(gain, [0, 1]), switching)[:, 1])
