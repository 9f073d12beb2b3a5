"""Line up two recordings of one event, which may start far apart and run at different speeds.

Onset strength proposes lines, from the camera's time to the recorder's, to within about 20 ms.
Each is then tested and refined on the waveforms by GCC-PHAT (Knapp and Carter, 1976), which weighs all
frequencies alike and so finds the direct path through reverberation and unlike microphones.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import cv2
import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

RATE_HZ = 8000
SPEEDS = (1.0, 25 / 24, 24 / 25, 48 / 44.1, 44.1 / 48)  # right, and the usual wrong rates
LARGEST_DRIFT = 0.003  # on top of one of those: pull-down is 0.001, and a poor clock 0.0002

_ONSET_RATE_HZ = 100
_FRAME = 256
_BAND_EDGES_HZ = (125, 400, 900, 1900, 3800)
_EXCERPT_S, _MOST_EXCERPTS = 12.0, 24
_CANDIDATES = 8  # peaks of each excerpt, and lines through them
_SAMPLED_WINDOWS = 32  # a line is tried on so many before it is tried on all
_COARSE_S = 0.025  # how far from a line a peak of onset strength may lie
_REACH_S = 0.04  # how far from it the waveforms are compared: 14 m of air
_FINE_S = 0.0005  # how far from the fitted line a window of one sound path may lie
_CLEAR_PEAK = 6.0  # standard deviations; the highest of a window's lags reaches 3 or 4 by chance
_FEWEST_WINDOWS = 3  # two points lie on a line by chance


@dataclass(frozen=True)
class Line:
    """What the camera hears at time t, the recorder has at `lead_s` + `speed` × t."""

    lead_s: float
    speed: float

    def lag_s(self, times_s: np.ndarray) -> np.ndarray:
        return self.lead_s + (self.speed - 1) * times_s


@dataclass(frozen=True, eq=False)
class Alignment:
    """A line, and each window of the camera's sound that it places within the recorder's.

    Attributes
    ----------
    times_s, window_s : the windows' middles and their length.
    lags_s : how much later the recorder has each window; NaN where nothing matches.
    strength : the sum of the matches' peaks, in standard deviations.
    """

    line: Line
    times_s: np.ndarray
    window_s: float
    lags_s: np.ndarray
    strength: float

    @property
    def matched(self) -> np.ndarray:
        return ~np.isnan(self.lags_s)


class Aligner:
    """Takes mono samples at `RATE_HZ`, of any float type."""

    def __init__(self, camera: np.ndarray, recorder: np.ndarray) -> None:
        self._camera, self._recorder = camera, recorder
        self._camera_onsets, recorder_onsets = _onset_strength(camera), _onset_strength(recorder)
        self._recorder_frames = recorder_onsets.shape[1]
        self._size = fft.next_fast_len(self._recorder_frames + round(_EXCERPT_S * _ONSET_RATE_HZ), real=True)
        self._recorder_spectra = fft.rfft(recorder_onsets, self._size)
        self._window_s = float(np.clip(min(len(camera), len(recorder)) / RATE_HZ / 8, 0.25, 2.0))

    def alignments(self) -> list[Alignment]:
        """Those that the waveforms bear out, the strongest first."""
        count = int(len(self._camera) / RATE_HZ / self._window_s)
        times_s = (np.arange(count) + 0.5) * self._window_s
        return next(filter(None, (self._search(times_s, speed) for speed in SPEEDS)), [])

    def of_the_rest(self, first: Alignment) -> Alignment | None:
        """Another line for windows that `first` does not match, as after a cut in either recording."""
        times_s = first.times_s[~first.matched]
        return next(iter(self._search(times_s, first.line.speed)), None)

    def _search(self, times_s: np.ndarray, speed: float) -> list[Alignment]:
        if len(times_s) < _FEWEST_WINDOWS:
            return []
        lines = islice(_lines(*self._onset_peaks(times_s, speed), speed, _COARSE_S), _CANDIDATES)
        likely = filter(None, (self._refined(line, times_s, _SAMPLED_WINDOWS) for line in lines))
        tested = (self._refined(alignment.line, times_s, len(times_s)) for alignment in likely)
        return sorted(filter(None, tested), key=lambda alignment: -alignment.strength)

    def _onset_peaks(self, times_s: np.ndarray, speed: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The times, lags and heights of the best matches of excerpts spread over the windows."""
        frame_times_s = np.arange(self._camera_onsets.shape[1]) / _ONSET_RATE_HZ
        in_use = np.isin(frame_times_s // self._window_s, times_s // self._window_s)
        onsets, peaks = self._camera_onsets * in_use, []
        excerpt_s = _EXCERPT_S / speed
        starts_s = np.unique(times_s // excerpt_s) * excerpt_s
        for part in np.array_split(starts_s, min(len(starts_s), _MOST_EXCERPTS)):
            start_s = part[len(part) // 2]
            own_s = np.arange(
                start_s, min(start_s + excerpt_s, frame_times_s[-1]), 1 / speed / _ONSET_RATE_HZ
            )
            excerpt = np.array([np.interp(own_s, frame_times_s, band) for band in onsets], np.float32)
            if not excerpt.any():
                continue
            product = (self._recorder_spectra * fft.rfft(excerpt, self._size).conj()).sum(axis=0)
            match = fft.irfft(product, self._size) / np.linalg.norm(excerpt)
            for _ in range(_CANDIDATES):
                at = int(match.argmax())
                recorder_s = (at - self._size * (at >= self._recorder_frames)) / _ONSET_RATE_HZ
                half_s = (own_s[-1] - start_s) / 2
                peaks.append((start_s + half_s, recorder_s - start_s + (speed - 1) * half_s, match[at]))
                match[np.arange(at - 5, at + 6) % self._size] = 0
        middles_s, lags_s, heights = np.reshape(peaks, (-1, 3)).T
        return middles_s, lags_s, heights

    def _refined(self, line: Line, times_s: np.ndarray, most: int) -> Alignment | None:
        recorder_s = times_s + line.lag_s(times_s)
        times_s = times_s[(recorder_s > 0) & (recorder_s < len(self._recorder) / RATE_HZ)]
        times_s = times_s[:: 1 + len(times_s) // (most + 1)]
        for _ in range(2):  # a wrong speed smears each window's peak, so look again at the fitted one
            lags_s, heights = np.reshape([self._phase_peak(line, time_s) for time_s in times_s], (-1, 2)).T
            clear = heights > _CLEAR_PEAK
            guess = line
            line = next(_lines(times_s[clear], lags_s[clear], heights[clear], line.speed, _FINE_S), line)
            if abs(line.speed - guess.speed) * self._window_s * RATE_HZ < 0.25:
                break
        if np.sum(clear & (np.abs(lags_s - line.lag_s(times_s)) <= _FINE_S)) < _FEWEST_WINDOWS:
            return None
        return Alignment(line, times_s, self._window_s, np.where(clear, lags_s, np.nan), heights[clear].sum())

    def _phase_peak(self, line: Line, time_s: float) -> tuple[float, float]:
        """A window's best lag near the line, and its height in standard deviations of the other lags."""
        count, reach = round(self._window_s * RATE_HZ), round(_REACH_S * RATE_HZ)
        first = max(round(time_s * RATE_HZ - count / 2), 0)
        camera = self._camera[first : first + count].astype(np.float32)
        start = line.lead_s * RATE_HZ + line.speed * first
        low = max(int(start), 0)
        piece = self._recorder[None, low : low + int(line.speed * len(camera)) + 2].astype(np.float32)
        warp, flags = np.array([[line.speed, 0, start - low], [0, 1, 0]]), cv2.WARP_INVERSE_MAP
        (recorder,) = cv2.warpAffine(piece, warp, (len(camera), 1), flags=cv2.INTER_LINEAR | flags)
        # Without a taper, the two windows' common edges would match at no lag.
        size = fft.next_fast_len(count + reach, real=True)
        spectra = fft.rfft(np.stack([recorder, camera]) * _taper(len(camera)), size)
        cross = spectra[0] * spectra[1].conj()
        match = np.abs(fft.irfft(cross / (np.abs(cross) + 1e-20), size))  # either polarity
        near = np.concatenate([match[-reach:], match[: reach + 1]])
        at = int(near.argmax())
        height = near[at] / (np.sqrt(np.mean(near**2) - near[at] ** 2 / len(near)) + 1e-20)
        return float(line.lag_s(np.array(time_s))) + (at - reach) / RATE_HZ * line.speed, float(height)


@lru_cache(maxsize=4)
def _taper(count: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi, count, dtype=np.float32))


def _onset_strength(samples: np.ndarray) -> np.ndarray:
    """(bands, frames): each band's rises in log energy, with a mean of 0 and a deviation of 1."""
    hop, edges = RATE_HZ // _ONSET_RATE_HZ, np.array(_BAND_EDGES_HZ) * _FRAME // RATE_HZ
    padded, energies = np.pad(samples, _FRAME // 2), []
    for first in range(0, len(samples), 512 * hop):
        block = padded[first : first + 511 * hop + _FRAME].astype(np.float32)
        frames = np.lib.stride_tricks.sliding_window_view(block, _FRAME)[::hop]
        spectra = fft.rfft(frames * _taper(_FRAME) ** 2)[:, : edges[-1]]
        energies.append(np.add.reduceat(spectra.real**2 + spectra.imag**2, edges[:-1], axis=1))
    energy = np.concatenate(energies).T
    level = np.log(
        energy + 0.01 * energy.mean(axis=1, keepdims=True) + 1e-20
    )  # pauses are noise, unlike in each
    rises = np.zeros_like(level)
    rises[:, 2:] = np.maximum(level[:, 2:] - level[:, :-2], 0)
    # Normalized locally, or a lively passage would match any excerpt better than a calm one matches its own.
    rises -= uniform_filter1d(rises, _ONSET_RATE_HZ)
    return rises / np.sqrt(np.abs(uniform_filter1d(rises**2, 4 * _ONSET_RATE_HZ)) + 1e-3)


def _lines(
    times_s: np.ndarray, lags_s: np.ndarray, weights: np.ndarray, speed: float, tolerance_s: float
) -> Iterator[Line]:
    """The line of about that speed with the most weight near it; then the same of the rest."""
    lags_s = lags_s - (speed - 1) * times_s
    while np.any(weights > 0):
        pivots = np.argsort(-weights)[:64]
        one, other = (pivots[side] for side in np.triu_indices(len(pivots)))
        apart_s = times_s[other] - times_s[one]
        slopes = np.divide(lags_s[other] - lags_s[one], apart_s, np.zeros(len(one)), where=apart_s != 0)
        slopes = slopes.clip(-LARGEST_DRIFT, LARGEST_DRIFT)[:, None]
        misses_s = np.abs(lags_s - lags_s[one, None] - slopes * (times_s - times_s[one, None]))
        near = misses_s[(np.maximum(1 - (misses_s / tolerance_s) ** 2, 0) @ weights).argmax()] <= tolerance_s
        slope, lead_s = 0.0, np.average(lags_s[near], weights=weights[near])
        if np.ptp(times_s[near]):
            slope, lead_s = np.polyfit(times_s[near], lags_s[near], 1, w=np.sqrt(weights[near]))
        yield Line(float(lead_s), speed + float(slope))
        times_s, lags_s, weights = times_s[~near], lags_s[~near], weights[~near]
