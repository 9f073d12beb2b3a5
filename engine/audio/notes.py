"""Changes of note. Under a bow or a breath the level hardly moves, but the partials do."""

from __future__ import annotations

import cv2
import numpy as np

GAP_HOPS = 8  # between the two spectra that are compared
FAINT = 0.01  # of the mean level: below it, a spectrum's shape is that of noise
SUM_COUNT = 4


class NoteSums:
    """Keeps four numbers of each spectrum, so that an hour's spectra need not be held."""

    def __init__(self, hertz: np.ndarray) -> None:
        self._bins = slice(*np.searchsorted(hertz, [60, 5000]))
        self._octaves = np.log2(hertz[self._bins], dtype=np.float32)
        self._before: np.ndarray | None = None

    def __call__(self, power: np.ndarray) -> np.ndarray:
        """(n, 4) for the next (n, bins) power spectra."""
        magnitudes = np.sqrt(power[:, self._bins])
        now = np.sqrt(magnitudes)  # so that weak partials count too
        held = np.concatenate([now[[0] * GAP_HOPS] if self._before is None else self._before, now])
        then, self._before = held[:-GAP_HOPS], held[-GAP_HOPS:]
        # A partial that only wavers into the next bin is no new one.
        risen = (now - cv2.dilate(then, np.ones((1, 3), np.uint8))).clip(0).sum(axis=1)
        return np.stack([risen, np.vecdot(now, then), magnitudes.sum(axis=1), magnitudes @ self._octaves], 1)


def note_series(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From (N, 4) sums: how far new partials rise, how much the spectrum's shape changes, and its height."""
    mean_level = sums[:, 2].mean() + 1e-20
    risen, overlap, level, moment = (sums / [np.sqrt(mean_level), *[mean_level] * 3]).T
    earlier = np.pad(level[:-GAP_HOPS], (GAP_HOPS, 0), "edge")
    reshaped = level / (level + FAINT) + earlier / (earlier + FAINT)
    reshaped -= 2 * overlap / np.sqrt((level + FAINT) * (earlier + FAINT))
    octaves = (moment + FAINT * moment.mean()) / (level + FAINT)
    return _centred(risen), _centred(reshaped), octaves


def _centred(series: np.ndarray) -> np.ndarray:
    """A comparison belongs half way between its two spectra."""
    return np.pad(series[GAP_HOPS // 2 :], (0, GAP_HOPS // 2), "edge")
