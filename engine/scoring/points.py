"""Point tracklets against any sound.

A few small correlation tests stand in for one CCA, which has so many weights that anything would fit.
Some expect a sign, as more change with more flux. The others let a point move with the sound as it likes.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from engine.audio.features import (
    BUSYNESS,
    FLUX,
    GENERAL,
    GLIDE,
    ONSET,
    ONSET_SLOPE,
    RATE_HZ,
    SWELL,
    AudioFeatures,
    lagged,
)
from engine.scoring.evidence import LEAST_OVERLAP, WINDOW_S, Offsets, lags_to_s, lags_within, with_presence
from engine.scoring.surrogates import surrogate_steps
from engine.series import autocovariance, even_slices, log_sum_exp, smooth
from engine.vision.points import ACTIVITY, EFFORT, JOLT, OPENING, SIGNED, Points

COARSE_STEP = 8
NEAR_S, FAR_POINTS = 2.0, 40  # further from sync, only the likeliest points are tried
KEPT_POINTS = 10  # of each of two kinds
JITTER_S = 0.04  # each event leads its sound by a little more or less
LEAST_SPREAD = 0.3
GAIN, BEND, COST = 1.6, 8.0, 1.2  # from standard deviations to evidence


@dataclass(frozen=True)
class Correlation:
    """Some series of the points against one of the sound."""

    seen: slice
    heard: int
    weight: float


CORRELATIONS = (
    Correlation(ACTIVITY, FLUX, 0.6),
    Correlation(ACTIVITY, ONSET_SLOPE, 0.4),
    Correlation(JOLT, FLUX, 0.4),
    Correlation(JOLT, ONSET, 0.4),
    Correlation(EFFORT, BUSYNESS, 0.5),
    Correlation(SIGNED, ONSET, 0.35),
    Correlation(SIGNED, GLIDE, 0.2),
    Correlation(SIGNED, SWELL, 0.2),
)
# For the lips of a face that was not detected.
WITH_LIPS = (*CORRELATIONS, Correlation(OPENING, SWELL, 1.6), Correlation(ACTIVITY, FLUX, 0.8))
# A point that may move either way matches both flanks of a blow. These have one peak, at the blow itself.
TIMING = (
    Correlation(ACTIVITY, FLUX, 0.7),
    Correlation(ACTIVITY, ONSET, 0.35),
    Correlation(JOLT, ONSET, 0.35),
)


def heard_at(audio: AudioFeatures, times_s: np.ndarray, lags: range) -> np.ndarray:
    """(C, T, L) the sound at each time plus each lag."""
    return np.stack(
        [lagged(audio.series[:, channel], audio.steps(times_s), lags) for channel in range(GENERAL.stop)]
    )


def surrogates(audio: AudioFeatures, times_s: np.ndarray) -> np.ndarray:
    """(C, T, N) versions of the sound that cannot match."""
    return np.moveaxis(audio.series[surrogate_steps(audio, times_s), GENERAL], -1, 0).astype(np.float32)


class PointScorer:
    """Scores points against versions of one sound, such as that sound at many lags."""

    def __init__(
        self, points: Points, like: np.ndarray, tests: tuple[Correlation, ...] = CORRELATIONS
    ) -> None:
        """`like` is (C, T, N): any versions, from which the sound's smoothness is taken."""
        self.log_prior, self._tests = np.log(points.prior + 1e-30), tests
        self._seen = {test.seen.start: points.values(test.seen) for test in tests}
        reach = points.autocovariances.shape[-1]
        sound = autocovariance(like[..., :4].mT, reach).mean(axis=1)
        sound *= np.append(1, 2 - 2 * np.arange(1, reach) / reach) / (sound[:, :1] + 1e-9)
        self._variances = []
        for test in tests:  # Bartlett's formula for the variance of a correlation between unrelated series
            seen, own = (
                self._seen[test.seen.start],
                points.autocovariances[:, test.seen].sum(1, dtype=np.float32),
            )
            power = np.vecdot(seen, seen).mean(axis=1) / seen.shape[-1]
            self._variances.append(
                power * np.maximum(own @ sound[test.heard] / (own[:, 0] + 1e-6), 0.5) + 1e-6
            )

    def __call__(self, heard: np.ndarray, frames: slice = slice(None)) -> np.ndarray:
        """(P, V) each point's evidence for (C, T, V) versions of the sound."""
        heard = heard[:, frames]
        heard = heard / np.sqrt(np.einsum("ctv,ctv->cv", heard, heard) + 1)[:, None]
        total = np.zeros((len(self.log_prior), heard.shape[-1]), np.float32)
        for test, variance in zip(self._tests, self._variances, strict=True):
            seen = self._seen[test.seen.start][..., frames]
            count, width, length = seen.shape
            sums = seen.reshape(-1, length) @ heard[test.heard]
            if width == 1:
                z = sums / np.sqrt(variance)[:, None]
                total += test.weight * np.where(z > 0, 0.35 * z * z, 0.25 * z)
            else:
                sums = sums.reshape(count, width, -1)
                total += test.weight / 2 * (np.einsum("pkv,pkv->pv", sums, sums) / variance[:, None] - width)
        return total

    def pooled(self, scores: np.ndarray) -> np.ndarray:
        """(V,) that any of the points is linked."""
        return log_sum_exp(scores + self.log_prior[:, None], axis=0)

    def baseline(self, surrogates: np.ndarray, frames: slice = slice(None)) -> Baseline:
        pooled = self.pooled(self(surrogates, frames))
        return Baseline(float(pooled.mean()), math.hypot(float(pooled.std()), LEAST_SPREAD))


