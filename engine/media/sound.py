"""Decode an audio track onto the player's clock, and mix it down."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import av
import numpy as np

from engine.media.container import LONGEST_STEP_S, MediaFile

WARM_UP_S = 0.3  # a decoder that starts mid-stream needs the packets before
SLIP_S = 0.018  # more than timestamps jitter by, and less than one lost packet
SILENCE = 1e-4  # −80 dB: above dither, far below any recording

Mix = Callable[[av.AudioLayout], np.ndarray]
"""Gives the (channels out, channels in) matrix for a layout."""


@dataclass(frozen=True)
class AudioTrack:
    """One of a file's audio tracks. `index` counts them from 0, and is what `sound_track` takes."""

    index: int
    stream_index: int
    codec: str
    channels: int
    layout: str
    rate_hz: int
    language: str = ""
    title: str = ""

    @property
    def label(self) -> str:
        """A line for a menu, counted from 1 as in all messages. It holds the file's own text."""
        parts = (self.title, self.language, f"{self.codec} {self.layout}")
        return f"{self.index + 1}: {', '.join(filter(None, parts))}"


def sound_between(
    file: MediaFile, track: AudioTrack, start_s: float, end_s: float, rate_hz: float, mix: Mix
) -> Iterator[np.ndarray]:
    """(channels, N) float32 blocks of a second that run without a gap. Holes are filled with silence."""
    count, second = round((end_s - start_s) * rate_hz), round(rate_hz)
    block = np.zeros((len(mix(av.AudioLayout("mono"))), min(second, count)), np.float32)
    done = 0
    for position, samples in _placed(file, track, start_s, end_s, rate_hz, mix):
        while done < count:
            first, last = max(position, done), min(position + samples.shape[1], done + block.shape[1])
            if first < last:
                block[:, first - done : last - done] = samples[:, first - position : last - position]
            if last < done + block.shape[1]:
                break
            done += block.shape[1]
            yield np.clip(np.nan_to_num(block, copy=False), -8, 8, out=block)
            block = np.zeros((len(block), min(second, count - done)), np.float32)
        if done >= count:
            return


def _placed(
    file: MediaFile, track: AudioTrack, start_s: float, end_s: float, rate_hz: float, mix: Mix
) -> Iterator[tuple[int, np.ndarray]]:
    """Pieces of sound, each with its position in samples from `start_s`. The last is empty and lies far off.

    Samples are counted while timestamps agree, and placed anew at a hole, an overlap or a change of format.
    """
    run, kind, due_s = None, None, start_s
    for frame in _decoded(file, track, start_s - WARM_UP_S):
        time_s = due_s if frame.pts is None else cast(float, frame.time) - file.clock.origin_s
        if time_s > end_s + LONGEST_STEP_S:
            continue  # a damaged timestamp, perhaps: what follows may still be in the range
        own_kind = frame.format.name, frame.layout.name, frame.rate
        if run is None or kind != own_kind or abs(time_s - due_s) > SLIP_S:
            yield from run.pieces(last=True) if run else ()
            run, due_s = _Run(round((time_s - start_s) * rate_hz), frame, rate_hz, mix), time_s
            kind = own_kind
        due_s += frame.samples / frame.rate
        if run.add(frame):
            yield from run.pieces()
    yield from run.pieces(last=True) if run else ()
    yield math.ceil((end_s - start_s) * rate_hz), np.zeros((1, 0))


