"""The audio stage: the few things about a sound that the picture can follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.audio.notes import SUM_COUNT, NoteSums, note_series
from engine.media import Clip
from engine.progress import Progress, Update
from engine.series import even_slices, high_passed, locally_normalized, smooth, standardized

SAMPLE_RATE_HZ = 16_000
RATE_HZ = 200
WINDOW_SAMPLES, HOP_SAMPLES, FFT_SAMPLES = 400, SAMPLE_RATE_HZ // RATE_HZ, 512
BAND_COUNT = 24
VOWEL_BANDS = slice(4, 18)  # 0.5 to 3.6 kHz: what an open mouth lets out
HISS_BANDS = slice(21, None)  # above 5.5 kHz: made with the mouth nearly shut
TIMBRE_RATE_HZ, TIMBRE_TERMS = 20, 12
PASSAGE_S = 12.0  # levels are relative to about this much of the sound around them

FLUX, SWELL, ONSET, GLIDE, ONSET_SLOPE, BUSYNESS, LEVEL_SLOPE = range(7)
GENERAL, SPEECH = slice(FLUX, BUSYNESS + 1), slice(7, 16)  # what points, and what mouths, are tested against


@dataclass(frozen=True, eq=False)
class AudioFeatures:
    """A clip's sound, 200 times a second from `start_s`.

    Attributes
    ----------
    series : (N, 16) locally normalized: how much is going on (FLUX), the rise of what an open mouth lets out
        (SWELL), the start of a note or a blow (ONSET) and its slope, the rise of pitch and brightness
        (GLIDE), the flux over whole seconds (BUSYNESS), the rise of the level (LEVEL_SLOPE), and the rise of
        each of eight bands with their flux (SPEECH).
    loudness : (N,) amplitude above the noise floor, from 0 to 1.
    noise_floor : on that scale.
    timbre : (N / 10, 12) mel cepstra, 20 times a second.
    """

    start_s: float
    series: np.ndarray
    loudness: np.ndarray
    noise_floor: float
    timbre: np.ndarray

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.loudness) / RATE_HZ

    def until(self, end_s: float) -> AudioFeatures:
        count = round((end_s - self.start_s) * RATE_HZ)
        return replace(self, series=self.series[:count], loudness=self.loudness[:count])

    def steps(self, times_s: np.ndarray) -> np.ndarray:
        """The nearest step to each time, which may lie outside the sound."""
        return np.rint((times_s - self.start_s) * RATE_HZ).astype(int)

    def loudness_at(self, times_s: np.ndarray) -> np.ndarray:
        return lagged(self.loudness, self.steps(times_s), range(1))[:, 0]

    def timbre_at(self, times_s: np.ndarray) -> np.ndarray:
        return self.timbre[(self.steps(times_s) * TIMBRE_RATE_HZ // RATE_HZ).clip(0, len(self.timbre) - 1)]


def lagged(series: np.ndarray, steps: np.ndarray, lags: range) -> np.ndarray:
    """(T, L) one series at each of T steps plus each lag; zero outside the sound."""
    first, last = steps.min() + lags[0], steps.max() + lags[-1] + 1
    padded = np.zeros(last - first, np.float32)
    inside = series[max(first, 0) : max(last, 0)]
    padded[max(-first, 0) :][: len(inside)] = inside
    return sliding_window_view(padded, lags[-1] - lags[0] + 1)[steps - steps.min(), :: lags.step]


def extract_audio(clip: Clip, frame_rate_hz: float, progress: Progress) -> AudioFeatures:
    """The clip's sound, smoothed to what frames at `frame_rate_hz` can show."""
    # One array, as the memory of an hour's small blocks would never be given back.
    measures, count = np.empty((round(clip.duration_s * RATE_HZ) + 2, BAND_COUNT + SUM_COUNT), np.float32), 0
    for block in measure_spectra(clip.sound_blocks(SAMPLE_RATE_HZ)):
        measures[count : count + len(block)] = block
        count += len(block)
        progress(Update(min(1.0, count / RATE_HZ / clip.duration_s), "Reading the sound"))
    return describe_spectra(measures[:count], clip.start_s, frame_rate_hz)


