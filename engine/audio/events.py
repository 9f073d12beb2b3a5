"""Single sounds, such as a bark or a blow, and the passages in which anything is heard."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from engine.audio.features import RATE_HZ, AudioFeatures
from engine.results.spans import close_gaps
from engine.series import smooth

AUDIBLE = 0.08  # of the loudest
LONGEST_BREATH_S = 0.7  # a shorter gap is within a phrase
DIP = 0.62  # of a peak: the level must fall this far between two events
ENVELOPE_S = 0.02  # evens out the roughness of a growl
SMEAR_S = 0.015  # the analysis window hears a sound this long before its middle reaches it


def is_audible(loudness: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T,) whether anything is heard, with the gaps inside a phrase closed."""
    return close_gaps(loudness > AUDIBLE, LONGEST_BREATH_S * rate_hz)


def find_events(audio: AudioFeatures) -> np.ndarray:
    """(N, 2) the onset and the offset of each event, on the sound's clock."""
    envelope, events = smooth(audio.loudness, ENVELOPE_S * RATE_HZ), []
    peaks = _peaks(envelope + audio.noise_floor, AUDIBLE + 2 * audio.noise_floor)
    troughs = [a + int(envelope[a : b + 1].argmin()) for a, b in pairwise([0, *peaks, len(envelope)])]
    for peak, before, after in zip(peaks, troughs, troughs[1:], strict=False):
        above = envelope[peak : after + 1] - envelope[after]
        ended = int(np.argmax(above <= 0.15 * above[0]))
        events.append(
            (before + _onset(audio.loudness[before : peak + 1]), peak + max(ended, SMEAR_S * RATE_HZ + 1))
        )
    return audio.start_s + np.reshape(events, (-1, 2)) / RATE_HZ


def _onset(rise: np.ndarray) -> float:
    """The step at which a rise starts: its slope at a third of its height, traced back to its foot."""
    above = rise[: rise.argmax() + 1] - rise.min()
    last_low = int(np.flatnonzero(above <= above[-1] / 3).max(initial=0))
    slope = np.diff(above[last_low : last_low + 2], append=0).max()
    return max(0.0, last_low - min(above[last_low] / max(slope, 1e-6), 0.1 * RATE_HZ)) + SMEAR_S * RATE_HZ


def _peaks(envelope: np.ndarray, least: float) -> list[int]:
    """The peaks above a level that have a dip on both sides, by hysteresis."""
    rising = np.diff(envelope, prepend=-1, append=-1) > 0
    turning = np.flatnonzero(rising[:-1] != rising[1:]).tolist()
    peaks, peak, trough = [], None, 0.0
    for step, level in [*zip(turning, envelope[turning].tolist(), strict=True), (0, 0.0)]:
        if peak is None:
            trough = min(trough, level)
            peak = step if level > least and DIP * level > trough else None
        elif level > envelope[peak]:
            peak = step
        elif level < DIP * envelope[peak]:
            peaks.append(peak)
            peak, trough = None, level
    return peaks
