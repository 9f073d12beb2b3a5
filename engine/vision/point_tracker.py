"""Chooses the points of a view, and turns their patches' changes into series."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from engine.parallel import side_by_side
from engine.series import autocovariance, fluctuation, high_passed, locally_normalized, smooth, standardized
from engine.vision import patches
from engine.vision.changes import Changes
from engine.vision.flow import blurred, camera_flow
from engine.vision.paths import advect, sampled_along
from engine.vision.points import ACTIVITY, BRIGHTNESS, EFFORT, JOLT, OPENING, SIGNED, STEPS_PER_UNIT, Points
from engine.vision.shots import bridged

GRID_PX = 8
# Of small patches, and of patches twice as wide. More gain nothing, except on the lips of a missed face.
COUNTS, COUNTS_FOR_LIPS = (200, 80), (320, 80)
SEEDED_AT = (1 / 2, 1 / 3)  # of the view, for each size, so that a thing that is hidden once has points
RIDGE = 0.7
MEMORY_S = 0.6  # beyond this, a series resembles itself only through rhythm
# A mouth that opens drops, grows taller, darkens and gains level edges.
_OPENS = {patches.SHIFT_Y: 0.9, patches.STRETCH_Y: 1.0, patches.BRIGHTNESS: -0.7, patches.EDGES: 0.5}


@dataclass(frozen=True, eq=False)
class View:
    """The frames of a chunk that one camera set-up shows, however often the picture cuts away from it.

    Its arrays are those of `Changes`.
    """

    frames: np.ndarray
    pictures: tuple[np.ndarray, np.ndarray]
    flow: np.ndarray
    camera: np.ndarray
    residual: np.ndarray
    chroma: np.ndarray
    breaks: np.ndarray
    repeats: np.ndarray
    rate_hz: float

    @classmethod
    def of(cls, changes: Changes, frames: np.ndarray, rate_hz: float) -> View:
        own = slice(None) if len(frames) == len(changes.breaks) else frames  # a slice copies nothing
        (grey, half), starts = changes.pictures, changes.breaks[frames] | (frames == 0)
        maps = changes.flow[own], changes.camera[own], changes.residual[own], changes.chroma[own]
        return cls(frames, (grey[own], half[own]), *maps, starts, changes.repeats[own], rate_hz)


def track_points(view: View, *, for_lips: bool = False) -> Points:
    """The points that change most, at two sizes."""
    track = partial(_track_level, view, blurred(view.residual, 1), COUNTS_FOR_LIPS if for_lips else COUNTS)
    series, covariances, paths_px, odds = map(np.concatenate, zip(*side_by_side(track, (0, 1)), strict=True))
    return Points(view.frames, series, covariances, paths_px, (odds / odds.sum()).astype(np.float32))


def compile_kernels() -> None:
    """Has numba compile now what the first analysis after installing would wait for."""
    still, flags = np.zeros((3, 64, 64), np.uint8), np.zeros(3, bool)
    flow = np.zeros((3, 16, 16, 2), np.float32)
    maps = flow, camera_flow(flow), flow[..., 0], flow.astype(np.uint8)
    track_points(View(np.arange(3), (still, still[:, :32, :32]), *maps, flags, flags, 25))


def _track_level(
    view: View, residual: np.ndarray, counts: tuple[int, int], level: int
) -> tuple[np.ndarray, ...]:
    shrink, size_px = 2**level, view.pictures[0].shape[:0:-1]
    step_px = GRID_PX * shrink
    grid = np.meshgrid(*(np.arange(step_px / 2, side, step_px, dtype=np.float32) for side in size_px))
    seeds_px, frame = np.stack(grid, axis=-1).reshape(-1, 2), int(SEEDED_AT[level] * len(view.frames))
    paths_px = advect(view.flow, view.camera, view.chroma, seeds_px, frame)
    busy = fluctuation(sampled_along(residual, paths_px), view.rate_hz)
    # Standing out from the surroundings counts too, or one busy corner would take every point.
    around = cv2.GaussianBlur(busy.reshape(grid[0].shape), (0, 0), 5 / shrink).ravel()
    paths_px = paths_px[:, np.argsort(-busy / (around + 0.1 * around.mean() + 1e-6) ** 0.6)[: counts[level]]]

    changes = patches.patch_changes(view.pictures[level], paths_px / shrink)
    changes[..., patches.SHIFT] *= shrink
    changes[..., patches.SHIFT] += sampled_along(view.flow, paths_px) - view.camera[:, None]
    changes = bridged(changes, view.breaks, view.repeats)
    series = _series(changes, view.rate_hz)
    covariances = autocovariance(series, math.ceil(MEMORY_S * view.rate_hz)).astype(np.float16)
    stored = np.rint(series * STEPS_PER_UNIT).clip(-127, 127).astype(np.int8)
    odds = shrink * (fluctuation(changes[..., patches.DEFORMATION], view.rate_hz) + 1e-3)
    return stored, covariances, paths_px.swapaxes(0, 1).astype(np.float16), odds**1.5


def _series(changes: np.ndarray, rate_hz: float) -> np.ndarray:
    """(P, 15, T) from (T, P, 10) changes."""
    acceleration = np.gradient(changes[..., patches.SHIFT], axis=0)
    jolt = np.hypot(acceleration[..., :1], acceleration[..., 1:])
    sizes = changes[..., patches.CHANGE :]
    signed = [changes[..., : patches.CHANGE], acceleration]
    normal = locally_normalized(np.concatenate([sizes, jolt, *signed], axis=-1), rate_hz)
    effort = high_passed(np.log(smooth(sizes[..., 0] + sizes[..., 1], 0.06 * rate_hz) + 0.2), rate_hz, 1.5)

    series = np.empty((changes.shape[1], SIGNED.stop, len(changes)), np.float32)
    series[:, ACTIVITY.start] = standardized(normal[..., 0] + normal[..., 1]).T
    series[:, JOLT.start], series[:, EFFORT.start] = normal[..., 2].T, standardized(effort).T
    own = np.ascontiguousarray(normal[..., 3:].transpose(1, 2, 0))
    series[:, BRIGHTNESS.start] = own[:, patches.BRIGHTNESS]
    series[:, OPENING.start] = standardized(normal[..., 3:][..., list(_OPENS)] @ list(_OPENS.values())).T
    covariance = own @ own.mT / len(changes) + RIDGE * np.eye(own.shape[1], dtype=np.float32)
    series[:, SIGNED] = np.linalg.inv(np.linalg.cholesky(covariance)) @ own
    return series