def measure_spectra(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Mel energies and note sums, a block at a time, of windows centred on every 200th of a second."""
    # librosa's filter bank would add a second of importing to every command.
    hertz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE_HZ)
    corners_hz = sliding_window_view(np.geomspace(700 + 80, 700 + 7600, BAND_COUNT + 2) - 700, 3)
    bands = np.array([np.interp(hertz, corners, [0, 1, 0]) for corners in corners_hz], np.float32).T
    taper, note_sums = np.hanning(WINDOW_SAMPLES).astype(np.float32), NoteSums(hertz)
    waiting = silence = np.zeros(WINDOW_SAMPLES // 2, np.float32)
    for block in chain(blocks, [silence]):
        waiting = np.concatenate([waiting, block])
        if len(waiting) >= WINDOW_SAMPLES:
            windows = sliding_window_view(waiting, WINDOW_SAMPLES)[::HOP_SAMPLES]
            spectra = np.fft.rfft(windows * taper, FFT_SAMPLES)
            power = spectra.real**2 + spectra.imag**2
            yield np.hstack([power @ bands, note_sums(power)])
            waiting = waiting[len(spectra) * HOP_SAMPLES :]


def describe_spectra(measures: np.ndarray, start_s: float, frame_rate_hz: float) -> AudioFeatures:
    series = np.empty((len(measures), SPEECH.stop), np.float16)
    for part in even_slices(len(measures), PASSAGE_S * RATE_HZ):
        margin = min(part.start, 2 * RATE_HZ)
        own = slice(margin, margin + part.stop - part.start)
        around = _passage(measures[part.start - margin : part.stop + 2 * RATE_HZ], RATE_HZ / frame_rate_hz)
        series[part] = around[own]
    energies = measures[:, :BAND_COUNT]
    amplitude = np.sqrt(smooth(energies.sum(axis=1), 0.01 * RATE_HZ))
    floor, top = np.percentile(amplitude, [5, 99])
    loudness = ((amplitude - floor) / (top - floor + 1e-9)).clip(0, 1).astype(np.float32)
    return AudioFeatures(start_s, series, loudness, float(floor / (top - floor + 1e-9)), _cepstra(energies))


def _passage(measures: np.ndarray, frame_steps: float) -> np.ndarray:
    def levels(energies: np.ndarray) -> np.ndarray:
        return np.log(energies + 0.1 * energies.mean(axis=0) + 1e-3)  # faint noise must not look like events

    def slope(series: np.ndarray, sigma: float = 2) -> np.ndarray:
        return np.gradient(smooth(series, sigma), axis=0)

    energies = measures[:, :BAND_COUNT] / (measures[:, :BAND_COUNT].mean() + 1e-20)
    level = levels(energies)
    flux, amplitude = (
        np.abs(slope(level)).mean(axis=1),
        np.sqrt((energies / (energies.mean(axis=0) + 1e-3)).mean(axis=1)),
    )
    open_mouth = level[:, VOWEL_BANDS].mean(axis=1) - 0.25 * level[:, HISS_BANDS].mean(axis=1)
    risen, reshaped, octaves = note_series(measures[:, BAND_COUNT:])
    raw = [flux, amplitude, reshaped, np.gradient(open_mouth), risen, slope(octaves, 4)]
    raw.append(np.gradient(np.sqrt(energies.sum(axis=1))))
    normal = locally_normalized(smooth(np.stack(raw, axis=1), 0.45 * frame_steps), RATE_HZ)
    busyness = high_passed(smooth(flux, 0.06 * RATE_HZ), RATE_HZ, 1.5)
    general = [
        normal[:, :3].sum(axis=1),
        *normal[:, 3:6].T,
        slope(normal[:, 4], frame_steps / 2),
        busyness,
        normal[:, 6],
    ]

    bands = slope(levels(smooth(energies.reshape(len(energies), 8, -1).mean(axis=2), 2)))
    speech = locally_normalized(bands, RATE_HZ, jointly=True)
    band_flux = locally_normalized(smooth(np.abs(bands).mean(axis=1), 3), RATE_HZ)
    return np.column_stack([standardized(np.stack(general, axis=1)), speech, band_flux])


def _cepstra(energies: np.ndarray) -> np.ndarray:
    steps = RATE_HZ // TIMBRE_RATE_HZ
    coarse = np.add.reduceat(energies, np.arange(0, len(energies), steps))
    cosines = np.cos(np.pi / BAND_COUNT * np.outer(np.arange(BAND_COUNT) + 0.5, np.arange(TIMBRE_TERMS)))
    return (np.log(coarse / (coarse.mean() + 1e-20) + 1e-5) @ cosines * (2 / BAND_COUNT)).astype(np.float32)
