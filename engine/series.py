"""Filters along time, for series of the sound and of the picture alike."""

from __future__ import annotations

import math

import numpy as np

SLOW_S = 0.4  # anything slower is drift, lighting or posture
EVENT_S = 0.12  # about one syllable or one blow
POWER_FLOOR = 0.15  # of the mean power, so that noise in a pause stays small


def smooth(series: np.ndarray, sigma: float) -> np.ndarray:
    """A near-Gaussian blur along the first axis, as float32. SciPy's costs more the wider it is."""
    from engine.one_pole import sweep_in_place  # numba loads while the first frames are decoded

    smoothed = np.array(series, np.float32, order="C")
    variance = sigma**2 / 4  # of each of four one-pole sweeps
    keep = 1 - (math.sqrt(1 + 4 * variance) - 1) / (2 * variance)
    settle = min(len(series), math.ceil(sigma))
    rows = smoothed.reshape(len(series), -1)
    sweep_in_place(rows, np.float32(keep), settle, np.empty(rows.shape[1], np.float32))
    return smoothed


def high_passed(series: np.ndarray, rate_hz: float, slow_s: float = SLOW_S) -> np.ndarray:
    return (series - smooth(series, slow_s * rate_hz)).astype(np.float32, copy=False)


def locally_normalized(series: np.ndarray, rate_hz: float, *, jointly: bool = False) -> np.ndarray:
    """(T, …) series without their slow part, over their local power: a quiet moment counts like a busy one.

    `jointly`, those along the last axis share one power, and keep their proportions.
    """
    quick = high_passed(series, rate_hz)
    squares = np.mean(quick * quick, axis=-1, keepdims=True) if jointly else quick * quick
    power = smooth(squares, (1 + jointly) * EVENT_S * rate_hz)
    power += POWER_FLOOR * power.mean(axis=0) + 1e-12
    quick /= np.sqrt(power, out=power)
    return quick if jointly else standardized(quick)


def fluctuation(series: np.ndarray, rate_hz: float) -> np.ndarray:
    """How far (T, …) series stray, on average, from their trend."""
    return np.abs(high_passed(series, rate_hz, SLOW_S / 2)).mean(axis=0)


def standardized(series: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance along the first axis; a constant stays zero."""
    centred = series - series.mean(axis=0)
    centred /= np.sqrt(np.einsum("t...,t...->...", centred, centred) / len(series)) + 1e-6
    return centred


def autocovariance(series: np.ndarray, reach: int) -> np.ndarray:
    """(…, reach) of (…, T) series with no mean."""
    length = series.shape[-1]
    sums = [np.vecdot(series[..., lag:], series[..., : max(0, length - lag)]) for lag in range(reach)]
    return np.stack(sums, axis=-1) / length


def log_sum_exp(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """As SciPy's, which takes four times as long and a quarter of a second to import."""
    top = values.max(axis=axis, keepdims=True)
    return (top + np.log(np.exp(values - top).sum(axis=axis, keepdims=True))).squeeze(axis)


def even_slices(count: int, usual: float) -> list[slice]:
    """`count` steps in equal parts of about the usual length."""
    edges = np.linspace(0, count, max(1, round(count / max(usual, 1))) + 1).astype(int).tolist()
    return list(map(slice, edges, edges[1:]))