@dataclass(frozen=True)
class Baseline:
    """The mean and spread of pooled scores with surrogates. Sparse or busy footage has a wider one."""

    mean: float
    spread: float

    def evidence(self, pooled: np.ndarray) -> np.ndarray:
        """It grows ever more slowly, as two rhythms may happen to agree."""
        return GAIN * BEND * np.arcsinh((pooled - self.mean) / self.spread / BEND) - COST


def over_jitter(scorer: PointScorer, scores: np.ndarray) -> np.ndarray:
    """(L,) pooled from (P, L) scores at coarse lags. A true peak is wide, and chance makes narrow ones."""
    sigma = JITTER_S * RATE_HZ / COARSE_STEP
    return smooth(scorer.pooled(smooth(scores.T, sigma).T), sigma)


class PointEvidence:
    """That a point of one view is heard. Only the few points that match best anywhere are kept."""

    def __init__(
        self, points: Points, times_s: np.ndarray, rate_hz: float, audio: AudioFeatures, lags: range
    ):
        self._audio, self._times_s = audio, times_s[points.frames]
        self._windows = even_slices(len(points.frames), WINDOW_S * rate_hz)
        self.windows_s = np.array([self._times_s[window][[0, -1]] for window in self._windows])
        self.windows_s += np.divide([0.5, 1.5], rate_hz)
        like, reach_s = surrogates(audio, self._times_s), lags_to_s(lags)[-1]
        self._like = like[..., :4].copy()

        def search(some: Points, reach_s: float) -> tuple[np.ndarray, np.ndarray, Baseline, np.ndarray]:
            tried, scorer = lags_within(reach_s, COARSE_STEP), PointScorer(some, like)
            scores = scorer(heard := heard_at(audio, self._times_s, tried))
            pooled = over_jitter(scorer, scores)
            # Most lags are wrong, and tell this very sound's usual level better than surrogates do.
            overlaps = heard[0].astype(bool).mean(axis=0)
            usual = pooled[overlaps >= overlaps.max() / 2]
            spread = scorer.baseline(like).spread
            if reach_s > NEAR_S:  # the sound may be of another kind there, and match more by chance
                spread = max(spread, 2 * float(usual.std()))
            baseline = Baseline(float(np.median(usual)), spread)
            curve = np.where(overlaps > LEAST_OVERLAP, baseline.evidence(pooled), -COST)
            return np.interp(lags, tried, curve), scores.max(axis=1), baseline, heard

        self.curve, fit, self._baseline, heard = search(points, min(reach_s, NEAR_S))
        # A drift smears the whole view's match, so some points are chosen with a lag for each window.
        directed = PointScorer(points, like, TIMING)
        fits = [fit, sum(directed(heard, window).max(axis=1) for window in self._windows)]
        kept = [np.argsort(-each - directed.log_prior)[:KEPT_POINTS] for each in fits]
        if reach_s > NEAR_S:
            likeliest = np.argsort(-points.prior)[:FAR_POINTS]
            far, fit, *_ = search(points[likeliest], reach_s)
            self.curve = np.where(np.abs(lags_to_s(lags)) > NEAR_S, far, self.curve)
            kept.append(likeliest[np.argsort(-fit)[: KEPT_POINTS // 2]])
        self._points = points[np.unique(np.concatenate(kept))]

    def along(self, offsets: Offsets, lags: range) -> np.ndarray:
        return self._evidence(offsets, lags, [slice(None)])[0]

    def by_window(self, offsets: Offsets, lags: range) -> np.ndarray:
        return with_presence(self._evidence(offsets, lags, self._windows), 0.5)

    def timing(self, offsets: Offsets, lags: range) -> np.ndarray:
        scorer, heard = PointScorer(self._points, self._like, TIMING), self._heard(offsets, lags)
        return with_presence(np.array([scorer.pooled(scorer(heard, each)) for each in self._windows]), 0.5)

    def _evidence(self, offsets: Offsets, lags: range, parts: list[slice]) -> np.ndarray:
        tried = lags_within(lags[-1] / RATE_HZ + 3 * JITTER_S, COARSE_STEP)
        scorer, heard = PointScorer(self._points, self._like), self._heard(offsets, tried)
        curves = (self._baseline.evidence(over_jitter(scorer, scorer(heard, part))) for part in parts)
        return np.array([np.interp(lags, tried, curve) for curve in curves], np.float32)

    def _heard(self, offsets: Offsets, lags: range) -> np.ndarray:
        return heard_at(self._audio, self._times_s + offsets(self._times_s), lags)
