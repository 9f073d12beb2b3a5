"""Mouths against speech. A few fitted projections of each side should rise and fall together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.audio.features import RATE_HZ, SPEECH, AudioFeatures, lagged
from engine.scoring.calibration import calibration
from engine.scoring.evidence import WINDOW_S, Offsets, in_sync
from engine.scoring.surrogates import surrogate_steps
from engine.series import even_slices, high_passed, locally_normalized, smooth
from engine.vision.chunks import Chunk
from engine.vision.faces import FaceTracklet
from engine.vision.mouths import opening

CONTEXT_S = (-0.14, -0.08, -0.04, 0.0, 0.04, 0.08, 0.14)  # of the sound around each frame
SAMPLES_PER_S = 14.0  # how many independent values a normalized series has
STRENGTH = 0.6  # of the fitted correlations, which most talkers reach
LEAST_NULL_SPREAD = 0.7  # a mouth that hardly moves is not made to look as if it did
BLOCKS_PER_WINDOW = 4
USUAL_TURN_S = 6.0
NOBODY = 0.2  # the share of the time in which no face in view is heard


@dataclass(frozen=True, eq=False)
class Mouths:
    """F people over the T frames of a chunk. All is zero while a face is not in view.

    Attributes
    ----------
    people : (F,) their identities.
    series : (F, T, K) the projections of each mouth, weighted by their correlations.
    speed : (F, T) how fast the lips open and close, in pixels of the crop a second.
    seen : (F, T) bool.
    prior : (F,) the probability that each is a face at all.
    """

    people: np.ndarray
    times_s: np.ndarray
    rate_hz: float
    series: np.ndarray
    speed: np.ndarray
    seen: np.ndarray
    prior: np.ndarray


def normalized_mouth(changes: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T, 96) each kind of change over its own local power."""
    by_kind = changes.astype(np.float32).reshape(*changes.shape[:2], -1)
    return locally_normalized(by_kind, rate_hz, jointly=True).reshape(len(changes), -1)


def speech_context(audio: AudioFeatures, steps: np.ndarray) -> np.ndarray:
    """(T, 63) the speech bands around each step."""
    around = steps[:, None] + np.rint(np.multiply(CONTEXT_S, RATE_HZ)).astype(int)
    return (
        audio.series[around.clip(0, len(audio.series) - 1), SPEECH].reshape(len(steps), -1).astype(np.float32)
    )


def project_speech(audio: AudioFeatures) -> np.ndarray:
    """(K, N) the projections of the sound."""
    parts = (np.arange(part.start, part.stop) for part in even_slices(len(audio.series), 60 * RATE_HZ))
    return np.hstack([(speech_context(audio, steps) @ calibration().speech_weights).T for steps in parts])


def project_mouths(
    chunk: Chunk, faces: Sequence[tuple[int, FaceTracklet]], audio: AudioFeatures, speech: np.ndarray
) -> Mouths:
    """Each person's tracklets are joined, so that short shots are normalized as one."""
    fitted, people = calibration(), sorted({person for person, _ in faces})
    seen, prior = np.zeros((len(people), len(chunk)), bool), np.zeros(len(people))
    series, speed = (
        np.zeros((*seen.shape, len(fitted.correlations)), np.float32),
        np.zeros(seen.shape, np.float32),
    )
    for row, person in enumerate(people):
        own = [face for number, face in faces if number == person]
        frames = np.concatenate([np.arange(len(chunk))[face.frames] for face in own])
        changes = np.concatenate([face.mouth for face in own]).astype(np.float32)
        series[row, frames] = (
            normalized_mouth(changes, chunk.rate_hz) @ fitted.mouth_weights * fitted.correlations
        )
        quick = high_passed(opening(changes) * chunk.rate_hz, chunk.rate_hz, 0.15)
        speed[row, frames], seen[row, frames] = smooth(np.abs(quick), 0.25 * chunk.rate_hz), True
        prior[row] = (
            np.average([face.confidence for face in own], weights=[len(face.boxes) for face in own]) ** 4
        )
    series /= _null_spread(series, seen, speech[:, surrogate_steps(audio, chunk.times_s)], chunk.rate_hz)[
        :, None, None
    ]
    return Mouths(np.array(people, int), chunk.change_times_s, chunk.rate_hz, series, speed, seen, prior)


