"""Single sounds, such as a bark or a blow, and the passages in which anything is heard."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from engine.audio.features import RATE_HZ, AudioFeatures
from engine.results.spans import close_gaps
from engine.series import smooth

AUDIBLE = 0.08  # of the loudest
LONGEST_BREATH_S = 0.7  # a shorter gap is within a phrase
DIP = 0.55  # of a peak: the level must fall this far between two events
ENVELOPE_S = 0.02  # evens out the roughness of a growl


def is_audible(loudness: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T,) whether anything is heard, with the gaps inside a phrase closed."""
    return close_gaps(loudness > AUDIBLE, LONGEST_BREATH_S * rate_hz)


def find_events(audio: AudioFeatures) -> np.ndarray:
    """(N, 2) the onset and the offset of each event, on the sound's clock."""
    envelope, events = smooth(audio.loudness, ENVELOPE_S * RATE_HZ), []
    peaks = _peaks(envelope)
    troughs = [a + int(envelope[a : b + 1].argmin()) for a, b in pairwise([0, *peaks, len(envelope)])]
    for peak, before, after in zip(peaks, troughs, troughs[1:], strict=False):
        rise = audio.loudness[before : peak + 1]
        below = np.flatnonzero(rise[: rise.argmax() + 1] <= rise.min() + 0.15 * np.ptp(rise))
        ended = np.flatnonzero(envelope[peak:after] < 0.15 * envelope[peak])
        events.append((before + below[-1] + 1, peak + ended[0] if len(ended) else after))
    return audio.start_s + np.reshape(events, (-1, 2)) / RATE_HZ


def _peaks(envelope: np.ndarray) -> list[int]:
    """The audible peaks with a dip on both sides, by hysteresis."""
    rising = np.diff(envelope, prepend=-1, append=-1) > 0
    turning = np.flatnonzero(rising[:-1] != rising[1:]).tolist()
    peaks, peak, trough = [], None, 0.0
    for step, level in [*zip(turning, envelope[turning].tolist(), strict=True), (0, 0.0)]:
        if peak is None:
            trough = min(trough, level)
            peak = step if level > AUDIBLE and DIP * level > trough else None
        elif level > envelope[peak]:
            peak = step
        elif level < DIP * envelope[peak]:
            peaks.append(peak)
            peak, trough = None, level
    return peaks
