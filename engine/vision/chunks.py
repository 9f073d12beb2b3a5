"""The vision stage: a clip as a run of chunks, each with all that is measured in a few seconds of picture."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import numpy as np

from engine.media import Clip
from engine.progress import Progress, Update
from engine.vision import shots
from engine.vision.changes import Changes, measuring
from engine.vision.detection import FaceDetector
from engine.vision.faces import FaceTracklet
from engine.vision.flow import CELL_PX
from engine.vision.frames import analysis_rate_hz, halved, work_size_px
from engine.vision.points import Points

SHORTEST_VIEW_S = 1.0
MOTION_CELL_PX = 2 * CELL_PX
LEVELS_PER_PX = 2.0  # the change in grey levels that a speed of one pixel a frame counts as


@dataclass(frozen=True, eq=False)
class Still:
    frame: int
    rgb: np.ndarray


@dataclass(frozen=True, eq=False)
class Chunk:
    """T frames on an even clock.

    Attributes
    ----------
    size_px : the work size, in whose pixels the points move.
    cuts : (T,) whether a frame starts a new shot.
    views, stills : the point tracklets of each view, and one frame of it, from near its middle.
    motion : (T, H/8, W/8) float16: the change that flow leaves, plus the speed against the camera.
    """

    times_s: np.ndarray
    rate_hz: float
    size_px: tuple[int, int]
    cuts: np.ndarray
    faces: tuple[FaceTracklet, ...]
    views: tuple[Points, ...]
    stills: tuple[Still, ...]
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


@contextmanager
def extracting(clip: Clip, detector: FaceDetector, progress: Progress) -> Iterator[Iterator[Chunk]]:
    """The clip's chunks. Work on the first starts at once, while the caller may still read the sound."""

    def chunks(steps: Iterator[Changes | float]) -> Iterator[Chunk]:
        for step in steps:
            if isinstance(step, Changes):
                yield _chunk(clip, step, for_lips=detector.misses_many)
            else:
                progress(Update(step, "Analysing the picture"))

    with measuring(clip, detector) as steps:
        yield chunks(steps)


def _chunk(clip: Clip, changes: Changes, *, for_lips: bool) -> Chunk:
    from engine.vision.point_tracker import View, track_points  # numba loads while frames are decoded

    rate_hz, numbers = analysis_rate_hz(clip), shots.group_views(changes.thumbnails, changes.breaks)
    views, stills = [], []
    for number in np.flatnonzero(np.bincount(numbers) >= max(3, SHORTEST_VIEW_S * rate_hz)):
        frames = np.flatnonzero(numbers == number)
        views.append(track_points(View.of(changes, frames, rate_hz), for_lips=for_lips))
        middle = frames[len(frames) // 2]
        nearest = min(changes.colours, key=lambda t: (numbers[t] != number, abs(t - middle)))
        stills.append(Still(nearest, changes.colours[nearest]))
    return Chunk(
        changes.start_s + np.arange(len(numbers)) / rate_hz,
        rate_hz,
        work_size_px(clip),
        shots.without_flashes(changes.breaks, numbers, rate_hz),
        changes.faces,
        tuple(views),
        tuple(stills),
        _motion(changes),
    )


def _motion(changes: Changes) -> np.ndarray:
    count, height, width = changes.residual.shape
    # The frames are stacked into one tall picture, which OpenCV takes in one call.
    flows = zip(np.moveaxis(changes.flow, -1, 0), changes.camera.T, strict=True)
    speed = cv2.magnitude(*((own - camera[:, None, None]).reshape(-1, width) for own, camera in flows))
    cells = halved(cv2.scaleAdd(speed, LEVELS_PER_PX, changes.residual.reshape(-1, width)))
    motion = shots.bridged(cells.reshape(count, height // 2, -1), changes.breaks, changes.repeats)
    return motion.astype(np.float16)