class _Run:
    """Frames of one format that follow each other, resampled and mixed a second at a time for speed."""

    def __init__(self, position: int, first: av.AudioFrame, rate_hz: float, mix: Mix) -> None:
        self.position, self.matrix, self.batch = position, mix(first.layout), first.rate * 11 // 10
        self.from_hz, to_hz = _whole_rates(first.rate, rate_hz)
        self.waiting, self.resampler = av.AudioFifo(), av.AudioResampler("flt", rate=to_hz)

    def add(self, frame: av.AudioFrame) -> bool:
        """Whether enough is waiting."""
        frame.pts, frame.rate = None, self.from_hz
        self.waiting.write(frame)
        return self.waiting.samples >= self.batch

    def pieces(self, last: bool = False) -> Iterator[tuple[int, np.ndarray]]:
        resampled = self.resampler.resample(self.waiting.read()) if self.waiting.samples else []
        for piece in resampled + (self.resampler.resample(None) if last else []):
            samples = piece.to_ndarray().reshape(piece.samples, -1)
            yield self.position, np.einsum("oc,nc->on", self.matrix, samples)
            self.position += piece.samples


def _whole_rates(from_hz: int, to_hz: float) -> tuple[int, int]:
    """The resampler takes whole rates up to about a million, but only their ratio counts."""
    if to_hz == round(to_hz):
        return from_hz, round(to_hz)
    ratio = Fraction(to_hz / from_hz).limit_denominator(10**6)
    times = 10**6 // ratio.denominator
    return times * ratio.denominator, times * ratio.numerator


def _decoded(file: MediaFile, track: AudioTrack, from_s: float) -> Iterator[av.AudioFrame]:
    for packet in file.packets(track.stream_index, from_s):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            continue  # it leaves a hole, which is filled with silence
        # FFmpeg's resampler takes at most 64 channels, and needs huge filters for absurd rates.
        yield from (f for f in frames if 1000 <= f.rate <= 768_000 and 0 < f.layout.nb_channels <= 64)


def to_stereo(layout: av.AudioLayout) -> np.ndarray:
    """Sides go to their side, and everything else but the subwoofer to both."""
    names = [channel.name for channel in layout.channels]
    if len(names) <= 2:
        return np.eye(2, dtype=np.float32) if len(names) == 2 else np.ones((2, 1), np.float32)
    sides = {"FL": (1, 0), "FR": (0, 1), "SL": (0.7, 0), "SR": (0, 0.7), "BL": (0.7, 0), "BR": (0, 0.7)}
    matrix = np.array(
        [(0, 0) if name == "LFE" else sides.get(name, (0.7, 0.7)) for name in names], np.float32
    )
    return matrix.T / np.linalg.norm(matrix, axis=0).max()


@functools.cache
def keeping(layout_name: str) -> Mix:
    """Keeps a layout's channels as they are. Where the track changes layout, channels go by name."""
    kept = av.AudioLayout(layout_name)

    def mix(layout: av.AudioLayout) -> np.ndarray:
        if layout.nb_channels == kept.nb_channels:
            return np.eye(kept.nb_channels, dtype=np.float32)
        if kept.nb_channels <= 2:
            return to_stereo(layout).reshape(kept.nb_channels, -1, layout.nb_channels).mean(axis=1)
        return np.array([[a.name == b.name for b in layout.channels] for a in kept.channels], np.float32)

    return mix


def to_mono(stereo_blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The mean of the two sides, with the right one inverted for as long as it would cancel the left."""
    sign = None
    for block in stereo_blocks:
        left, right = block
        powers = np.einsum("an,bn->ab", block, block).tolist()
        likeness = powers[0][1] / math.sqrt(powers[0][0] * powers[1][1] + 1e-20)
        new_sign = -1.0 if likeness < -0.5 else 1.0 if likeness > 0.2 else sign
        signs = np.full(len(left), new_sign or 1.0, np.float32)
        if sign and new_sign != sign:
            ramp = signs[: len(signs) // 50]  # a sudden change would be heard as an onset
            ramp[:] = np.linspace(sign, -sign, len(ramp))
        sign = new_sign
        yield (left + signs * right) / 2


def is_audible(file: MediaFile, track: AudioTrack, start_s: float, end_s: float) -> bool:
    blocks = sound_between(file, track, start_s, end_s, 16_000, to_stereo)
    return any(np.ptp(block, axis=1).max() > 2 * SILENCE for block in blocks)
