"""Points that are advected by coarse flow, and go back to their own colour when flow loses them."""

from __future__ import annotations

import cv2
import numba
import numpy as np

from engine.vision.flow import CELL_PX

# In levels of U plus V. Luma is left out, as it changes with every shadow.
LOST_LEVELS, SAME_LEVELS = 24, 8
REACH_CELLS = 12
_AROUND = np.indices((2 * REACH_CELLS + 1,) * 2).reshape(2, -1).T - REACH_CELLS
_NEAREST_FIRST = _AROUND[np.argsort(np.hypot(*_AROUND.T), stable=True)][: round(np.pi * REACH_CELLS**2)]


def advect(
    flow: np.ndarray, camera: np.ndarray, chroma: np.ndarray, points_px: np.ndarray, frame: int
) -> np.ndarray:
    """(T, P, 2) where the (P, 2) float32 points of one frame are in every frame. See `Changes`."""
    paths_px = np.empty((len(flow), len(points_px), 2), np.float32)
    paths_px[frame] = points_px
    colours = sampled_along(chroma[frame, None], points_px[None])[0].astype(np.int64)
    for end in (len(flow), -1):
        _advect(flow, camera, chroma, colours, _NEAREST_FIRST, paths_px, frame, end)
    return paths_px


@numba.njit(cache=True, nogil=True)
def _advect(
    flow: np.ndarray,
    camera: np.ndarray,
    chroma: np.ndarray,
    colours: np.ndarray,
    around: np.ndarray,
    paths_px: np.ndarray,
    start: int,
    end: int,
) -> None:
    step = 1 if end > start else -1
    for t in range(start + step, end, step):
        field, panned, colour_map = flow[max(t, t - step)], camera[max(t, t - step)], chroma[t]
        for p in range(paths_px.shape[1]):
            x, y = np.float64(paths_px[t - step, p, 0]), np.float64(paths_px[t - step, p, 1])
            across, down = _sample(field, x, y)
            if step > 0:  # the flow is stored where the motion ends
                across, down = _sample(field, x + across, y + down)
            k = _nearest_alike(
                colour_map, colours[p, 0], colours[p, 1], around, x + step * across, y + step * down
            )
            if k < 0:  # it is hidden, and waits where it was
                across, down, k = np.float64(panned[0]), np.float64(panned[1]), 0
            paths_px[t, p, 0] = x + step * across + CELL_PX * around[k, 0]
            paths_px[t, p, 1] = y + step * down + CELL_PX * around[k, 1]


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


@numba.njit(cache=True)
def _nearest_alike(chroma: np.ndarray, u: int, v: int, around: np.ndarray, x_px: float, y_px: float) -> int:
    """Which step of `around` leads back to a point's colour, after whatever passed in front dragged it off.

    It is 0, no step, if the point is not lost or has left the picture, and −1 if its colour is nowhere near.
    """
    for k in range(len(around)):
        column, row = int(x_px / CELL_PX) + around[k, 0], int(y_px / CELL_PX) + around[k, 1]
        if 0 <= row < chroma.shape[0] and 0 <= column < chroma.shape[1]:
            levels = abs(chroma[row, column, 0] - u) + abs(chroma[row, column, 1] - v)
            if levels < (SAME_LEVELS if k else LOST_LEVELS):
                return k
        elif k == 0:
            return 0
    return -1


def sampled_along(maps: np.ndarray, paths_px: np.ndarray) -> np.ndarray:
    """(T, P, …) the values along (T, P, 2) paths of (T, H/4, W/4, …) maps."""
    cells = paths_px / CELL_PX - 0.5
    sampled = [
        cv2.remap(field, at[None], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
        for field, at in zip(maps, cells, strict=True)
    ]
    return np.stack(sampled)
