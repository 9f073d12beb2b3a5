"""Open a file safely, and read its packets from any moment."""

from __future__ import annotations

import functools
import hashlib
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard

from engine.errors import MediaError
from engine.limits import Limits

# Only formats that hold their own media: playlists and scripts, which name other files, are left out.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,rm,wtv,gif,wav,mp3,flac,aac,aiff,w64,caf"
LONGEST_STEP_S = 10.0  # in a broadcast stream, a longer step is a restart of the clock and not a pause
# For `av.open`: tags that are not UTF-8 pass through byte for byte. PyAV 19 always does that.
RAW_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}


@dataclass(frozen=True)
class Clock:
    """Turns a file's timestamps into the time that a player shows.

    Attributes
    ----------
    origin_s : the timestamp at which playing starts.
    splices_s : what to add to the timestamps after each restart, in a stream joined from several.
    """

    origin_s: float = 0.0
    splices_s: tuple[float, ...] = ()

    def time_s(self, packet: av.Packet) -> float:
        """When a packet is shown or heard; NaN if it does not say."""
        ticks = packet.dts if packet.pts is None else packet.pts
        return math.nan if ticks is None else ticks * float(packet.time_base) - self.origin_s


@dataclass(frozen=True)
class MediaFile:
    """What it takes to read a file. `name` is what messages call it."""

    path: Path
    name: str
    limits: Limits
    clock: Clock = Clock()

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the whole file. It is computed once for as long as the file is unchanged."""
        status = self.path.stat()
        return _sha256(self.path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    @contextmanager
    def opened(self, thorough: bool = False, kind: str = "a video") -> Iterator[InputContainer]:
        """If `thorough`, FFmpeg decodes some frames to learn their order and pixel shape, which is slow."""
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
        try:
            raw = self.path.open("rb", buffering=0)
        except OSError as error:
            raise MediaError(f"{self.name} cannot be opened: {str(error.strerror).lower()}.") from None
        with raw:
            try:
                container = av.open(
                    raw,
                    "r",
                    container_options=options,
                    options=self.decoder_options | ({} if thorough else {"skip_frame": "all"}),
                    buffer_size=1 << 18,
                    **RAW_TAGS,
                )
            except (av.FFmpegError, OSError, ValueError):
                raw.seek(4)
                if raw.read(4) == b"ftyp":
                    raise MediaError(f"{self.name} is cut short or damaged: its index is missing.") from None
                raise MediaError(f"{self.name} is not {kind}, or is too damaged to read.") from None
            with container:
                yield container

    @property
    def decoder_options(self) -> dict[str, str]:
        """Stops a decoder before it allocates a huge frame. The slack is for its padded rows."""
        return {"max_pixels": str(min(2 * self.limits.max_pixels + (1 << 16), 2**31 - 1))}

    def packets(self, stream_index: int, from_s: float = 0.0) -> Iterator[av.Packet]:
        """One stream's packets, from the last keyframe at or before `from_s`, then an empty one to flush."""
        # Some containers land after the keyframe that was asked for, so try again from further back.
        for margin_s in (0, 2, 16, 128, math.inf):
            from_start = from_s - margin_s <= 0 or bool(self.clock.splices_s)
            with self.opened() as container:
                from_start |= container.format.name in ("mp3", "aac")  # a seek in them guesses the time
                if not from_start and margin_s == 0 and container.format.name == "mpeg":
                    continue  # its timestamps are guesses for the first moments after a seek
                if not from_start and not seek(container, self.clock.origin_s + from_s - margin_s):
                    continue
                for stream in container.streams:
                    if stream.index != stream_index:
                        stream.discard = Discard.all
                stream = container.streams[stream_index]
                rest = spliced(readable(container, [stream]), list(self.clock.splices_s))
                lead = self._lead_in(rest, from_s)
                if from_start or (lead and lead[0].is_keyframe and self.clock.time_s(lead[0]) <= from_s):
                    yield from lead
                    yield from rest
                    flush: av.Packet = av.Packet()
                    flush.stream, flush.time_base = stream, stream.time_base  # type: ignore[assignment]
                    yield flush
                    return

    def _lead_in(self, packets: Iterator[av.Packet], from_s: float) -> list[av.Packet]:
        """Reads to the first packet after `from_s`, and keeps those since the keyframe before it."""
        lead: list[av.Packet] = []
        for packet in packets:
            time_s = self.clock.time_s(packet)
            if packet.is_keyframe and time_s <= from_s:
                lead.clear()
            lead.append(packet)
            if not time_s <= from_s and (time_s > from_s or len(lead) > 1000):
                break
        return lead


def tag_text(tag: str) -> str:
    """A tag as text to show. One that is not UTF-8 is taken for Latin-1, as older programs wrote it."""
    raw = tag.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def seek(container: InputContainer, timestamp_s: float) -> bool:
    """Whether the container could go to about that timestamp."""
    try:
        container.seek(round(timestamp_s * av.time_base))
    except (av.FFmpegError, OSError, OverflowError):
        return False
    return True


def readable(container: InputContainer, streams: list[av.stream.Stream]) -> Iterator[av.Packet]:
    """The packets up to the end of the file, or to damage that the demuxer cannot get past."""
    try:
        yield from (packet for packet in container.demux(streams) if packet.size)
    except (av.FFmpegError, OSError, IndexError):  # PyAV's, at the end of a file that gained a stream
        return


def spliced(packets: Iterable[av.Packet], splices_s: list[float], learn: bool = False) -> Iterator[av.Packet]:
    """Packets with timestamps that run on across restarts of the clock.

    At a restart each stream takes the splice that best continues it, so that all move by the same amount.
    With `learn`, the picture adds to `splices_s` the one that continues it exactly.
    """
    if not (splices_s or learn):
        yield from packets
        return
    shifts_s: dict[int, float] = {}
    due_s: dict[int, float] = {}
    for packet in packets:
        index, tick_s = packet.stream.index, float(packet.time_base)
        if packet.dts is not None:
            needed_s = due_s.get(index, packet.dts * tick_s) - packet.dts * tick_s
            if not -0.25 < shifts_s.get(index, 0) - needed_s < LONGEST_STEP_S:
                if learn and packet.stream.type == "video":
                    splices_s.append(needed_s)
                shifts_s[index] = min([0, *splices_s], key=lambda shift_s: abs(shift_s - needed_s))
            packet.dts += round(shifts_s.get(index, 0) / tick_s)
            due_s[index] = (packet.dts + (packet.duration or 1)) * tick_s
        if packet.pts is not None:
            packet.pts += round(shifts_s.get(index, 0) / tick_s)
        yield packet


@functools.lru_cache(maxsize=256)
def _sha256(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
