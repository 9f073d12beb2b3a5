"""Filters over time that make quiet and busy moments count alike."""

from __future__ import annotations

import math

import numba
import numpy as np

SLOW_S = 0.4  # anything slower is drift, lighting or posture
LOCAL_S = 0.12  # about one syllable or one blow
POWER_FLOOR = 0.15  # of the mean power, so that noise in a pause stays small


@numba.njit(cache=True, nogil=True, fastmath=True)
def _smooth_in_place(rows: np.ndarray, keep: np.float32, settle: int) -> None:
    count, width = rows.shape
    for sweep in range(4):
        first, step = (0, 1) if sweep % 2 == 0 else (count - 1, -1)
        state = np.zeros(width, np.float32)
        for t in range(settle):
            state += rows[first + step * t]
        state /= settle
        for t in range(count):
            row = rows[first + step * t]
            for column in range(width):
                state[column] = row[column] + keep * (state[column] - row[column])
                row[column] = state[column]


def smooth(series: np.ndarray, sigma: float) -> np.ndarray:
    """A near-Gaussian blur along the first axis, as float32, at a cost that does not depend on `sigma`."""
    smoothed = np.array(series, np.float32, order="C")
    variance = sigma**2 / 4  # of each of four one-pole sweeps
    keep = 1 - (math.sqrt(1 + 4 * variance) - 1) / (2 * variance)
    settle = min(len(series), math.ceil(sigma))
    _smooth_in_place(smoothed.reshape(len(series), -1), np.float32(keep), settle)
    return smoothed


def even_out(series: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T, …) series without their slow part, divided by their local power, and scaled to unit variance."""
    quick = (series - smooth(series, SLOW_S * rate_hz)).astype(np.float32, copy=False)
    power = smooth(quick * quick, LOCAL_S * rate_hz)
    power += POWER_FLOOR * power.mean(axis=0) + 1e-12
    quick /= np.sqrt(power, out=power)
    return standardised(quick)


def fluctuation(series: np.ndarray, rate_hz: float) -> np.ndarray:
    """How far (T, …) series stray, on average, from their course over a fifth of a second."""
    return np.abs(series - smooth(series, 0.2 * rate_hz)).mean(axis=0)


def standardised(series: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance along the first axis; a constant stays zero."""
    centred = series - series.mean(axis=0)
    centred /= np.sqrt(np.einsum("t...,t...->...", centred, centred) / len(series)) + 1e-6
    return centred


def autocorrelation(series: np.ndarray, reach: int) -> np.ndarray:
    """(P, reach) of (P, K, T) series, pooled over K. It is 1 at lag 0, also for a series of zeros."""
    length = series.shape[-1]
    sums = np.stack(
        [np.vecdot(series[..., lag:], series[..., : max(0, length - lag)]) for lag in range(reach)], -1
    ).sum(axis=1)
    sums[:, 0] += 1e-9
    return sums / sums[:, :1]
