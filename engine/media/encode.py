"""Write a video from streamed frames and sound."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias, cast

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from engine.errors import MediaError, OutputError
from engine.files import whole_or_nothing
from engine.media.container import RAW_TAGS
from engine.media.encodings import BT709, PREVIEW, Encoding, converted, frame_of
from engine.media.inset import Inset
from engine.media.pixels import Yuv
from engine.media.prores import InsetEncoder
from engine.parallel import cores, side_by_side

SOUND_RATE_HZ = 48_000
TIME_BASE = Fraction(1, 120_000)  # holds the frame times of 23.976, 25, 29.97 and 60 fps exactly
LARGE_PIXELS = 2560 * 1440

Image: TypeAlias = np.ndarray | Yuv | Inset
"""H×W grey or H×W×3 RGB, in uint8; planes; or an inset, which ProRes codes at the cost of its window."""


@contextmanager
def writing(
    target: Path,
    container: str,
    options: Mapping[str, str] = {},
    finish: Callable[[Path], None] = lambda draft: None,
) -> Iterator[OutputContainer]:
    """An output file that appears at `target` only if the block succeeds, and `finish` after it."""
    try:
        with _nameless_until_whole(target) as draft:
            # An absolute path, so that FFmpeg cannot take the start of a name for a protocol.
            name = str(draft.absolute())
            with av.open(name, "w", container, container_options=dict(options), **RAW_TAGS) as file:
                yield file
            finish(draft)
    except (av.FFmpegError, OSError) as error:
        raise OutputError(f"{target.name} cannot be written: {str(error.strerror).lower()}.") from error


@contextmanager
def _nameless_until_whole(target: Path) -> Iterator[Path]:
    """Where the system has nameless files, even a process that is killed outright leaves no draft behind."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        handle = os.open(target.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
    except (AttributeError, OSError):
        handle = None
    if handle is None:
        with whole_or_nothing(target) as draft:
            yield draft
        return
    try:
        yield (nameless := Path(f"/proc/self/fd/{handle}"))
        with whole_or_nothing(target) as draft:
            os.link(nameless, draft, src_dir_fd=handle)  # with a descriptor, Python follows the link
    finally:
        os.close(handle)


def write_video(
    path: str | os.PathLike[str],
    frames: Iterable[tuple[float, Image]],
    sound: Iterable[np.ndarray] = (),
    *,
    fps: float,
    sound_rate_hz: int = SOUND_RATE_HZ,
    start_s: float = 0.0,
    encoding: Encoding = PREVIEW,
) -> Path:
    """Write frames and sound as they come. The file appears whole or not at all.

    Parameters
    ----------
    frames : (time in seconds, image) in ascending time.
        For H.264, an odd last row or column is repeated, as browsers need even sizes.
    sound : float32 blocks, (N,) or (channels, N), that run without a gap from `start_s`.
    fps : the nominal frame rate; it sets how long the last frame is shown.
    start_s : the time that becomes zero in the file.
    """
    frames = iter(frames)
    blocks = (
        np.atleast_2d(block)[:, first : first + sound_rate_hz]
        for block in sound
        for first in range(0, block.shape[-1], sound_rate_hz)
    )
    first_frame, first_block = next(frames, None), next(blocks, None)
    if first_frame is None:
        raise MediaError(f"{Path(path).name} cannot be written: there is no frame in the range.")
    options = {"movflags": "+faststart"} if encoding.container == "mp4" else {}
    with writing(Path(path), encoding.container, options) as file:
        picture = _PictureWriter(file, encoding, fps, first_frame[1].shape)
        track = None
        if first_block is not None:
            track = _SoundWriter(file, encoding, sound_rate_hz, first_block, blocks)
        for time_s, image in itertools.chain([first_frame], frames):
            picture.write(time_s - start_s, image)
            if track:
                track.write_until(time_s - start_s)
        picture.finish()
        if track:
            track.finish()
    return Path(path)


def add_aac(file: OutputContainer, rate_hz: int, channels: int) -> av.AudioStream:
    """The quick coder, at enough bits to sound like its source."""
    bit_rate = min(96_000, 4 * rate_hz) * channels
    return file.add_stream("aac", rate_hz, {"aac_coder": "fast"}, layout=f"{channels}c", bit_rate=bit_rate)


