"""Point tracklets: small patches that move with the picture, and what each does over time."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

STEPS_PER_UNIT = 24  # of a stored series
ACTIVITY, JOLT, EFFORT, BRIGHTNESS, OPENING = (slice(row, row + 1) for row in range(5))
SIGNED = slice(5, 15)


@dataclass(frozen=True, eq=False)
class Points:
    """P point tracklets over the T frames of one view.

    Attributes
    ----------
    frames : (T,) their numbers in the chunk.
    series : (P, 15, T) int8, standardized: how much the patch changes (ACTIVITY), the size of its
        acceleration (JOLT), its change over whole seconds (EFFORT), how it brightens (BRIGHTNESS), how it
        opens like a mouth (OPENING), and its velocity, change of shape and acceleration,
        decorrelated (SIGNED).
    autocovariances : (P, 15, lags) of those.
    paths_px : (P, T, 2) float16, in work pixels.
    prior : (P,) the probability of being the source, from motion alone.
    """

    frames: np.ndarray
    series: np.ndarray
    autocovariances: np.ndarray
    paths_px: np.ndarray
    prior: np.ndarray

    def __len__(self) -> int:
        return len(self.prior)

    def __getitem__(self, chosen: np.ndarray) -> Points:
        arrays = self.series, self.autocovariances, self.paths_px, self.prior
        return Points(self.frames, *(each[chosen] for each in arrays))

    def during(self, part: slice) -> Points:
        series, paths_px = self.series[..., part], self.paths_px[:, part]
        return replace(self, frames=self.frames[part], series=series, paths_px=paths_px)

    def values(self, rows: slice) -> np.ndarray:
        """(P, K, T) float32."""
        return self.series[:, rows] * np.float32(1 / STEPS_PER_UNIT)
