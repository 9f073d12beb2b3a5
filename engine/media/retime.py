"""Move an audio track in time, with as little loss as the move allows."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.container import OutputContainer

from engine.media.container import MediaFile
from engine.media.encode import SOUND_RATE_HZ
from engine.media.sound import AudioTrack, keeping, sound_between

AAC_SAMPLES = 1024
AAC_OPTIONS = {"aac_coder": "twoloop"}  # the default coder of FFmpeg 9 can hang on sparse sound
LONGEST_SPLICED_PACKET_S = 0.025  # a jump made of whole packets is out by at most half of this
LOSSLESS = ("pcm_", "flac", "alac")
# The encoder that keeps a lossy codec.
SAME_CODEC = {"opus": "libopus", "mp3float": "libmp3lame"} | {n: n for n in ("aac", "mp2", "ac3", "eac3")}
MOST_BITS = {"libmp3lame": 160_000, "ac3": 224_000, "eac3": 224_000}  # a second and channel; else 192,000
OTHERWISE = {"matroska": "flac", "webm": "libopus", "vob": "ac3", "asf": "pcm_s16le"}
# These count samples and have no timestamps to move, so they take a codec with neither loss nor delay.
UNTIMED = {"avi": "pcm_s16le", "ogg": "flac"}
FOR_RECORDER = OTHERWISE | UNTIMED | dict.fromkeys(("mov", "matroska", "mxf"), "pcm_s24le")


@dataclass(frozen=True)
class Shift:
    """The picture from `start_s` to `end_s` takes the sound that comes this much later in the file."""

    start_s: float
    end_s: float
    start_late_s: float
    end_late_s: float


@dataclass(frozen=True)
class Retiming:
    """One track on its way into a file whose timestamps are `zero_s` when the player's clock is at 0."""

    file: MediaFile
    track: AudioTrack
    shifts: Sequence[Shift]
    zero_s: float

    def can_copy(self, source: av.AudioStream, muxer: str) -> bool:
        """Whether moving the packets is both enough and better than encoding them again."""
        if muxer in UNTIMED or self.track.codec.startswith(LOSSLESS):
            return False  # lossless sound can be cut at the very sample
        if any(shift.start_late_s != shift.end_late_s for shift in self.shifts):
            return False
        short = self.track.rate_hz * LONGEST_SPLICED_PACKET_S >= AAC_SAMPLES
        return len(self.shifts) == 1 or (short and _silent_packet(source) is not None)

    def copied(self, source: av.AudioStream, target: av.AudioStream, trims: bool) -> Iterator[av.Packet]:
        """The track's own packets at their new times. A container that `trims` can start within a packet."""
        silence, tick_s = _silent_packet(source), float(source.time_base or 0)
        packet_s = AAC_SAMPLES / max(self.track.rate_hz, 1)
        first_late_s, start_s, end_s = (
            self.shifts[0].start_late_s,
            self.shifts[0].start_s,
            self.shifts[-1].end_s,
        )
        lates_s = [
            round((s.start_late_s - first_late_s) / packet_s) * packet_s + first_late_s for s in self.shifts
        ]
        changes_s = list(itertools.accumulate((s.end_s + s.end_late_s for s in self.shifts[:-1]), max))
        # The packet before the start is never heard, but the decoder needs it.
        earliest_s = start_s - 2 * packet_s if trims else start_s
        last_s = earliest_s - packet_s / 1000
        least_step_s = 0.0

        def placed(packet: av.Packet, time_s: float) -> av.Packet:
            packet.pts = packet.dts = round((time_s + self.zero_s) / tick_s)
            packet.stream = target
            return packet

        for packet in self.file.packets(self.track.stream_index, start_s + first_late_s - 1):
            own_s = self.file.clock.time_s(packet)
            time_s = own_s - lates_s[bisect.bisect(changes_s, own_s)]
            if not (packet.size and last_s + least_step_s < time_s < end_s):
                continue
            if silence:
                for before in range(math.ceil((time_s - last_s - least_step_s) / packet_s) - 1, 0, -1):
                    filler: av.Packet = av.Packet(silence)
                    filler.time_base, filler.duration = packet.time_base, round(packet_s / tick_s)
                    filler.is_keyframe = True
                    yield placed(filler, time_s - before * packet_s)
            last_s, least_step_s = time_s, packet_s / 2 if silence else tick_s
            yield placed(packet, time_s)

    def encoded(self, target: av.AudioStream) -> Iterator[av.Packet]:
        rate_hz, layout = target.codec_context.rate, target.codec_context.layout.name
        position = round((self.zero_s + self.shifts[0].start_s) * rate_hz)
        for block in self._blocks(rate_hz, layout):
            frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), "flt", layout)
            frame.rate, frame.pts, frame.time_base = rate_hz, position, Fraction(1, rate_hz)
            position += frame.samples
            yield from target.encode(frame)
        yield from target.encode(None)

    def _blocks(self, rate_hz: int, layout: str) -> Iterator[np.ndarray]:
        heard_s = -math.inf
        for shift in self.shifts:
            start_s, end_s = shift.start_s + shift.start_late_s, shift.end_s + shift.end_late_s
            own_rate_hz = round(rate_hz * (shift.end_s - shift.start_s) / (end_s - start_s), 3)
            blocks = sound_between(self.file, self.track, start_s, end_s, own_rate_hz, keeping(layout))
            # Where sound is missing at a jump, silence fills in, and not an echo of what was just heard.
            yield from _muted(blocks, round(max(heard_s - start_s, 0) * own_rate_hz))
            heard_s = max(heard_s, end_s)