def _null_spread(series: np.ndarray, seen: np.ndarray, surrogates: np.ndarray, rate_hz: float) -> np.ndarray:
    """(F,) the spread of each mouth's product with (K, T, N) surrogates, over what `agreement` assumes.

    Even, regular talk matches any other such talk far more often than ordinary speech does.
    """
    windows = even_slices(seen.shape[1], 2 * WINDOW_S * rate_hz)
    squares = sum(
        np.tensordot(series[:, each], surrogates[:, each], ((2, 1), (0, 1))) ** 2 for each in windows
    )
    assumed = (
        seen @ (calibration().correlations ** 2 @ (surrogates**2).mean(axis=-1)) * rate_hz / SAMPLES_PER_S
    )
    return np.sqrt(np.maximum(np.mean(squares, axis=1) / (assumed + 1e-6), LEAST_NULL_SPREAD**2))


def agreement(
    mouths: Mouths, speech: np.ndarray, steps: np.ndarray, lags: range, block_frames: int
) -> tuple[np.ndarray, np.ndarray]:
    """(blocks, F, L) each mouth's product with the speech, and what that product would be if it spoke.

    One who reaches a share g of the fitted correlations has the evidence g × product − g² × expected / 2.
    """
    starts, scale = np.arange(0, len(steps), block_frames), SAMPLES_PER_S / mouths.rate_hz
    padding = (0, len(starts) * block_frames - len(steps))
    heard = np.stack([lagged(each, np.pad(steps, padding, "edge"), lags) for each in speech], axis=1)
    seen = np.pad(mouths.series, ((0, 0), padding, (0, 0))).reshape(len(mouths.people), len(starts), -1)
    heard = heard.reshape(len(starts), -1, len(lags))
    shown = np.pad(mouths.seen, ((0, 0), padding))[..., None] * calibration().correlations ** 2
    return scale * (seen.swapaxes(0, 1) @ heard), scale * (
        shown.reshape(seen.shape).swapaxes(0, 1) @ (heard * heard)
    )


class FaceEvidence:
    """That one of a chunk's faces is heard, whichever it is from moment to moment."""

    def __init__(self, mouths: Mouths, audio: AudioFeatures, speech: np.ndarray, lags: range) -> None:
        self._mouths, self._audio, self._speech, self._lags = mouths, audio, speech, lags
        self._block_frames = max(1, round(WINDOW_S * mouths.rate_hz / BLOCKS_PER_WINDOW))
        windows = even_slices(-(-len(mouths.times_s) // self._block_frames), BLOCKS_PER_WINDOW)
        self._first_blocks = [window.start for window in windows]
        edges = np.minimum(
            [[w.start * self._block_frames, w.stop * self._block_frames] for w in windows],
            len(mouths.times_s),
        )
        self.windows_s = mouths.times_s[0] + (edges + 0.5) / mouths.rate_hz
        self._in_sync = self._filtered(in_sync, lags)
        self.curve = self._in_sync.sum(axis=0)

    def along(self, offsets: Offsets, lags: range) -> np.ndarray:
        return self.by_window(offsets, lags).sum(axis=0)

    def by_window(self, offsets: Offsets, lags: range) -> np.ndarray:
        return self._in_sync if offsets is in_sync and lags == self._lags else self._filtered(offsets, lags)

    timing = by_window

    def _filtered(self, offsets: Offsets, lags: range) -> np.ndarray:
        """The forward algorithm of a Markov chain over who is heard, run for every lag at once."""
        mouths = self._mouths
        steps = self._audio.steps(mouths.times_s + offsets(mouths.times_s))
        product, expected = agreement(mouths, self._speech, steps, lags, self._block_frames)
        ratios = np.exp((STRENGTH * product - STRENGTH**2 * expected / 2).clip(-20, 20))
        in_view = np.maximum.reduceat(mouths.seen, np.arange(0, len(steps), self._block_frames), axis=1).T
        odds = (in_view + 1e-3) * mouths.prior
        priors = ((1 - NOBODY) * odds / (odds.sum(axis=1, keepdims=True) + 0.1)).astype(np.float32)[..., None]
        switch = min(1, self._block_frames / mouths.rate_hz / USUAL_TURN_S)
        belief, gains = (
            priors[0] * np.ones(len(lags), np.float32),
            np.empty((len(ratios), len(lags)), np.float32),
        )
        for block, (ratio, prior, shown) in enumerate(zip(ratios, priors, in_view, strict=True)):
            # Whoever has just left the picture may be any of those who are in it now.
            lost = belief[~shown].sum(axis=0)
            belief = (1 - switch) * (belief * shown[:, None] + lost * prior) + switch * prior
            gains[block] = 1 - belief.sum(axis=0) + (belief * ratio).sum(axis=0)
            belief *= ratio / gains[block]
        return np.add.reduceat(np.log(gains), self._first_blocks)
