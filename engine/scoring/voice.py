"""How much a sound is like a voice. It says which kind of source to expect, and never finds one."""

from __future__ import annotations

import numpy as np

from engine.audio.features import TIMBRE_RATE_HZ, AudioFeatures
from engine.scoring.calibration import calibration
from engine.series import high_passed, smooth, standardized

PHRASE_S = 3.0


def voice_features(audio: AudioFeatures, start_s: float, end_s: float) -> np.ndarray:
    """Speech changes formants with each syllable, is low, and unlike a blow fades as fast as it swells."""
    times_s = np.linspace(start_s, end_s, max(3, round((end_s - start_s) * TIMBRE_RATE_HZ)))
    timbre, loudness = audio.timbre_at(times_s), audio.loudness_at(times_s)
    syllabic = smooth(high_passed(timbre, TIMBRE_RATE_HZ, 0.3), 0.04 * TIMBRE_RATE_HZ)
    formants, tilt = np.linalg.norm(syllabic[:, 2:8], axis=1), np.abs(syllabic[:, 1])
    each = [np.log(formants + 0.1), np.log(tilt + 0.1), timbre[:, 1], timbre[:, 2]]
    means = np.average(each, axis=1, weights=np.minimum(loudness, 0.2) + 1e-6)
    return np.append(means, np.arcsinh(np.mean(standardized(np.diff(loudness)) ** 3)))


def voice_probability(audio: AudioFeatures, start_s: float, end_s: float) -> float:
    log_odds = np.append(voice_features(audio, start_s, end_s), 1) @ calibration().voice_weights
    return float(1 / (1 + np.exp(-np.clip(log_odds, -3, 3))))


def voice_over_time(audio: AudioFeatures, times_s: np.ndarray) -> np.ndarray:
    """(T,) the probability of a voice around each of some ascending times."""
    middles_s = np.linspace(times_s[0], times_s[-1], 2 + int(2 * np.ptp(times_s) / PHRASE_S))
    starts_s = np.clip(middles_s - PHRASE_S / 2, audio.start_s, max(audio.start_s, audio.end_s - PHRASE_S))
    return np.interp(
        times_s, middles_s, [voice_probability(audio, start_s, start_s + PHRASE_S) for start_s in starts_s]
    )
