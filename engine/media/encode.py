"""Write a video from streamed frames and sound."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from engine.errors import MediaError, OutputError
from engine.files import whole_or_nothing
from engine.media.container import RAW_TAGS
from engine.media.pixels import Yuv, plane_arrays

SOUND_RATE_HZ = 48_000
TIME_BASE = Fraction(1, 120_000)  # holds the frame times of 23.976, 25, 29.97 and 60 fps exactly
LARGE_PIXELS = 2560 * 1440
_TEN_BIT_LUMA = np.linspace(64, 940, 256).round().astype(np.uint16)
_TEN_BIT_BLACK = (64, 512, 512)
BT709 = 1  # FFmpeg's code for the matrix, the primaries and the transfer curve alike


@dataclass(frozen=True)
class Encoding:
    """A container and its codecs, by FFmpeg's names."""

    container: str
    codec: str
    pixel_format: str
    options: Mapping[str, str]
    sound_codec: str = "aac"


PREVIEW = Encoding("mp4", "libx264", "yuv420p", {"preset": "ultrafast", "crf": "25", "g": "30"})
"""Quick to write and to seek in. Every browser plays it."""
FINE = Encoding("mp4", "libx264", "yuv420p", {"preset": "superfast", "crf": "17"})
"""Looks like its source. Every browser plays it."""
REVIEW = Encoding("mp4", "libx264", "yuv420p", {"preset": "ultrafast", "crf": "20"})
"""Sharp enough to judge a result by, in less than half the time."""
LOSSLESS_GREY = Encoding("matroska", "ffv1", "gray", {"level": "3"}, "flac")
_PRORES = {"vendor": "apl0", "global_quality": "354"}  # a fixed quantizer of 3: searching for one is slow
PRORES = Encoding("mov", "prores_ks", "yuv422p10le", _PRORES | {"profile": "standard"}, "pcm_s16le")
WITH_ALPHA = Encoding("mov", "prores_ks", "yuva444p10le", _PRORES | {"profile": "4444"}, "pcm_s16le")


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
    frames: Iterable[tuple[float, np.ndarray | Yuv]],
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
    frames : (time in seconds, uint8 image) in ascending time: H×W grey, H×W×3 RGB, H×W×4 RGBA or `Yuv`.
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
        self.converter = VideoReformatter()
        self.frame_ticks = round(1 / (fps * TIME_BASE))
        self.last_pts = -1

    def write(self, time_s: float, image: np.ndarray | Yuv) -> None:
        frame = self._frame(image)
        frame.pts = self.last_pts = max(round(time_s / TIME_BASE), self.last_pts + 1)
        frame.time_base, frame.colorspace = TIME_BASE, BT709  # ProRes names the matrix in each frame
        self._mux(self.stream.encode(frame))

    def _frame(self, image: np.ndarray | Yuv) -> av.VideoFrame:
        wanted = self.encoding.pixel_format
        if isinstance(image, Yuv):
            return _frame_of(image.shape, image, wanted)
        if image.ndim == 2 and wanted == PRORES.pixel_format:  # FFmpeg's own conversion is as slow as ProRes
            return _frame_of(image.shape, (cv2.LUT(image, _TEN_BIT_LUMA), *_TEN_BIT_BLACK[1:]), wanted)
        if wanted == WITH_ALPHA.pixel_format and image.shape[2:] == (4,):
            return self._visible_part(image)
        if any(self.padding):
            sides = [(0, extra) for extra in self.padding] + [(0, 0)] * (image.ndim - 2)
            image = np.pad(image, sides, "edge")
        layout = "gray" if image.ndim == 2 else ("rgb24", "rgba")[image.shape[2] - 3]
        if layout == wanted:
            return _frame_of(image.shape, (image,), wanted)
        return self._converted(image, layout)

    def _visible_part(self, rgba: np.ndarray) -> av.VideoFrame:
        """Converts only the box that is not transparent, and leaves the rest black."""
        x, y, width, height = cv2.boundingRect(cv2.extractChannel(rgba, 3))
        window = np.s_[y : y + height + 1, x : x + width + 1]
        frame = _frame_of(rgba.shape, (*_TEN_BIT_BLACK, 0), self.encoding.pixel_format)
        visible = self._converted(rgba[window], "rgba")
        for own, plane in zip(plane_arrays(frame), plane_arrays(visible), strict=True):
            own[window] = plane
        return frame

    def _converted(self, image: np.ndarray, layout: str) -> av.VideoFrame:
        wanted = self.encoding.pixel_format
        return self.converter.reformat(
            av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), layout),
            format=wanted,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation="AREA" if wanted == "yuv420p" else "POINT",
            threads=1,
        )

    def finish(self) -> None:
        self._mux(self.stream.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self.frame_ticks
            self.file.mux(packet)


def _frame_of(shape: tuple[int, ...], planes: Sequence[np.ndarray | int], pixel_format: str) -> av.VideoFrame:
    """Each plane is an array or one level."""
    frame = av.VideoFrame(shape[1], shape[0], pixel_format)
    for own, plane in zip(plane_arrays(frame), planes, strict=True):
        # NumPy repeats a row several times as fast as one number.
        own[:] = np.full(own.shape[1], plane, own.dtype) if isinstance(plane, int) else plane
    return frame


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