class _PictureWriter:
    def __init__(self, file: OutputContainer, encoding: Encoding, fps: float, shape: tuple[int, ...]) -> None:
        self.file, self.encoding = file, encoding
        self.padding = (shape[0] % 2, shape[1] % 2) if encoding.pixel_format == "yuv420p" else (0, 0)
        rate = Fraction(fps).limit_denominator(1001)
        options = dict(encoding.options)
        if encoding.codec == "libx264" and shape[0] * shape[1] > LARGE_PIXELS:
            options["tune"] = "zerolatency"  # holds no frames back, which would take a gigabyte at 4K
        stream = file.add_stream(encoding.codec, rate, options, time_base=TIME_BASE)
        self.stream = cast(av.VideoStream, stream)
        encoder = self.stream.codec_context
        encoder.height, encoder.width = shape[0] + self.padding[0], shape[1] + self.padding[1]
        encoder.pix_fmt = encoding.pixel_format
        encoder.thread_type = "SLICE" if shape[0] * shape[1] > LARGE_PIXELS else "AUTO"
        encoder.color_range = ColorRange.JPEG if encoding.pixel_format == "gray" else ColorRange.MPEG
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        self.converter, self.insets = VideoReformatter(), InsetEncoder(encoding)
        self.frame_ticks = round(1 / (fps * TIME_BASE))
        self.last_pts, self.waiting = -1, dict[int, Inset]()

    def write(self, time_s: float, image: Image) -> None:
        self.last_pts = max(round(time_s / TIME_BASE), self.last_pts + 1)
        if isinstance(image, Inset) and self.encoding.codec == "prores_ks":
            self.waiting[self.last_pts] = image
            if len(self.waiting) >= cores():
                self._write_waiting()
        else:
            frame = self._frame(image.whole() if isinstance(image, Inset) else image)
            frame.pts, frame.time_base = self.last_pts, TIME_BASE
            self._mux(self.stream.encode(frame))

    def finish(self) -> None:
        self._write_waiting()
        self._mux(self.stream.encode(None))

    def _write_waiting(self) -> None:
        """ProRes frames do not depend on each other, so each core codes its own."""
        packets = list(map(av.Packet, side_by_side(self.insets, self.waiting.values())))
        for pts, packet in zip(self.waiting, packets, strict=True):
            packet.stream, packet.time_base, packet.is_keyframe = self.stream, TIME_BASE, True
            packet.pts = packet.dts = pts
        self._mux(packets)
        self.waiting = {}

    def _frame(self, image: np.ndarray | Yuv) -> av.VideoFrame:
        wanted = self.encoding.pixel_format
        if isinstance(image, Yuv):
            return frame_of(image.shape, image, wanted)
        if wanted == "gray" and image.ndim == 2:
            return frame_of(image.shape, (image,), wanted)
        if any(self.padding):
            sides = [(0, extra) for extra in self.padding] + [(0, 0)] * (image.ndim - 2)
            image = np.pad(image, sides, "edge")
        return converted(image, wanted, self.converter)

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self.frame_ticks
            self.file.mux(packet)


class _SoundWriter:
    def __init__(
        self,
        file: OutputContainer,
        encoding: Encoding,
        rate_hz: int,
        first: np.ndarray,
        rest: Iterator[np.ndarray],
    ) -> None:
        self.file, self.rate_hz, self.count = file, rate_hz, 0
        self.blocks = itertools.chain([first], rest)
        self.layout = f"{len(first)}c"  # FFmpeg's usual layout for that many channels
        if encoding.sound_codec == "aac":
            self.stream = add_aac(file, rate_hz, len(first))
        else:
            self.stream = cast(
                av.AudioStream, file.add_stream(encoding.sound_codec, rate_hz, layout=self.layout)
            )

    def write_until(self, time_s: float) -> None:
        """Keep level with the picture, so that the muxer has little to hold back."""
        while self.count <= time_s * self.rate_hz and (block := next(self.blocks, None)) is not None:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block, np.float32), "fltp", self.layout)
            frame.sample_rate, frame.pts = self.rate_hz, self.count
            frame.time_base = Fraction(1, self.rate_hz)
            self.file.mux(self.stream.encode(frame))
            self.count += frame.samples

    def finish(self) -> None:
        self.write_until(np.inf)
        self.file.mux(self.stream.encode(None))
