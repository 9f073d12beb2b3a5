"""A clip as a run of stretches: a few seconds of small frames and their flow, held in memory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise

import cv2
import numpy as np

from engine.media import Clip
from engine.parallel import read_ahead
from engine.progress import Progress, Update, ignore

WORK_PIXELS = 320 * 200
FLOW_STEP_PX = 4
USUAL_S = 12.0  # long enough for a weak source to beat chance, short enough to hold two
FASTEST_HZ = 32.0  # what makes a sound shows little above half of this
SHORTEST_SIDE_PX = 64  # the flow needs room for its patches


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames on an even clock. H×W is the work size; each side is a multiple of 8.

    Attributes
    ----------
    times_s : (T,)
    grey : (T, H, W) uint8 luma.
    chroma : (T, H, W, 2) uint8 U and V.
    detail : (T, 2H, 2W) uint8 luma.
    flow : (T, H/4, W/4, 2) float32: what is at p in frame t was at p − flow[t] in frame t−1, in work pixels.
    residual : (T, H/4, W/4) float32: the change from frame t−1 that the flow leaves, in grey levels.
    cuts : (T,) bool: frame t starts a new shot, and its flow is zero.
    """

    times_s: np.ndarray
    grey: np.ndarray
    chroma: np.ndarray
    detail: np.ndarray
    flow: np.ndarray
    residual: np.ndarray
    cuts: np.ndarray
    rate_hz: float

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, part: slice) -> Stretch:
        arrays = {name: value[part] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Stretch(**arrays, rate_hz=self.rate_hz)

    @property
    def size_px(self) -> tuple[int, int]:
        return self.grey.shape[2], self.grey.shape[1]

    def frame_at(self, time_s: float) -> int | None:
        """The frame nearest to a time, or None if the time lies outside."""
        frame = round((time_s - self.times_s[0]) * self.rate_hz)
        return frame if 0 <= frame < len(self) else None

    def shots(self) -> list[slice]:
        """The frames between cuts."""
        starts = np.flatnonzero(self.cuts[1:]) + 1
        return [slice(first, last) for first, last in pairwise([0, *starts.tolist(), len(self)])]


# A short clip stays decoded, so that a correction that follows an analysis starts at once.
_latest: dict[tuple[object, ...], Stretch] = {}


def analysis_rate_hz(clip: Clip) -> float:
    return clip.fps / math.ceil(clip.fps / FASTEST_HZ)


def stretches(clip: Clip, progress: Progress = ignore) -> Iterator[Stretch]:
    """The clip in equal stretches of 9 to 18 s, or whole if shorter. Decoding runs ahead of the caller."""
    key = clip.path, clip.fingerprint, clip.start_s, clip.end_s
    if (known := _latest.get(key)) is not None:
        yield known
        return
    _latest.clear()
    rate_hz = analysis_rate_hz(clip)
    frame_count = math.ceil(clip.duration_s * rate_hz)
    edges = np.linspace(0, frame_count, max(1, round(clip.duration_s / USUAL_S)) + 1).astype(int).tolist()
    # Enlarging a small picture gives its parts more points each, but soon only costs time.
    pixels = min(WORK_PIXELS, clip.width * clip.height * 3 // 4)
    width, height = (max(side, SHORTEST_SIDE_PX) for side in clip.size_for(pixels, 8))
    pictures = clip.even_frames(rate_hz, (2 * width, 2 * height), "yuv420p")
    with closing(read_ahead(pictures, round(USUAL_S * rate_hz / 3))) as frames:
        before = None
        for first, last in pairwise(edges):
            builder = _Builder(last - first, width, height, before)
            for planes in islice(frames, last - first):
                builder.add(planes)
                if builder.count % 16 == 1:
                    progress(Update(0.95 * (first + builder.count) / frame_count, "Watching and listening"))
            if builder.count == 0:
                return
            before = builder.before
            if len(edges) == 2:
                _latest[key] = builder.finish(clip.start_s, rate_hz)
                yield _latest[key]
            else:
                yield builder.finish(clip.start_s + first / rate_hz, rate_hz)
            del builder  # before the next one takes its room


class _Builder:
    """Takes frames one at a time, and finds the flow into each."""

    def __init__(self, room: int, width: int, height: int, before: np.ndarray | None) -> None:
        self.count, self.before = 0, before
        self.detail = np.empty((room, 2 * height, 2 * width), np.uint8)
        self.grey = np.empty((room, height, width), np.uint8)
        self.chroma = np.empty((room, height, width, 2), np.uint8)
        self.flow = np.zeros((room, height // FLOW_STEP_PX, width // FLOW_STEP_PX, 2), np.float32)
        self.residual = np.zeros(self.flow.shape[:3], np.float32)
        self.mismatch = np.zeros(room)
        self.grid = np.dstack(np.meshgrid(np.arange(width // 2), np.arange(height // 2))).astype(np.float32)
        self.dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self.dis.setFinestScale(0)
        self.dis.setPatchStride(3)
        self.dis.setGradientDescentIterations(8)

    def add(self, planes: np.ndarray) -> None:
        t, (height, width) = self.count, self.grey.shape[1:]
        self.detail[t] = planes[: 2 * height]
        cv2.merge(list(planes[2 * height :].reshape(2, height, width)), self.chroma[t])
        cv2.resize(self.detail[t], (width, height), self.grey[t], interpolation=cv2.INTER_AREA)
        now = halved(self.grey[t])
        if self.before is not None:
            back = self.dis.calc(halved(now), halved(self.before), None)
            self.flow[t] = -FLOW_STEP_PX * back
            origins = cv2.scaleAdd(cv2.resize(back, now.shape[::-1]), 2, self.grid)
            moved = cv2.remap(self.before, origins, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            self.residual[t] = halved(cv2.absdiff(now, moved).astype(np.float32))
            contrast = cv2.meanStdDev(now)[1].item() + 8
            self.mismatch[t] = cv2.mean(self.residual[t])[0] / contrast
        self.count, self.before = t + 1, now

    def finish(self, start_s: float, rate_hz: float) -> Stretch:
        # Flow cannot explain a cut, and explains its neighbours; a flash or a whip pan spoils those too.
        around = np.pad(self.mismatch, 2)
        worst_neighbour = np.max([around[:-4], around[1:-3], around[3:-1], around[4:]], axis=0)
        cuts = self.mismatch > np.maximum(0.2, 2.5 * worst_neighbour)
        self.flow[cuts] = self.residual[cuts] = 0
        times_s = start_s + np.arange(len(cuts)) / rate_hz
        arrays = self.grey, self.chroma, self.detail, self.flow, self.residual
        return Stretch(times_s, *arrays, cuts, rate_hz)[: self.count]


def halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
