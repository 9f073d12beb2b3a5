"""When things sound, and what they sound like. Each wave is a function of the time since its onset."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

SOUND_RATE_HZ = 48_000
Spans: TypeAlias = tuple[tuple[float, float], ...]
Wave: TypeAlias = Callable[[np.ndarray, float, float, np.random.Generator], np.ndarray]
"""Samples from: times since the onset, the event's length in seconds, the pitch (about 1), a generator."""

_VOWEL_FORMANTS_HZ = (
    (730, 1090, 2440),
    (530, 1840, 2480),
    (570, 840, 2410),
    (660, 1720, 2410),
    (400, 2000, 2550),
)
_PENTATONIC_SEMITONES = (0, 2, 4, 7, 9, 12, 14)


@dataclass(frozen=True)
class Timbre:
    """A kind of sound: its wave, the range of gaps between onsets, and how long an event lasts at most."""

    wave: Wave
    gaps_s: tuple[float, float]
    longest_s: float
    rings: bool = True


@dataclass(frozen=True, eq=False)
class Performance:
    """One player's events on the picture's clock."""

    timbre: Timbre
    onsets_s: np.ndarray
    lengths_s: np.ndarray
    strengths: np.ndarray
    spans_s: Spans
    pitch: float
    seed: int

    @classmethod
    def improvised(
        cls, timbre: Timbre, spans_s: Spans, random: np.random.Generator, *, pitch: float, rhythm: bool
    ) -> Performance:
        """Events that fill the spans, at uneven gaps or in a strict rhythm."""
        shortest_s, longest_s = timbre.gaps_s
        onsets, lengths, filled = [], [], []
        for start_s, end_s in spans_s:
            count = int((end_s - start_s) / shortest_s) + 1
            gaps = (
                np.full(count, np.mean(timbre.gaps_s))
                if rhythm
                else random.uniform(shortest_s, longest_s, count)
            )
            times = start_s + np.cumsum(gaps) - gaps
            keep = times < max(end_s - 0.15, start_s + 1e-6)
            held = (
                np.full(count, timbre.longest_s)
                if timbre.rings
                else np.minimum(0.92 * gaps, timbre.longest_s)
            )
            onsets += times[keep].tolist()
            lengths += held[keep].tolist()
            filled.append((start_s, min(end_s, onsets[-1] + lengths[-1])))
        strengths = np.full(len(onsets), 0.8) if rhythm else random.uniform(0.45, 1, len(onsets))
        seed = int(random.integers(2**31))
        return cls(timbre, np.array(onsets), np.array(lengths), strengths, tuple(filled), pitch, seed)

    def around(self, time_s: float) -> tuple[int, float, float]:
        """The last event begun (−1 if none), the time since its onset and the time until the next."""
        index = int(np.searchsorted(self.onsets_s, time_s, "right")) - 1
        since_s = time_s - self.onsets_s[index] if index >= 0 else 1e3
        until_s = self.onsets_s[index + 1] - time_s if index + 1 < len(self.onsets_s) else 1e3
        return index, since_s, until_s

    def opening(self, time_s: float) -> float:
        """How far open a mouth is, from 0 to 1: it follows the loudness of the syllable."""
        index, since_s, _ = self.around(time_s)
        return 0.0 if index < 0 else float(self.strengths[index] * _swell(since_s / self.lengths_s[index]))

    def add_to(self, block: np.ndarray, start_s: float, heard_s: np.ndarray, stretch: float) -> None:
        """Mix into samples from `start_s` on, with onsets heard at `heard_s` and slowed by `stretch`."""
        first = np.ceil((heard_s - start_s) * SOUND_RATE_HZ).astype(int)
        counts = (self.lengths_s * stretch * SOUND_RATE_HZ).astype(int)
        for index in np.flatnonzero((first < len(block)) & (first + counts > 0)):
            samples = first[index] + np.arange(counts[index])
            since_s = ((start_s + samples / SOUND_RATE_HZ - heard_s[index]) / stretch).astype(np.float32)
            random = np.random.default_rng([self.seed, int(index)])
            wave = self.timbre.wave(since_s.clip(0), float(self.lengths_s[index]), self.pitch, random)
            inside = (samples >= 0) & (samples < len(block))
            block[samples[inside]] += self.strengths[index] * wave[inside]


def _swell(share: np.ndarray | float) -> np.ndarray:
    return np.sin(np.pi * np.clip(share, 0, 1)).clip(0) ** 1.2


def _partials(phase: np.ndarray, ratios: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return (gains * np.sin(ratios[:, None].astype(np.float32) * phase)).sum(0)


def _ringing(since_s: np.ndarray, hertz: float, ratios: np.ndarray, decay_s: float) -> np.ndarray:
    """Partials that die away, the higher the sooner."""
    column = ratios[:, None].astype(np.float32)
    return _partials(
        2 * np.pi * hertz * since_s, ratios, np.exp(-since_s * np.sqrt(column) / decay_s) / column
    )


def _click(since_s: np.ndarray, decay_s: float, random: np.random.Generator) -> np.ndarray:
    return random.standard_normal(len(since_s), np.float32) * np.exp(-since_s / decay_s)


def _syllable(since_s: np.ndarray, length_s: float, pitch: float, random: np.random.Generator) -> np.ndarray:
    hertz, glide = 150 * pitch * random.uniform(0.88, 1.15), random.uniform(-0.2, 0.12) / length_s
    harmonics = np.arange(1, 3600 // hertz)
    formants = np.array(_VOWEL_FORMANTS_HZ[random.integers(len(_VOWEL_FORMANTS_HZ))]) * pitch**0.3
    resonance = (1 / (1 + ((harmonics[:, None] * hertz - formants) / (90, 120, 170)) ** 2)).sum(1)
    gains = (resonance + 0.15) / harmonics**0.8
    phase = 2 * np.pi * hertz * since_s * (1 + glide * since_s / 2)
    voice = _partials(phase, harmonics, (gains / np.linalg.norm(gains)).astype(np.float32)[:, None])
    breath = _click(since_s, 0.025, random) * random.uniform(0, 0.35)
    return 0.16 * _swell(since_s / length_s) * (voice + breath)


def _bounce(since_s: np.ndarray, length_s: float, pitch: float, random: np.random.Generator) -> np.ndarray:
    body = _ringing(since_s, 190 * pitch**2, np.array([1, 2.1, 3.4, 5.2, 7.7]), 0.06)
    return 0.3 * body + 0.1 * _click(since_s, 0.006, random)


def _beat(since_s: np.ndarray, length_s: float, pitch: float, random: np.random.Generator) -> np.ndarray:
    skin = _ringing(since_s, 105 * pitch, np.array([1, 1.59, 2.14, 2.65]), 0.08)
    return 0.2 * skin + 0.09 * _click(since_s, 0.03, random)


def _pluck(since_s: np.ndarray, length_s: float, pitch: float, random: np.random.Generator) -> np.ndarray:
    hertz = 392 * 2 ** (_PENTATONIC_SEMITONES[random.integers(len(_PENTATONIC_SEMITONES))] / 12)
    return 0.2 * _ringing(since_s, hertz, np.arange(1.0, 8), 0.16) * (1 - (since_s / length_s) ** 4)


VOICE = Timbre(_syllable, (0.15, 0.4), 0.3, rings=False)
BOUNCE = Timbre(_bounce, (0.32, 0.75), 0.35)
DRUM = Timbre(_beat, (0.24, 0.65), 0.45)
GUITAR = Timbre(_pluck, (0.26, 0.7), 0.6)
