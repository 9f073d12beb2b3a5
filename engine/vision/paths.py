"""Points that are advected by coarse flow."""

from __future__ import annotations

import cv2
import numba
import numpy as np

from engine.vision.flow import CELL_PX


@numba.njit(cache=True)
def _sample(field: np.ndarray, x_px: float, y_px: float) -> tuple[float, float]:
    x = min(max(x_px / CELL_PX - 0.5, 0.0), field.shape[1] - 1.001)
    y = min(max(y_px / CELL_PX - 0.5, 0.0), field.shape[0] - 1.001)
    column, row, across, down = int(x), int(y), 0.0, 0.0
    for near_row in (row, row + 1):
        for near_column in (column, column + 1):
            weight = (1 - abs(y - near_row)) * (1 - abs(x - near_column))
            across += weight * field[near_row, near_column, 0]
            down += weight * field[near_row, near_column, 1]
    return across, down


def advect(flow: np.ndarray, points_px: np.ndarray, frame: int) -> np.ndarray:
    """(T, P, 2) where the (P, 2) float32 points of one frame are in every frame."""
    paths = np.empty((len(flow), len(points_px), 2), np.float32)
    paths[frame] = points_px
    _advect(flow, paths, frame)
    return paths


@numba.njit(cache=True, nogil=True)
def _advect(flow: np.ndarray, paths: np.ndarray, frame: int) -> None:
    for t in range(frame + 1, len(flow)):
        field = flow[t]
        for p in range(paths.shape[1]):
            x, y = np.float64(paths[t - 1, p, 0]), np.float64(paths[t - 1, p, 1])
            across, down = _sample(field, x, y)
            across, down = _sample(field, x + across, y + down)  # the flow is stored where the motion ends
            paths[t, p, 0], paths[t, p, 1] = x + across, y + down
    for t in range(frame, 0, -1):
        field = flow[t]
        for p in range(paths.shape[1]):
            x, y = np.float64(paths[t, p, 0]), np.float64(paths[t, p, 1])
            across, down = _sample(field, x, y)
            paths[t - 1, p, 0], paths[t - 1, p, 1] = x - across, y - down


def sampled_along(maps: np.ndarray, paths_px: np.ndarray) -> np.ndarray:
    """(T, P, …) the values along (T, P, 2) paths of (T, H/4, W/4, …) maps."""
    cells = paths_px / CELL_PX - 0.5
    sampled = [
        cv2.remap(field, at[None], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
        for field, at in zip(maps, cells, strict=True)
    ]
    return np.stack(sampled)
