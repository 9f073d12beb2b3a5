"""The sound at each video frame, as a periodogram or as MFCCs."""

from __future__ import annotations

import numpy as np
import scipy.fft

from engine.audio.level import SOUND_RATE_HZ

MEL_BANDS = 40
RANGE_DB = 80.0


def periodograms(sound: np.ndarray, rate_hz: float, count: int) -> np.ndarray:
    """(count, bins) power under a Hamming window two frames long, centred on each frame k / `rate_hz`."""
    half = round(SOUND_RATE_HZ / rate_hz)
    # Each centre is rounded by itself: one whole hop would drift from the picture at 29.97 frames a second.
    centres = np.round(np.arange(count) * SOUND_RATE_HZ / rate_hz).astype(int)
    padded = np.pad(sound, (half, half + max(0, centres[-1] - len(sound))))
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * half)[centres]
    return np.abs(scipy.fft.rfft(windows * np.hamming(2 * half + 1)[:-1].astype(np.float32))) ** 2


def mfccs(sound: np.ndarray, rate_hz: float, count: int, *, coefficients: int) -> np.ndarray:
    """(count, coefficients): the numbers of `librosa.feature.mfcc`, without its seconds of compiling."""
    from librosa.filters import mel

    power = periodograms(sound, rate_hz, count)
    bands = mel(sr=SOUND_RATE_HZ, n_fft=2 * (power.shape[1] - 1), n_mels=MEL_BANDS)
    level_db = 10 * np.log10(np.maximum(power @ bands.T, 1e-10))
    return scipy.fft.dct(np.maximum(level_db, level_db.max() - RANGE_DB), norm="ortho")[:, :coefficients]
