"""How loud the sound is over time."""

from __future__ import annotations

import numpy as np

from engine.media import Clip
from engine.results import Loudness

SOUND_RATE_HZ = 16_000
LEVEL_RATE_HZ = 25


def frame_energy(clip: Clip, rate_hz: float, count: int) -> np.ndarray:
    """(count,) the sound's mean square from each of `clip.start_s + k / rate_hz` to the next."""
    energy, done = np.zeros(count + 1), 0
    for block in clip.sound_blocks(SOUND_RATE_HZ):
        frames = ((done + np.arange(len(block))) * (rate_hz / SOUND_RATE_HZ)).astype(int)
        np.add.at(energy, np.minimum(frames, count), np.square(block, dtype=float))
        done += len(block)
    return energy[:count] * (rate_hz / SOUND_RATE_HZ)


def loudness(clip: Clip) -> Loudness:
    """The sound's RMS level, with 1 for its loudest moment."""
    count = max(1, int(clip.duration_s * LEVEL_RATE_HZ))
    level = np.sqrt(frame_energy(clip, LEVEL_RATE_HZ, count))
    times_s = clip.start_s + (np.arange(count) + 0.5) / LEVEL_RATE_HZ
    return Loudness(times_s, (level / (level.max() or 1)).astype(np.float32))
