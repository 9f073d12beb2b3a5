"""From a rough offset model to one that is finer than a frame, with each jump at its moment."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.audio.features import AudioFeatures
from engine.scoring.evidence import WINDOW_S, Evidence, lags_to_s, lags_within
from engine.sync.model import USUAL_DRIFTS, OffsetModel
from engine.sync.search import LEAST_DRIFT_S

NUDGES = lags_within(0.12, 1)
NUDGE_SPREAD_S = 0.05  # how far the true offset lies from the peak of the coarse search
PAUSE_BONUS = 4.0  # in evidence, for a jump in silence over one in full sound


def window_times_s(parts: Sequence[Evidence]) -> np.ndarray:
    return np.concatenate([part.windows_s.mean(axis=1) for part in parts])


def refine_levels(parts: Sequence[Evidence], model: OffsetModel) -> tuple[OffsetModel, np.ndarray]:
    """The model with each level timed finely, and the standard error of each in seconds."""
    evidence, odds = _timing(parts, model), np.zeros((len(model.levels_s), len(NUDGES)))
    np.add.at(odds, model.piece_at(window_times_s(parts)), evidence)
    nudges_s, errors_s = _mean_and_spread(odds)
    return replace(model, levels_s=tuple((model.levels_s + nudges_s).tolist())), errors_s


def window_nudges(parts: Sequence[Evidence], model: OffsetModel) -> tuple[np.ndarray, np.ndarray]:
    """(W,) how far each window's own offset lies from the model, and (W,) a weight from 0 to 1 for it."""
    evidence = _timing(parts, model)
    clear = 1 - np.exp(-np.maximum(evidence.max(axis=1) - evidence.min(axis=1) - 1, 0) / 2)
    return _mean_and_spread(2 * evidence)[0], clear * (evidence.max(axis=1) > 0)


def regress_drift(parts: Sequence[Evidence], model: OffsetModel) -> OffsetModel:
    """The model with the drift that the windows' own offsets show: none, or a usual one, if that fits."""
    times_s, (nudges_s, weights) = window_times_s(parts), window_nudges(parts, model)
    offsets_s, weights, pieces = model(times_s) + nudges_s, weights + 1e-6, model.piece_at(times_s)
    times_s = times_s - model.start_s

    def piece_means(values: np.ndarray) -> np.ndarray:
        count = len(model.levels_s)
        return np.bincount(pieces, weights * values, count) / (np.bincount(pieces, weights, count) + 1e-12)

    across_s, up_s = times_s - piece_means(times_s)[pieces], offsets_s - piece_means(offsets_s)[pieces]
    leverage = weights @ across_s**2 + 1e-9
    drift = float(weights @ (across_s * up_s) / leverage)
    freedom = max(weights.sum() - len(model.levels_s) - 1, 1e-3)
    error = math.sqrt(weights @ (up_s - drift * across_s) ** 2 / freedom / leverage)
    usual, length_s = min(USUAL_DRIFTS, key=lambda each: abs(each - drift)), np.ptp(times_s) + WINDOW_S
    if abs(drift) * length_s < LEAST_DRIFT_S or abs(drift) < 4 * error:
        drift = 0.0
    elif abs(usual - drift) < 3 * error:
        drift = usual
    return replace(model, levels_s=tuple(piece_means(offsets_s - drift * times_s).tolist()), drift=drift)


def place_jumps(parts: Sequence[Evidence], model: OffsetModel, audio: AudioFeatures) -> OffsetModel:
    """Moves each jump from the edge of a window to the moment that fits best, in a pause if there is one."""
    for index in range(len(model.jumps_s)):
        before_s, rough_s, after_s = (audio.start_s, *model.jumps_s, audio.end_s)[index : index + 3]
        first_s, last_s = (
            max(rough_s - 2 * WINDOW_S, before_s + 0.2),
            min(rough_s + 2 * WINDOW_S, after_s - 0.2),
        )
        near = [part for part in parts if part.windows_s[0, 0] < last_s and part.windows_s[-1, 1] > first_s]
        moments_s = np.arange(first_s, last_s, 0.1)
        if not near or len(moments_s) == 0:
            continue
        models = [
            replace(model, jumps_s=(*model.jumps_s[:index], t, *model.jumps_s[index + 1 :]))
            for t in moments_s.tolist()
        ]
        odds = np.array([sum(part.along(each, range(1))[0] for part in near) for each in models])
        # A repair drops or repeats the sound between the two offsets.
        earlier_s, later_s = np.sort(model(rough_s + np.array([-1e-6, 1e-6])))
        across_s = np.linspace(earlier_s - 0.05, later_s + 0.05, 12)
        odds -= PAUSE_BONUS * audio.loudness_at((moments_s[:, None] + across_s).ravel()).reshape(-1, 12).max(
            axis=1
        )
        fitting = np.flatnonzero(odds > odds.max() - 0.5)  # within a pause, every moment fits alike
        model = models[fitting[len(fitting) // 2]]
    return model


def _timing(parts: Sequence[Evidence], model: OffsetModel) -> np.ndarray:
    return np.concatenate([part.timing(model, NUDGES) for part in parts])


def _mean_and_spread(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the nudge, for each row of (N, nudges) evidence."""
    nudges_s = lags_to_s(NUDGES)
    odds = evidence - 0.5 * (nudges_s / NUDGE_SPREAD_S) ** 2
    shares = np.exp(odds - odds.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    mean_s = shares @ nudges_s
    return mean_s, np.sqrt(np.maximum(shares @ nudges_s**2 - mean_s**2, 0))
