"""Reading pixels and flow from a stretch.

A point is the complex number x + iy, in work pixels. A pose is a pair of them: it scales and turns a point
by multiplying it, then shifts it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from engine.features.stretch import FLOW_STEP_PX, Stretch

# Shading changes brightness far more than hue, so hue says more about what belongs together.
_CHANNEL_WEIGHTS = (0.5, 1.5, 1.5)
_WEIGHTED = np.diag(_CHANNEL_WEIGHTS).astype(np.float32)

Points = TypeVar("Points", complex, np.ndarray)


class Pose(NamedTuple):
    turn: complex
    shift: complex

    def __call__(self, points: Points) -> Points:
        return self.turn * points + self.shift

    def after(self, first: Pose) -> Pose:
        return Pose(self.turn * first.turn, self.turn * first.shift + self.shift)

    def moved(self, by: complex) -> Pose:
        return Pose(self.turn, self.shift + by)

    @property
    def inverse(self) -> Pose:
        return Pose(1 / self.turn, -self.shift / self.turn)

    @property
    def matrix(self) -> np.ndarray:
        turn, shift = self
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


AT_REST = Pose(1, 0)


def shrunk(factor: float) -> Pose:
    """From the pixels of a picture that is `factor` times smaller to those of the picture."""
    return Pose(factor, (factor - 1) / 2 * (1 + 1j))


@lru_cache(maxsize=16)
def grid(height: int, width: int) -> np.ndarray:
    """(height, width) complex64: each pixel's own place. Callers share it, and must not change it."""
    return (np.arange(width) + 1j * np.arange(height)[:, None]).astype(np.complex64)


def resampled(image: np.ndarray, pose: Pose, size_px: tuple[int, int], *, extend: bool = True) -> np.ndarray:
    """The image at `pose(p)` for each pixel p of a (width, height). Past its edge it extends, or is 0."""
    border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, pose.matrix, size_px, flags=flags, borderMode=border)


def colours(stretch: Stretch, frame: int, pose: Pose, size_px: tuple[int, int]) -> np.ndarray:
    """(height, width, 3) float32 weighted YUV of a frame at `pose(p)` for each pixel p."""
    fineness = 1 if abs(pose.turn) < 1.7 else 2  # against aliasing
    fine, fine_size_px = pose.after(shrunk(1 / fineness)), (fineness * size_px[0], fineness * size_px[1])
    planes = [resampled(plane[frame], fine, fine_size_px) for plane in (stretch.grey, stretch.chroma)]
    pixels = cv2.merge(planes)
    if fineness > 1:
        pixels = cv2.resize(pixels, size_px, interpolation=cv2.INTER_AREA)
    return cv2.transform(pixels.astype(np.float32), _WEIGHTED)


def flow_at(stretch: Stretch, frame: int, points: np.ndarray) -> np.ndarray:
    """How far each of (N,) points has come since the frame before."""
    cells = ((points + (0.5 + 0.5j)) / FLOW_STEP_PX - (0.5 + 0.5j)).astype(np.complex64, copy=False)
    where = cells.view(np.float32).reshape(1, -1, 2)
    flow = cv2.remap(stretch.flow[frame], where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return flow.view(np.complex64).ravel()


def step_towards(stretch: Stretch, frame: int, step: int, points: np.ndarray) -> np.ndarray:
    """How far (N,) points move from `frame - step` to `frame`, where `step` is 1 or −1."""
    if step < 0:
        return -flow_at(stretch, frame + 1, points)
    return flow_at(stretch, frame, points + flow_at(stretch, frame, points))


def middle(moves: np.ndarray) -> np.ndarray:
    """The median of x and of y along the last axis, far sooner than `np.median` gives it."""
    half = moves.shape[-1] // 2
    return np.sort(moves.real)[..., half] + 1j * np.sort(moves.imag)[..., half]


def in_picture(stretch: Stretch, points: np.ndarray) -> np.ndarray:
    height, width = stretch.grey.shape[1:]
    return (abs(points.real - (width - 1) / 2) <= width / 2) & (
        abs(points.imag - (height - 1) / 2) <= height / 2
    )


def bell(deviations: np.ndarray) -> np.ndarray:
    """A Gaussian with a peak of 1 that never quite reaches 0."""
    return np.exp(-0.5 * np.minimum(deviations, 9) ** 2)


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest that is set; very far if none is."""
    return np.minimum(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), 1e4)


def pieces_with(mask: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The connected pieces of a bool mask that hold a marked pixel."""
    count, pieces = cv2.connectedComponents(mask.view(np.uint8))
    marked = np.zeros(count, bool)
    marked[pieces[marks & mask]] = True
    return marked[pieces]


def shots(stretch: Stretch) -> list[range]:
    """The frames between cuts."""
    return [range(shot.start, shot.stop) for shot in stretch.shots()]


def around(frame: int, reach: float, shot: range) -> range:
    """The frames of a shot within `reach` frames of one."""
    return range(max(shot.start, frame - int(reach)), min(shot.stop, frame + int(reach) + 1))
