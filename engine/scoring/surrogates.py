"""Versions of a sound that cannot match the picture, to measure what chance gives."""

from __future__ import annotations

import numpy as np

from engine.audio.features import RATE_HZ, AudioFeatures

COUNT = 64


def surrogate_steps(audio: AudioFeatures, times_s: np.ndarray) -> np.ndarray:
    """(T, N) steps that play the sound at those times at other speeds, both ways, from other starts.

    A mere shift would keep a rhythm's match, and then no drummer could beat chance.
    """
    number = np.arange(COUNT)
    speeds = np.geomspace(1.08, 1.3, COUNT) ** (-1) ** (number // 2) * (-1) ** number
    length_s = min(max(np.ptp(times_s), 1), audio.end_s - audio.start_s)
    golden_s = number * 0.618 * length_s
    into_s = (np.outer(times_s - times_s[0], speeds) + golden_s) % length_s

    def steps_from(start_s: float) -> np.ndarray:
        start_s = np.clip(start_s, audio.start_s, audio.end_s - length_s)
        return audio.steps(start_s + into_s).clip(0, len(audio.series) - 1)

    steps = steps_from(times_s.min())
    if audio.loudness[steps].any():
        return steps
    # Digital silence shows nothing of chance, yet at far lags these frames meet real sound.
    return steps_from(audio.start_s + audio.loudness.argmax() / RATE_HZ - length_s / 2)
