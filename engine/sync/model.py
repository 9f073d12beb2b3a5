"""The offset over time, and how likely each such course is before any evidence."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from engine.results import OffsetPiece

# Sound or picture played at a rate that it was not made for.
RATE_PAIRS = ((25, 24), (25, 24000 / 1001), (30, 30000 / 1001), (48, 44.1))
USUAL_DRIFTS = tuple(ratio - 1 for fast, slow in RATE_PAIRS for ratio in (fast / slow, slow / fast))
USUAL_DRIFT_PENALTY, DRIFT_PENALTY = 5.0, 7.5  # in evidence: minus the log of a prior probability
JUMP_PENALTY, FAR_JUMP_PENALTY, FAR_JUMP_S = 8.0, 12.0, 2.0


@dataclass(frozen=True)
class OffsetModel:
    """A level that changes at each of `jumps_s`, plus `drift` times the time since `start_s`."""

    start_s: float
    levels_s: tuple[float, ...]
    jumps_s: tuple[float, ...] = ()
    drift: float = 0.0

    def __call__(self, times_s: np.ndarray) -> np.ndarray:
        return np.take(self.levels_s, self.piece_at(times_s)) + self.drift * (times_s - self.start_s)

    @property
    def is_constant(self) -> bool:
        return not self.jumps_s and not self.drift

    def piece_at(self, times_s: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.jumps_s, times_s, "right")

    def pieces(self, end_s: float, lead_s: float) -> tuple[OffsetPiece, ...]:
        """As the result shows it: without the source's own lead."""
        spans_s = itertools.pairwise([self.start_s, *self.jumps_s, end_s])
        return tuple(
            OffsetPiece(
                *span_s,
                *(round(1000 * (level_s - lead_s + self.drift * (t - self.start_s)), 1) for t in span_s),
            )
            for span_s, level_s in zip(spans_s, self.levels_s, strict=True)
        )

    def penalty(self, duration_s: float) -> float:
        """What its changes must earn in evidence."""
        jumps = jump_penalty(np.diff(self.levels_s), duration_s).sum()
        return float(jumps) + (
            0 if not self.drift else USUAL_DRIFT_PENALTY if self.drift in USUAL_DRIFTS else DRIFT_PENALTY
        )


def jump_penalty(sizes_s: np.ndarray, duration_s: float) -> np.ndarray:
    """A longer clip has more moments at which chance can suggest a jump."""
    return np.where(np.abs(sizes_s) <= FAR_JUMP_S, JUMP_PENALTY, FAR_JUMP_PENALTY) + math.log(
        max(1, duration_s / 20)
    )


def suspected_prior(lags_s: np.ndarray) -> np.ndarray:
    """The density of offsets, for a clip that may well be out of sync: more than a second is rare."""
    return 0.38 / (1 + (lags_s / 1.2) ** 8) + 0.04 / (1 + np.abs(lags_s) / 3) ** 2


def in_sync_log_prior(lags_s: np.ndarray, lead_s: float) -> np.ndarray:
    """The log density of offsets, for a clip that is in sync."""
    spread_s = 0.1
    return -0.5 * ((lags_s - lead_s) / spread_s) ** 2 - math.log(spread_s * math.sqrt(2 * math.pi))


def usual_prior(lags_s: np.ndarray, lead_s: float) -> np.ndarray:
    """The density for any clip. Most are in sync."""
    return 0.6 * np.exp(in_sync_log_prior(lags_s, lead_s)) + 0.4 * suspected_prior(lags_s)
