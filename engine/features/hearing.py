"""The few things about a sound that the picture can echo."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.features.evening import even_out, smooth, standardised
from engine.features.notes import SUM_COUNT, NoteSums, note_series
from engine.media import Clip
from engine.progress import Progress, Update

SAMPLE_RATE_HZ = 16_000
RATE_HZ = 200
WINDOW_SAMPLES, HOP_SAMPLES, FFT_SAMPLES = 400, SAMPLE_RATE_HZ // RATE_HZ, 512
BAND_COUNT = 24
VOWEL_BANDS = slice(4, 18)  # 0.5 to 3.6 kHz: what an open mouth lets out
HISS_BANDS = slice(21, None)  # above 5.5 kHz: made with the mouth nearly shut
LOW_BANDS = slice(6)  # below 0.7 kHz
LEAST_LOW_SHARE = 0.12  # of a voice's energy lies there; a bird or a yapping dog has far less
MOST_SKEW = 0.8  # of a voice's steps in loudness
TIMBRE_RATE_HZ, TIMBRE_TERMS = 20, 12
PASSAGE_S = 12.0  # levels are relative to about this much of the sound around them

FLUX, SWELL, ONSET, GLIDE = range(4)


@dataclass(frozen=True, eq=False)
class Hearing:
    """A clip's sound, 200 times a second from `start_s`.

    Attributes
    ----------
    series : (N, 4) evened out: how much is going on (FLUX), the rise of what an open mouth lets out
        (SWELL), the start of a note or a blow (ONSET), and the rise of pitch and brightness (GLIDE).
    loudness : (N,) amplitude above the noise floor, from 0 to 1.
    timbre : (N / 10, 12) mel cepstra, 20 times a second.
    low_share : (N / 10,) the share of the energy that lies in `LOW_BANDS`.
    """

    start_s: float
    series: np.ndarray
    loudness: np.ndarray
    timbre: np.ndarray
    low_share: np.ndarray

    @property
    def times_s(self) -> np.ndarray:
        return self.start_s + np.arange(len(self.series)) / RATE_HZ

    def at(self, times_s: np.ndarray) -> np.ndarray:
        """(…, 4) the series at any times; zero outside the clip."""
        position = (times_s - self.start_s) * RATE_HZ
        before = np.clip(position.astype(int), 0, len(self.series) - 2)
        share = (position - before).astype(np.float32)[..., None]
        between = self.series[before] * (1 - share) + self.series[before + 1] * share
        return between * ((share >= 0) & (share <= 1))

    def loudness_at(self, times_s: np.ndarray) -> np.ndarray:
        position = np.rint((times_s - self.start_s) * RATE_HZ).astype(int)
        return self.loudness[np.clip(position, 0, len(self.loudness) - 1)]

    def timbre_between(self, start_s: float, end_s: float) -> slice:
        first, last = (max(0, round((time_s - self.start_s) * TIMBRE_RATE_HZ)) for time_s in (start_s, end_s))
        return slice(first, last)

    def voice_odds(self, start_s: float, end_s: float) -> float:
        """How much likelier than usual a voice is.

        Speech changes timbre with every syllable, is low, and, unlike a blow, fades as fast as it swells.
        """
        span, hops = self.timbre_between(start_s, end_s), RATE_HZ // TIMBRE_RATE_HZ
        formants = self.timbre[span, 2:8]
        loudness = self.loudness[span.start * hops :][: len(formants) * hops]
        loud = loudness[::hops] > 0.1
        if not loud.any():
            return 1.0
        syllabic = smooth(formants - smooth(formants, 0.3 * TIMBRE_RATE_HZ), 0.04 * TIMBRE_RATE_HZ)
        changing = (np.linalg.norm(syllabic[loud], axis=1).mean() - 0.62) / 0.08
        too_high = max(0, -np.log(self.low_share[span][loud].mean() / LEAST_LOW_SHARE))
        too_sudden = max(0, np.mean(standardised(np.diff(loudness[::4])) ** 3) - MOST_SKEW)
        return float(np.exp(max(min(changing, 2) - 2 * too_high - 5 * too_sudden, -2)))


def listen(clip: Clip, frame_rate_hz: float, progress: Progress) -> Hearing:
    """The clip's sound, smoothed to what frames at `frame_rate_hz` can show."""
    # One array, as the memory of an hour's small blocks would never be given back.
    measures, heard = np.empty((round(clip.duration_s * RATE_HZ) + 2, BAND_COUNT + SUM_COUNT), np.float32), 0
    for block in _measures(clip):
        measures[heard : heard + len(block)] = block
        heard += len(block)
        progress(Update(min(1.0, heard / RATE_HZ / clip.duration_s), "Listening"))
    measures, energies = measures[:heard], measures[:heard, :BAND_COUNT]
    edges = np.linspace(0, heard, max(1, round(heard / RATE_HZ / PASSAGE_S)) + 1).astype(int)
    parts = []
    for first, last in pairwise(edges):
        margin = min(first, 2 * RATE_HZ)
        around = _describe(measures[first - margin : last + 2 * RATE_HZ], RATE_HZ / frame_rate_hz)
        parts.append(around[margin : margin + last - first])
    amplitude = np.sqrt(smooth(energies.sum(axis=1), 0.02 * RATE_HZ))
    floor, top = np.percentile(amplitude, [5, 99])
    loudness = ((amplitude - floor) / (top - floor + 1e-9)).clip(0, 1)
    return Hearing(clip.start_s, np.concatenate(parts), loudness, *_timbre(energies))


