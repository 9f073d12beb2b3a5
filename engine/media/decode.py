"""Decode the picture into progressive frames on the player's clock."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av

from engine.media.container import MediaFile
from engine.parallel import cores

DECODER_VERSION = f"{av.__version__} {av.ffmpeg_version_info}"
MOST_THREADS = 8  # each holds frames of its own

TimedFrame = tuple[float, av.VideoFrame]


@dataclass(frozen=True)
class Picture:
    """What a file's picture is like.

    Attributes
    ----------
    width, height : as shown, upright and in square pixels.
    first_s, last_s, end_s : when the first frame appears, when the last one does, and when that goes.
    crop_px : what the container hides of a stored frame, at the left, top, right and bottom.
    transposed, flipped_x, flipped_y : what stands a stored frame upright, in that order.
    decoder_lag_s : for a container that stores frames in slots with no times (AVI), how far the
        decoder runs behind the slots. None for the others.
    """

    stream_index: int
    codec: str
    pixel_format: str = ""
    width: int = 0
    height: int = 0
    fps: float = 25.0
    first_s: float = 0.0
    last_s: float = 0.0
    end_s: float = float("inf")
    pixel_aspect: float = 1.0
    crop_px: tuple[int, ...] = (0, 0, 0, 0)
    transposed: bool = False
    flipped_x: bool = False
    flipped_y: bool = False
    interlaced: bool = False
    high_dynamic_range: bool = False
    decoder_lag_s: float | None = None

    def cropped(self, width: int, height: int) -> tuple[int, int]:
        """What is left of a stored frame's size. Cropping that would leave nothing is ignored."""
        left, top, right, bottom = self.crop_px
        size_px = width - left - right, height - top - bottom
        return size_px if min(size_px) > 0 else (width, height)


def decoded_frames(
    file: MediaFile,
    picture: Picture,
    from_s: float = 0.0,
    *,
    on_damage: Callable[[float], None] = lambda time_s: None,
    is_spare: Callable[[float], bool] | None = None,
    threads: bool = True,
    deblock: bool = True,
) -> Iterator[TimedFrame]:
    """Frames in ascending time, from one at or before `from_s`.

    A frame whose time `is_spare` is not even decoded, unless others are built from it.
    """
    in_slots = picture.decoder_lag_s is not None
    lag_s, decoder, last_s = picture.decoder_lag_s or 0.0, None, None
    for packet in file.packets(picture.stream_index, from_s - 4 * lag_s):
        if decoder is None:
            decoder = packet.stream.codec_context
            decoder.options = file.decoder_options | ({} if deblock else {"skip_loop_filter": "all"})
            decoder.thread_type, decoder.thread_count = "AUTO", _thread_count() if threads else 1
            tick_s = float(packet.stream.time_base)
        if is_spare and packet.pts is not None and not (in_slots or picture.interlaced):
            decoder.skip_frame = "NONREF" if is_spare(file.clock.time_s(packet)) else "DEFAULT"
        try:
            frames = packet.decode()
        except av.FFmpegError:
            file.limits.check_picture(file.name, decoder.width, decoder.height)
            on_damage(last_s or from_s)
            continue
        for frame in frames:
            file.limits.check_picture(file.name, frame.width, frame.height)
            ticks = frame.dts if in_slots else frame.best_effort_timestamp
            if ticks is not None:
                time_s = ticks * tick_s - file.clock.origin_s - lag_s
            else:
                time_s = picture.first_s if last_s is None else last_s + 1 / picture.fps
            if frame.is_corrupt:
                on_damage(time_s)
            # A time that runs backwards, or past the end of the file, cannot be true.
            if (last_s is None or time_s > last_s) and time_s < picture.end_s:
                last_s = time_s
                yield time_s, frame
    if last_s is not None and last_s < picture.last_s - 0.5 and not (is_spare and is_spare(picture.last_s)):
        on_damage(last_s)


def _thread_count() -> int:
    """One more than the cores, as some thread is always waiting for another's frame."""
    return min(cores() + (cores() > 1), MOST_THREADS)


def as_shown(frames: Iterable[TimedFrame], picture: Picture) -> Iterator[TimedFrame]:
    """Crops and deinterlaces the frames that need it, and letterboxes those whose shape changes."""
    shape = picture.height / picture.width if picture.transposed else picture.width / picture.height

    def kind(timed: TimedFrame) -> tuple[int, int, str, bool]:
        return timed[1].width, timed[1].height, timed[1].format.name, timed[1].interlaced_frame

    for (width, height, pixel_format, interlaced), run in itertools.groupby(frames, kind):
        filters = [("yadif", "mode=send_frame")] if interlaced and height > 4 else []
        shown_width, shown_height = picture.cropped(width, height)
        if (shown_width, shown_height) != (width, height):
            left, top, _, _ = picture.crop_px
            filters.append(("crop", f"{shown_width}:{shown_height}:{left}:{top}:exact=1"))
        if picture.pixel_aspect == 1 and abs(shown_width / shown_height / shape - 1) > 0.05:
            wide, high = sorted((picture.width, picture.height), reverse=shape > 1)
            wide, high = wide + wide % 2, high + high % 2
            filters += [
                ("scale", f"{wide}:{high}:force_original_aspect_ratio=decrease:force_divisible_by=2"),
                ("pad", f"{wide}:{high}:-1:-1"),
            ]
        yield from _filtered(run, (width, height), pixel_format, filters)


def _filtered(
    frames: Iterable[TimedFrame], size_px: tuple[int, int], pixel_format: str, filters: list[tuple[str, str]]
) -> Iterator[TimedFrame]:
    """Through FFmpeg filters that give one frame for each that they take."""
    if not filters:
        yield from frames
        return
    graph = av.filter.Graph()
    source = graph.add_buffer(None, *size_px, pixel_format, time_base=Fraction(1, 1000))
    graph.link_nodes(source, *itertools.starmap(graph.add, filters), graph.add("buffersink")).configure()
    times_s: deque[float] = deque()
    for time_s, frame in itertools.chain(frames, [(0.0, None)]):
        times_s.append(time_s)
        graph.vpush(frame)
        while True:
            try:
                done = graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                break
            yield times_s.popleft(), done