def add_encoder(output: OutputContainer, source: av.AudioStream, muxer: str) -> av.AudioStream:
    """A stream with the source's channels: in its own codec if possible, at a rate that adds little loss."""
    decoder = source.codec_context
    name = SAME_CODEC.get(decoder.name, OTHERWISE.get(muxer, "aac"))
    if decoder.name.startswith(LOSSLESS):
        name = decoder.name
    elif muxer in UNTIMED:
        name = UNTIMED[muxer]
    codec = av.Codec(name, "w")
    rates_hz = codec.audio_rates or [decoder.rate]
    rate_hz = min((rate for rate in rates_hz if rate >= decoder.rate), default=max(rates_hz))
    named = all(channel.name != "NONE" for channel in decoder.layout.channels)
    stream = _add_stream(output, name, rate_hz, decoder.layout.name if named else f"{decoder.channels}c")
    for own in codec.audio_formats or ():
        if own.packed.name == decoder.format.packed.name:
            stream.codec_context.format = own
    return stream


def add_recorder_encoder(output: OutputContainer, track: AudioTrack, muxer: str) -> av.AudioStream:
    """A stream at video's usual rate: PCM with all channels where that is usual, else at most stereo."""
    name = FOR_RECORDER.get(muxer, "aac")
    channels = track.channels if name.startswith(LOSSLESS) else min(track.channels, 2)
    layout = {1: "mono", 2: "stereo"}.get(channels, f"{channels} channels")
    return _add_stream(output, name, SOUND_RATE_HZ, layout)


def _add_stream(output: OutputContainer, name: str, rate_hz: int, layout: str) -> av.AudioStream:
    options = AAC_OPTIONS if name == "aac" else {}
    stream = cast(av.AudioStream, output.add_stream(name, rate_hz, options, layout=layout))
    if not name.startswith(LOSSLESS):
        bits = min(MOST_BITS.get(name, 192_000), 4 * rate_hz) * stream.codec_context.channels
        stream.codec_context.bit_rate = min(bits, 640_000) if name == "ac3" else bits
    return stream


def _muted(blocks: Iterable[np.ndarray], count: int) -> Iterator[np.ndarray]:
    for block in blocks:
        block[:, :count] = 0
        count = max(count - block.shape[1], 0)
        yield block


def _silent_packet(source: av.AudioStream) -> bytes | None:
    """For plain AAC, silence that can stand among the source's packets: some editors ignore a late start."""
    decoder = source.codec_context
    if not decoder or decoder.name != "aac" or decoder.profile != "LC" or not decoder.extradata:
        return None
    encoder = av.CodecContext.create("aac", "w")
    encoder.options = dict(AAC_OPTIONS)
    encoder.rate, encoder.layout, encoder.format = decoder.rate, decoder.layout, av.AudioFormat("fltp")
    frame = av.AudioFrame.from_ndarray(
        np.zeros((1, 4 * AAC_SAMPLES * decoder.channels), np.float32), "flt", decoder.layout.name
    )
    frame.rate = decoder.rate
    try:
        packets = encoder.encode(frame)
    except av.FFmpegError:
        return None
    # The first two bytes of the set-up give the profile, the rate and the channels.
    return bytes(packets[-1]) if (encoder.extradata or b"")[:2] == decoder.extradata[:2] else None
