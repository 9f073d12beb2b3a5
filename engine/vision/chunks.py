"""The vision stage: a clip as a run of chunks, each with all that is measured in a few seconds of picture."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from engine.media import Clip
from engine.parallel import read_ahead
from engine.progress import Progress, Update
from engine.series import even_slices
from engine.vision import shots
from engine.vision.detection import Cascade, FaceDetector
from engine.vision.faces import FaceTracker, FaceTracklet
from engine.vision.flow import CoarseFlow, camera_flow
from engine.vision.frames import Frame, analysis_rate_hz, halved, read_frames, work_size_px
from engine.vision.points import COUNTS, COUNTS_FOR_LIPS, Points, View, track_points

CHUNK_S = 12.0  # long enough for a weak source to beat chance
SHORTEST_VIEW_S = 1.0
MOTION_CELL_PX = 8
_READ_AHEAD_PIXELS = 10**8


@dataclass(frozen=True, eq=False)
class Chunk:
    """T frames on an even clock.

    Attributes
    ----------
    size_px : the work size, in whose pixels the points move.
    cuts : (T,) whether a frame starts a new shot.
    views, pictures : the point tracklets of each view, and one RGB frame of it, from its middle.
    motion : (T, H/8, W/8, 2) float16: the change that flow leaves, and the speed against the camera.
    """

    times_s: np.ndarray
    rate_hz: float
    size_px: tuple[int, int]
    cuts: np.ndarray
    faces: tuple[FaceTracklet, ...]
    views: tuple[Points, ...]
    pictures: tuple[np.ndarray, ...]
    motion: np.ndarray

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def change_times_s(self) -> np.ndarray:
        """Each series tells the change from the frame before, which happens between the two."""
        return self.times_s - 0.5 / self.rate_hz

    def frame_at(self, time_s: float) -> int | None:
        """The frame nearest to a time, or None if the time lies outside."""
        frame = round((time_s - self.times_s[0]) * self.rate_hz)
        return frame if 0 <= frame < len(self) else None


def extract_chunks(clip: Clip, detector: FaceDetector, progress: Progress) -> Iterator[Chunk]:
    """The clip in equal chunks of 9 to 18 s, or whole if shorter. Decoding runs ahead of the caller."""
    rate_hz = analysis_rate_hz(clip)
    count = math.ceil(clip.duration_s * rate_hz)
    point_counts = COUNTS_FOR_LIPS if isinstance(detector, Cascade) else COUNTS  # it misses many faces
    builder = _Builder(work_size_px(clip), FaceTracker(detector, clip, rate_hz), point_counts, rate_hz)
    ahead = max(8, min(100, _READ_AHEAD_PIXELS // (clip.width * clip.height)))
    with closing(read_ahead(read_frames(clip), ahead)) as frames:
        for part in even_slices(count, CHUNK_S * rate_hz):
            for number, frame in enumerate(islice(frames, part.stop - part.start), part.start):
                builder.add(frame)
                if number % 16 == 0:
                    progress(Update(number / count, "Analysing the picture"))
            if builder.breaks:
                yield builder.take(clip.start_s + part.start / rate_hz)


class _Builder:
    """Takes frames one at a time, and keeps only small versions of them until a chunk is full."""

    def __init__(
        self, size_px: tuple[int, int], faces: FaceTracker, point_counts: tuple[int, int], rate_hz: float
    ) -> None:
        self._point_counts = point_counts
        self._size_px, self._faces, self._rate_hz = size_px, faces, rate_hz
        self._cells = size_px[0] // MOTION_CELL_PX, size_px[1] // MOTION_CELL_PX
        self._flow, self._is_break = CoarseFlow(size_px), shots.CutDetector()
        self._before: np.ndarray | None = None
        self._earlier_thumbnails = np.zeros((0, *self._cells[::-1]), np.uint8)
        self._rows: list[tuple[np.ndarray, ...]] = []
        self._colours: dict[int, np.ndarray] = {}
        self.breaks: list[bool] = []

    def add(self, frame: Frame) -> None:
        now = halved(frame.grey)
        before = now if self._before is None else self._before
        flow, residual = self._flow(before, now)
        is_break = self._is_break(now, residual)
        self._faces.add(frame, is_break)
        if is_break or len(self.breaks) % 16 == 0:
            self._colours[len(self.breaks)] = frame.rgb(self._size_px)
        difference = np.array(cv2.norm(now, before, cv2.NORM_L2SQR))
        self._rows.append((frame.grey, now, flow, residual, self._shrunk(now), difference))
        self.breaks.append(is_break)
        self._before = now

    def take(self, start_s: float) -> Chunk:
        grey, half, flow, residual, thumbnails, differences = map(np.array, zip(*self._rows, strict=True))
        breaks, colours = np.array(self.breaks), self._colours
        self._rows, self._colours, self.breaks = [], {}, []
        flow[breaks] = residual[breaks] = 0
        repeats = shots.find_repeats(np.sqrt(differences))
        breaks[self._dissolves(thumbnails)] = True
        numbers = shots.group_views(thumbnails, breaks)

        views, pictures = [], []
        for number in np.flatnonzero(np.bincount(numbers) >= max(3, SHORTEST_VIEW_S * self._rate_hz)):
            frames = np.flatnonzero(numbers == number)
            own = slice(None) if len(frames) == len(numbers) else frames
            starts = breaks[frames] | (frames == 0)
            view = View(
                frames, (grey[own], half[own]), flow[own], residual[own], starts, repeats[own], self._rate_hz
            )
            views.append(track_points(view, self._point_counts))
            middle = frames[len(frames) // 2]
            pictures.append(colours[min(colours, key=lambda t: (numbers[t] != number, abs(t - middle)))])

        own_flow = flow - camera_flow(flow)[:, None, None].astype(np.float32)
        changes = np.stack([residual, np.hypot(own_flow[..., 0], own_flow[..., 1])], axis=-1)
        motion = shots.bridged(np.array([self._shrunk(each) for each in changes]), breaks, repeats)
        return Chunk(
            start_s + np.arange(len(breaks)) / self._rate_hz,
            self._rate_hz,
            self._size_px,
            shots.without_flashes(breaks, numbers, self._rate_hz),
            self._faces.take(breaks, repeats),
            tuple(views),
            tuple(pictures),
            motion.astype(np.float16),
        )

    def _shrunk(self, image: np.ndarray) -> np.ndarray:
        return cv2.resize(image, self._cells, interpolation=cv2.INTER_AREA)

    def _dissolves(self, thumbnails: np.ndarray) -> np.ndarray:
        """One that the last chunk ended too soon to see is put at this one's first frame."""
        reach = round(max(shots.DISSOLVE_REACHES_S) * self._rate_hz) + 1
        earlier, self._earlier_thumbnails = self._earlier_thumbnails, thumbnails[-2 * reach :]
        return (
            shots.find_dissolves(np.concatenate([earlier, thumbnails]), self._rate_hz) - len(earlier)
        ).clip(0)