def _measures(clip: Clip) -> Iterator[np.ndarray]:
    """Mel energies and note sums, a block at a time, of windows centred on every 200th of a second."""
    hertz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE_HZ)
    corners_hz = np.geomspace(700 + 80, 700 + 7600, BAND_COUNT + 2) - 700
    triangles = np.array(
        [np.interp(hertz, corners, [0, 1, 0]) for corners in sliding_window_view(corners_hz, 3)]
    )
    bands, taper = triangles.T.astype(np.float32), np.hanning(WINDOW_SAMPLES).astype(np.float32)
    note_sums = NoteSums(hertz)
    waiting = silence = np.zeros(WINDOW_SAMPLES // 2, np.float32)
    for block in chain(clip.sound_blocks(SAMPLE_RATE_HZ), [silence]):
        waiting = np.concatenate([waiting, block])
        if len(waiting) >= WINDOW_SAMPLES:
            spectra = np.fft.rfft(
                sliding_window_view(waiting, WINDOW_SAMPLES)[::HOP_SAMPLES] * taper, FFT_SAMPLES
            )
            power = spectra.real**2 + spectra.imag**2
            yield np.hstack([power @ bands, note_sums(power)])
            waiting = waiting[len(spectra) * HOP_SAMPLES :]


def _describe(measures: np.ndarray, frame_hops: float) -> np.ndarray:
    def blurred(series: np.ndarray, sigma: float) -> np.ndarray:
        return cv2.GaussianBlur(series, (1, 0), sigmaX=1, sigmaY=sigma)

    energies = measures[:, :BAND_COUNT] / (measures[:, :BAND_COUNT].mean() + 1e-20)
    usual = energies.mean(axis=0)
    level = np.log(energies + 0.1 * usual + 1e-3)  # the floor keeps faint noise from looking like events
    slope = np.gradient(blurred(level, 2), axis=0)
    amplitude = np.sqrt((energies / (usual + 1e-3)).mean(axis=1))
    open_mouth = level[:, VOWEL_BANDS].mean(axis=1) - 0.25 * level[:, HISS_BANDS].mean(axis=1)
    risen, reshaped, octaves = note_series(measures[:, BAND_COUNT:])
    raw = [np.abs(slope).mean(axis=1), amplitude, reshaped]
    raw += [np.gradient(open_mouth), risen, np.gradient(smooth(octaves, 4))]
    evened = even_out(blurred(np.stack(raw, axis=1), 0.45 * frame_hops), RATE_HZ)
    return standardised(np.column_stack([evened[:, :3].sum(axis=1), evened[:, 3:]]))


def _timbre(energies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cepstra and the low share."""
    hops = RATE_HZ // TIMBRE_RATE_HZ
    coarse = energies[: len(energies) // hops * hops].reshape(-1, hops, BAND_COUNT).mean(axis=1)
    cosines = np.cos(np.pi / BAND_COUNT * np.outer(np.arange(BAND_COUNT) + 0.5, np.arange(TIMBRE_TERMS)))
    coarse = coarse / (coarse.mean() + 1e-20) + 1e-5
    return np.log(coarse) @ cosines * (2 / BAND_COUNT), coarse[:, LOW_BANDS].sum(axis=1) / coarse.sum(axis=1)
