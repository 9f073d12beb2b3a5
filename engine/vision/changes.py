"""What is measured frame by frame, and gathered for each chunk: flow, breaks and faces."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from engine.media import Clip
from engine.parallel import read_ahead
from engine.series import even_slices
from engine.vision import shots
from engine.vision.detection import FaceDetector
from engine.vision.faces import FaceTracker, FaceTracklet
from engine.vision.flow import CoarseFlow, camera_flow
from engine.vision.frames import Frame, analysis_rate_hz, halved, read_frames, work_size_px

CHUNK_S = 12.0  # long enough for a weak source to beat chance
_STEP_FRAMES = 16  # between two reports of progress, and between two pictures in colour
_FRAMES_AHEAD, _STEPS_AHEAD = 8, 24


@dataclass(frozen=True, eq=False)
class Changes:
    """T frames from `start_s`, small enough to hold.

    Attributes
    ----------
    pictures : (T, H, W) grey at the work size, and at half of it. `thumbnails` have an eighth.
    flow, residual : (T, H/4, W/4, …) from `CoarseFlow`; zero at a cut or a flash.
    camera : (T, 2) the flow of most of the picture.
    chroma : (T, H/4, W/4, 2) U and V.
    breaks : (T,) the cuts, flashes and dissolves.
    repeats : (T,) the frames that only repeat the one before.
    colours : RGB at the work size, by frame: each cut's, and two a second.
    """

    start_s: float
    pictures: tuple[np.ndarray, np.ndarray]
    thumbnails: np.ndarray
    flow: np.ndarray
    camera: np.ndarray
    residual: np.ndarray
    chroma: np.ndarray
    breaks: np.ndarray
    repeats: np.ndarray
    colours: dict[int, np.ndarray]
    faces: tuple[FaceTracklet, ...]


@contextmanager
def measuring(clip: Clip, detector: FaceDetector) -> Iterator[Iterator[Changes | float]]:
    """Equal chunks of 9 to 18 s, or one shorter; and between them, the share of the clip that is done.

    One thread decodes and another measures, from now on and about a chunk ahead of the caller.
    """
    with (
        read_ahead(read_frames(clip), _FRAMES_AHEAD) as frames,
        read_ahead(_measured(clip, detector, frames), _STEPS_AHEAD) as steps,
    ):
        yield steps


def _measured(clip: Clip, detector: FaceDetector, frames: Iterator[Frame]) -> Iterator[Changes | float]:
    rate_hz = analysis_rate_hz(clip)
    count = math.ceil(clip.duration_s * rate_hz)
    gatherer = _Gatherer(work_size_px(clip), FaceTracker(detector, clip, rate_hz), rate_hz)
    for part in even_slices(count, CHUNK_S * rate_hz):
        gatherer.start(part.stop - part.start)
        for number, frame in enumerate(islice(frames, part.stop - part.start), part.start):
            gatherer.add(frame)
            if number % _STEP_FRAMES == 0:
                yield number / count
        if gatherer.count:
            yield gatherer.take(clip.start_s + part.start / rate_hz)


class _Gatherer:
    def __init__(self, size_px: tuple[int, int], faces: FaceTracker, rate_hz: float) -> None:
        self._size_px, self._faces, self._rate_hz = size_px, faces, rate_hz
        self._flow, self._is_break = CoarseFlow(size_px), shots.CutDetector()
        self._before: np.ndarray | None = None
        self._earlier_thumbnails = np.zeros((0, size_px[1] // 8, size_px[0] // 8), np.uint8)

    def start(self, most_frames: int) -> None:
        self._most_frames, self.count = most_frames, 0
        self._columns, self._colours = list[np.ndarray](), dict[int, np.ndarray]()

    def add(self, frame: Frame) -> None:
        now = halved(frame.grey)
        before = now if self._before is None else self._before
        flow, residual = self._flow(before, now)
        is_break = self._is_break(now, residual)
        self._faces.add(frame, is_break)
        if is_break or self.count % _STEP_FRAMES == 0:
            self._colours[self.count] = frame.rgb(self._size_px)
        maps = flow, residual, frame.coarse_chroma()
        row = frame.grey, now, halved(halved(now)), *maps, is_break, cv2.norm(now, before)
        self._columns = self._columns or [
            np.empty((self._most_frames, *np.shape(each)), np.asarray(each).dtype) for each in row
        ]
        for column, each in zip(self._columns, row, strict=True):
            column[self.count] = each
        self._before, self.count = now, self.count + 1

    def take(self, start_s: float) -> Changes:
        grey, half, thumbnails, flow, residual, chroma, breaks, differences = (
            column[: self.count] for column in self._columns
        )
        flow[breaks] = residual[breaks] = 0
        repeats = shots.find_repeats(differences)
        breaks[self._dissolves(thumbnails)] = True
        faces, maps = self._faces.take(breaks, repeats), (flow, camera_flow(flow), residual, chroma)
        return Changes(start_s, (grey, half), thumbnails, *maps, breaks, repeats, self._colours, faces)

    def _dissolves(self, thumbnails: np.ndarray) -> np.ndarray:
        """One that the last chunk ended too soon to see is put at this one's first frame."""
        reach = round(max(shots.DISSOLVE_REACHES_S) * self._rate_hz) + 1
        earlier, self._earlier_thumbnails = self._earlier_thumbnails, thumbnails[-2 * reach :]
        frames = shots.find_dissolves(np.concatenate([earlier, thumbnails]), self._rate_hz)
        return (frames - len(earlier)).clip(0)
