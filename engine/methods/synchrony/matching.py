"""How well each place keeps time with a sound.

Four small questions are asked, in place of one CCA with so many weights that anything would fit. Two have an
expected sign: more change with more flux, and opening with swelling. Two let the place move as it likes
with a series of the sound. Each answer is scaled by what luck gives series of that smoothness.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.evening import autocorrelation
from engine.features.hearing import FLUX, GLIDE, ONSET, SWELL
from engine.methods.synchrony.places import SEEN, Places


@dataclass(frozen=True)
class Question:
    """A series of the places against one of the sound, and its weight at a point and at a mouth."""

    seen: str
    heard: int
    point_weight: float
    mouth_weight: float


QUESTIONS = (
    Question("activity", FLUX, 1.3, 1.8),
    Question("opening", SWELL, 0.0, 1.4),
    Question("signed", ONSET, 0.4, 0.0),
    Question("signed", GLIDE, 0.25, 0.2),
)


class Matcher:
    """Scores some places against versions of one sound, such as that sound at many lags."""

    def __init__(
        self, places: Places, heard: np.ndarray, questions: tuple[Question, ...] = QUESTIONS
    ) -> None:
        """`heard` is (T, 4): any one version, from which the sound's smoothness is taken."""
        self.places, self.questions = places, questions
        self.log_prior = np.log(places.prior + 1e-30)
        reach = places.smoothness.shape[-1]
        taper = 2 * (1 - np.arange(reach, dtype=np.float32) / reach)
        taper[0] = 1
        sound = taper * autocorrelation(heard.T[:, None], reach)
        power = {
            name: np.vecdot(self._seen(name), self._seen(name)).mean(axis=1) / len(heard) for name in SEEN
        }
        # Bartlett's formula for the variance of a correlation between unrelated series.
        self._variances = [
            power[q.seen] * (places.smoothness[:, SEEN.index(q.seen)] @ sound[q.heard]) + 1e-6
            for q in questions
        ]

    def _seen(self, name: str) -> np.ndarray:
        series = getattr(self.places, name)
        return series.reshape(len(series), -1, series.shape[-1])

    def scores(self, heard: np.ndarray, frames: slice = slice(None)) -> np.ndarray:
        """(V, P) the log of how much likelier a link is than luck, for (V, T, 4) versions of the sound."""
        heard = heard[:, frames]
        heard = heard / np.sqrt(np.einsum("vtc,vtc->vc", heard, heard) + 1e-3)[:, None]
        is_mouth = self.places.is_mouth
        total = np.zeros((len(self.places), len(heard)), np.float32)
        for question, variance in zip(self.questions, self._variances, strict=True):
            seen = self._seen(question.seen)[..., frames]
            count, width, length = seen.shape
            sums = seen.reshape(-1, length) @ np.ascontiguousarray(heard[..., question.heard]).T
            if width == 1:
                z = sums / np.sqrt(variance)[:, None]
                evidence = np.where(z > 0, 0.35 * z * z, 0.25 * z)
            else:
                sums = sums.reshape(count, width, -1)
                evidence = 0.5 * (np.einsum("pkv,pkv->pv", sums, sums) / variance[:, None] - width)
            weights = np.where(is_mouth, np.float32(question.mouth_weight), np.float32(question.point_weight))
            total += weights[:, None] * evidence
        return total.T

    def pooled(self, scores: np.ndarray) -> np.ndarray:
        """(…,) the evidence that any of the places is linked, from their (…, P) scores."""
        return log_sum_exp(scores + self.log_prior)


def log_sum_exp(values: np.ndarray, axis: int = -1) -> np.ndarray:
    top = values.max(axis=axis, keepdims=True)
    return (top + np.log(np.exp(values - top).sum(axis=axis, keepdims=True))).squeeze(axis)
