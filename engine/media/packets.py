"""Pass packets from one file into another."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream

from engine.errors import MediaError
from engine.media.clip import Clip
from engine.media.container import readable, spliced
from engine.progress import Progress, Update


def copied_packets(
    clip: Clip, source: InputContainer, copies: dict[int, Stream], earlier_s: float, progress: Progress
) -> Iterator[av.Packet]:
    """The packets of the streams whose indices `copies` has, each for its copy and `earlier_s` sooner."""
    clock, picture = clip.survey.clock, clip.survey.picture
    reached_s, last_dts = 0.0, dict[int, int]()
    for packet in spliced(readable(source, [source.streams[i] for i in copies]), list(clock.splices_s)):
        index = packet.stream.index
        if picture.decoder_lag_s is not None:
            packet.pts = packet.dts
        if index == picture.stream_index and clock.time_s(packet) > reached_s:
            reached_s = clock.time_s(packet)
            progress(Update(min(reached_s / picture.end_s, 1), "Copying"))
        earlier = round(earlier_s / packet.time_base)
        if packet.pts is not None:
            packet.pts -= earlier
        if packet.dts is not None:
            # Muxers refuse the repeated timestamps that recorders sometimes write.
            packet.dts = last_dts[index] = max(packet.dts - earlier, last_dts.get(index, -(2**62)) + 1)
            packet.pts = None if packet.pts is None else max(packet.pts, packet.dts)
        packet.stream = copies[index]
        yield packet
    if reached_s < picture.last_s - 0.5:
        raise MediaError(f"{clip.name} is damaged: it cannot be copied past {reached_s:.1f} s.")


def interleave(output: OutputContainer, streams: Iterable[Iterator[av.Packet]]) -> None:
    """In order of time, so that the muxer has little to hold back however far the sound has moved."""

    def order(packet: av.Packet) -> float:
        return -math.inf if packet.dts is None else packet.dts * float(packet.time_base)

    output.start_encoding()
    for packet in heapq.merge(*streams, key=order):
        output.mux(packet)
