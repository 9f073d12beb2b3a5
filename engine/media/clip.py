"""A video as a player shows it: upright, square-pixelled, sound and picture on one clock."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import av
import numpy as np

PixelFormat = Literal["rgb24", "gray", "yuv420p"]


@dataclass(frozen=True)
class Clip:
    """A time range of a file. It holds no pixels: they are streamed on request."""

    path: Path
    name: str
    width: int
    height: int
    fps: float
    start_s: float
    end_s: float
    sound_track: int = 0
    sound_delay_s: float = 0.0
    notes: list[str] = field(default_factory=list, compare=False)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def fingerprint(self) -> str:
        """Names the file's content, whatever the file is called."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def size_for(self, pixels: int, multiple: int = 2) -> tuple[int, int]:
        """The (width, height) with the picture's shape and about that many pixels."""
        scale = math.sqrt(pixels / (self.width * self.height))
        width, height = (
            max(1, round(side * scale / multiple)) * multiple for side in (self.width, self.height)
        )
        return width, height

    def frames(
        self, size_px: tuple[int, int] | None = None, pixel_format: PixelFormat = "rgb24"
    ) -> Iterator[tuple[float, np.ndarray]]:
        """Each of the file's own frames in the range, with its time."""
        width, height = size_px or (self.width, self.height)
        with av.open(str(self.path)) as file:
            stream = file.streams.video[0]
            stream.thread_type = "AUTO"
            scaler = av.video.reformatter.VideoReformatter()
            for frame in file.decode(stream):
                if self.start_s <= frame.time < self.end_s:
                    scaled = scaler.reformat(frame, width, height, pixel_format, interpolation="AREA")
                    yield frame.time, scaled.to_ndarray()

    def even_frames(
        self, rate_hz: float, size_px: tuple[int, int], pixel_format: PixelFormat = "rgb24"
    ) -> Iterator[np.ndarray]:
        """The picture at `start_s + k / rate_hz` for k = 0, 1, …, scaled for analysis as cheaply as can be."""
        count = 0
        for time_s, pixels in self.frames(size_px, pixel_format):
            while self.start_s + count / rate_hz < time_s + 0.5 / self.fps:
                count += 1
                yield pixels

    def sound_blocks(self, rate_hz: int = 16_000) -> Iterator[np.ndarray]:
        """Mono float32 in blocks that run without a gap from `start_s` to `end_s`."""
        with av.open(str(self.path)) as file:
            resampler = av.AudioResampler("fltp", "mono", rate_hz)
            blocks = [r.to_ndarray()[0] for frame in file.decode(audio=0) for r in resampler.resample(frame)]
        first, count = round(self.start_s * rate_hz), round(self.duration_s * rate_hz)
        sound = np.concatenate(blocks)[first : first + count]
        yield np.pad(sound, (0, count - len(sound)))

    def stereo_blocks(self, rate_hz: int = 48_000) -> Iterator[np.ndarray]:
        return (np.stack([block, block]) for block in self.sound_blocks(rate_hz))

    def frame_at(self, time_s: float, size_px: tuple[int, int] | None = None) -> np.ndarray:
        for frame_s, pixels in self.frames(size_px):  # noqa: B007
            if frame_s >= time_s - 0.5 / self.fps:
                break
        return pixels

    def sound(self, rate_hz: int = 16_000) -> np.ndarray:
        return np.concatenate(list(self.sound_blocks(rate_hz)))


def open_clip(
    path: str | os.PathLike[str],
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    sound_track: int | None = None,
) -> Clip:
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        length_s = float(stream.duration * stream.time_base)
        end_s = min(end_s or length_s, length_s)
        return Clip(
            Path(path),
            Path(path).name,
            stream.width,
            stream.height,
            float(stream.average_rate),
            start_s,
            end_s,
        )
