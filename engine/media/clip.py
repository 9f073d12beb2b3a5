"""A video as a player shows it: upright, square-pixelled, sound and picture on one clock."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import av
import numpy as np

from engine.errors import InputError, MediaError
from engine.limits import Limits
from engine.media.container import MediaFile
from engine.media.decode import TimedFrame, as_shown, decoded_frames
from engine.media.pixels import Converter, PixelFormat, Yuv
from engine.media.recording import Recording
from engine.media.sound import AudioTrack, sound_between, to_mono, to_stereo
from engine.media.survey import Survey

Pixels = TypeVar("Pixels")

SAME_S = 0.0006  # two times this close are one: Matroska rounds to milliseconds
RICH_BITS_PER_PIXEL = 0.08  # 5 Mbit/s at 1080p and 30 fps


@dataclass(frozen=True)
class Clip:
    """A time range of a file, from `open_clip`. It holds no pixels: they are streamed on request.

    Times are seconds on the file's clock, on which a player starts at 0.

    Attributes
    ----------
    name : what messages call it.
    start_s : the time of its first frame.
    sound_track : an index into `sound_tracks`.
    sound_delay_s : how much later than in the file the sound is taken to come.
    recording : a separate recorder's file, which is then heard in place of the video's own sound.
    has_own_sound : False if the video's audio track is silent or missing.
    spare_tracks : if no track was asked for, the others, which may be tried where this one has no source.
    notes : what the user should know. Damage met while decoding is added here.
    """

    path: Path
    name: str
    start_s: float
    end_s: float
    survey: Survey = field(repr=False)
    sound_track: int = 0
    sound_delay_s: float = 0.0
    limits: Limits = field(default=Limits(), repr=False, compare=False)
    recording: Recording | None = None
    has_own_sound: bool = True
    notes: list[str] = field(default_factory=list, compare=False)
    spare_tracks: tuple[int, ...] = field(default=(), compare=False)

    @property
    def width(self) -> int:
        return self.survey.picture.width

    @property
    def height(self) -> int:
        return self.survey.picture.height

    @property
    def fps(self) -> float:
        """The usual frame rate. Single frames may come sooner or later."""
        return self.survey.picture.fps

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def length_s(self) -> float:
        """Where the file's picture ends, whatever the range."""
        return self.survey.picture.end_s

    @property
    def sound_tracks(self) -> tuple[AudioTrack, ...]:
        return self.survey.sound_tracks

    @property
    def file(self) -> MediaFile:
        return MediaFile(self.path, self.name, self.limits, self.survey.clock)

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the video's file."""
        return self.file.fingerprint

    @property
    def heard(self) -> tuple[MediaFile, AudioTrack]:
        """Where the sound comes from. Raises `MediaError` if there is none."""
        if self.recording:
            return self.recording.file, self.recording.track
        if not self.survey.likeliest_tracks:
            raise MediaError(f"{self.name} has no sound.")
        return self.file, self.sound_tracks[self.sound_track]

    @property
    def sound_key(self) -> list[str | float]:
        """With `fingerprint` and the range, this names the clip's sound in a cache."""
        recording = self.recording.file.fingerprint if self.recording else ""
        return [self.sound_track, float(self.sound_delay_s), recording]

    def covers(self, time_s: float) -> bool:
        return self.start_s <= time_s < self.end_s

    def between(self, start_s: float, end_s: float) -> Clip:
        """Another range of the same file. Its start moves to the nearest frame."""
        first_s, step_s = self.survey.picture.first_s, 1 / self.fps
        if not 0 <= start_s < end_s:
            raise InputError(f"The range of {self.name} must start at 0 s or later, and end after it starts.")
        if first_s < start_s < self.length_s:
            # Starting on a frame keeps an even clock in step with the file's own frames.
            near_s = self.packet_times(start_s - step_s, min(start_s + step_s, end_s))
            if near_s is not None and len(near_s):
                start_s = round(float(near_s[np.abs(near_s - start_s).argmin()]), 6)
        if start_s >= self.length_s or end_s <= first_s:
            raise InputError(f"The range lies outside {self.name}, which ends at {self.length_s:.1f} s.")
        return replace(self, start_s=max(start_s, first_s), end_s=min(end_s, self.length_s))

    def refuse_as_target(self, target: Path) -> None:
        """Raises `InputError` if writing at `target` would replace a file of the clip, under any name."""
        for file in (self.file, *([self.recording.file] if self.recording else [])):
            if target.exists() and any(map(target.samefile, (file.path, *file.path.resolve().parents))):
                raise InputError(
                    f"{file.name} is the original and is never overwritten: choose another target."
                )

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
        convert = self._converter(size_px, pixel_format)
        return ((time_s, convert(frame)) for time_s, frame in self._own_frames())

    def native_frames(self) -> Iterator[tuple[float, np.ndarray | Yuv]]:
        """As `frames`, but left as YUV where `write_video` can take that as it is."""
        convert = self._converter(None, "rgb24")
        return ((time_s, convert.native(frame)) for time_s, frame in self._own_frames())

    def frame_times(self) -> np.ndarray:
        """The times that `frames` gives, found without decoding where the packets tell them."""
        times_s = None if self.survey.picture.interlaced else self.packet_times(self.start_s, self.end_s)
        return np.array([time_s for time_s, _ in self._own_frames()]) if times_s is None else times_s

    def packet_times(self, start_s: float, end_s: float) -> np.ndarray | None:
        """The times of the picture's packets in a range, ascending; None if some have no time."""
        file, picture, times_s = self.file, self.survey.picture, []
        for packet in file.packets(picture.stream_index, start_s):
            if picture.decoder_lag_s is not None:
                packet.pts = packet.dts
            if packet.size and not packet.is_discard:
                if packet.pts is None:
                    return None
                times_s.append(file.clock.time_s(packet))
                if min(times_s[-32:]) > end_s:  # frames are stored out of order, but not by so many
                    break
        found_s = np.unique(times_s)
        return found_s[(found_s >= max(start_s, picture.first_s) - SAME_S) & (found_s < end_s - SAME_S)]

    def even_frames(
        self, rate_hz: float, size_px: tuple[int, int], pixel_format: PixelFormat = "rgb24"
    ) -> Iterator[np.ndarray]:
        """The frame nearest to `start_s + k / rate_hz` for k = 0, 1, …, up to `end_s`.

        A frame that serves several ticks is the same array each time.
        """
        return self._at_ticks(self._ticks_s(rate_hz), self._converter(size_px, pixel_format), size_px)

    def even_planes(
        self, rate_hz: float, size_px: tuple[int, int], used_px: tuple[int, int]
    ) -> Iterator[Yuv]:
        """As `even_frames`, but only to be read. The caller mostly shrinks them to `used_px`."""
        return self._at_ticks(self._ticks_s(rate_hz), self._converter(size_px, "rgb24").planes, used_px)

    def frames_at(
        self, times_s: np.ndarray, size_px: tuple[int, int], pixel_format: PixelFormat = "rgb24"
    ) -> Iterator[np.ndarray]:
        """As `even_frames`, for any ascending times. It decodes only what they need, in one pass."""
        return self._at_ticks(times_s, self._converter(size_px, pixel_format), size_px)

    def frame_at(self, time_s: float, size_px: tuple[int, int] | None = None) -> np.ndarray:
        """The H×W×3 RGB frame of the range that is nearest to a time."""
        time_s = max(min(time_s, self.end_s - 1 / self.fps), self.start_s)
        frames = self._frames_from(time_s, lambda other_s: other_s < time_s - 1)
        return self._converter(size_px, "rgb24")(next(_nearest(frames, np.array([time_s]))))

    def stereo_blocks(self, rate_hz: int = 48_000) -> Iterator[np.ndarray]:
        """(2, N) float32 in blocks that run without a gap from `start_s` to `end_s`, for listening."""
        start_s, end_s = self.start_s - self.sound_delay_s, self.end_s - self.sound_delay_s
        return sound_between(*self.heard, start_s, end_s, rate_hz, to_stereo)

    def sound_blocks(self, rate_hz: int = 16_000) -> Iterator[np.ndarray]:
        """Mono float32 in blocks that run without a gap from `start_s` to `end_s`, for analysis."""
        return to_mono(self.stereo_blocks(rate_hz))

    def sound(self, rate_hz: int = 16_000) -> np.ndarray:
        return np.concatenate(list(self.sound_blocks(rate_hz)))

    def _converter(self, size_px: tuple[int, int] | None, pixel_format: PixelFormat) -> Converter:
        return Converter(self.survey.picture, size_px or (self.width, self.height), pixel_format)

    def _ticks_s(self, rate_hz: float) -> np.ndarray:
        return self.start_s + np.arange(max(1, math.ceil((self.duration_s - SAME_S) * rate_hz))) / rate_hz

    def _at_ticks(
        self, ticks_s: np.ndarray, convert: Callable[[av.VideoFrame], Pixels], used_px: tuple[int, int]
    ) -> Iterator[Pixels]:
        def is_spare(time_s: float) -> bool:
            first, stop = np.searchsorted(ticks_s, (time_s - 0.9 / self.fps, time_s + 0.9 / self.fps))
            return bool(first == stop)

        frames, last = self._frames_from(float(ticks_s[0]), is_spare, self._shows_blocks(used_px)), None
        for frame in _nearest(frames, ticks_s):
            if frame is not last:
                last, pixels = frame, convert(frame)
            yield pixels

    def _shows_blocks(self, size_px: tuple[int, int]) -> bool:
        """Deblocking is an eighth of decoding, and is lost on a richly coded picture that is much shrunk."""
        pixels = self.width * self.height
        bits_per_pixel = 8 * self.survey.byte_count / (self.length_s * self.fps * pixels)
        return bits_per_pixel < RICH_BITS_PER_PIXEL or pixels < 6 * size_px[0] * size_px[1]

    def _own_frames(self) -> Iterator[TimedFrame]:
        for time_s, frame in self._frames_from(self.start_s):
            if time_s >= self.end_s - SAME_S:
                return
            if time_s >= self.start_s - SAME_S:
                yield time_s, frame

    def _frames_from(
        self, from_s: float, is_spare: Callable[[float], bool] | None = None, deblock: bool = True
    ) -> Iterator[TimedFrame]:
        picture, empty = self.survey.picture, True
        frames = decoded_frames(
            self.file, picture, from_s + SAME_S, on_damage=self._note, is_spare=is_spare, deblock=deblock
        )
        try:
            for timed in as_shown(frames, picture):
                empty = False
                yield timed
        except av.FFmpegError as error:
            raise MediaError(f"{self.name} is damaged: its picture cannot be decoded.") from error
        if empty:
            raise MediaError(f"{self.name} is damaged: no frame from {from_s:.1f} s on can be decoded.")

    def _note(self, time_s: float) -> None:
        start = f"{self.name} has damaged frames"
        if not any(note.startswith(start) for note in self.notes):
            self.notes.append(f"{start}, the first at about {max(time_s, 0):.1f} s.")


def _nearest(frames: Iterator[TimedFrame], ticks_s: np.ndarray) -> Iterator[av.VideoFrame]:
    """For each tick the nearest frame. Ties go each way in turn, so that they add no delay on average."""
    (before_s, before), after, tie_s = next(frames), None, -SAME_S
    for tick_s in ticks_s.tolist():
        while tick_s > before_s + SAME_S and (after := after or next(frames, None)):
            lead_s = tick_s - (before_s + after[0]) / 2
            if abs(lead_s) < SAME_S:
                lead_s = tie_s
                tie_s = -tie_s
            if lead_s < 0:
                break
            (before_s, before), after = after, None
        yield before
