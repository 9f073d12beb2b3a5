"""Points that ride on the flow."""

from __future__ import annotations

import cv2
import numba
import numpy as np

from engine.features.stretch import FLOW_STEP_PX


def blurred(maps: np.ndarray, sigma_px: float) -> np.ndarray:
    """(T, H/4, W/4) float32 maps blurred in space. Two matrix products beat a filter at these sizes."""

    def kernel(size: int) -> np.ndarray:
        distance = np.subtract.outer(np.arange(size), np.arange(size)) * (FLOW_STEP_PX / sigma_px)
        weights = np.exp(-0.5 * distance**2) * (np.abs(distance) < 4)
        return (weights / weights.sum(axis=1).max()).astype(np.float32)

    return kernel(maps.shape[1]) @ maps @ kernel(maps.shape[2])


@numba.njit(cache=True, inline="always")
def flow_at(field: np.ndarray, x_px: float, y_px: float) -> tuple[float, float]:
    x = min(max(x_px / FLOW_STEP_PX - 0.5, 0.0), field.shape[1] - 1.001)
    y = min(max(y_px / FLOW_STEP_PX - 0.5, 0.0), field.shape[0] - 1.001)
    column, row = int(x), int(y)
    u = v = 0.0
    for down, row_share in ((0, row + 1 - y), (1, y - row)):
        for right, column_share in ((0, column + 1 - x), (1, x - column)):
            u += row_share * column_share * field[row + down, column + right, 0]
            v += row_share * column_share * field[row + down, column + right, 1]
    return u, v


@numba.njit(cache=True, nogil=True)
def ride(flow: np.ndarray, points_px: np.ndarray, frame: int) -> np.ndarray:
    """(T, P, 2) where the (P, 2) float32 points of one frame are in every frame."""
    paths = np.empty((len(flow), len(points_px), 2), np.float32)
    paths[frame] = points_px
    for t in range(frame + 1, len(flow)):
        for p in range(len(points_px)):
            x, y = paths[t - 1, p, 0], paths[t - 1, p, 1]
            u, v = flow_at(flow[t], x, y)
            u, v = flow_at(flow[t], x + u, y + v)  # the flow is stored where the motion ends
            paths[t, p, 0], paths[t, p, 1] = x + u, y + v
    for t in range(frame, 0, -1):
        for p in range(len(points_px)):
            x, y = paths[t, p, 0], paths[t, p, 1]
            u, v = flow_at(flow[t], x, y)
            paths[t - 1, p, 0], paths[t - 1, p, 1] = x - u, y - v
    return paths


def camera_flow(flow: np.ndarray) -> np.ndarray:
    """(T, 2) how most of the picture moves."""
    return np.median(flow[:, ::4, ::4].reshape(len(flow), -1, 2), axis=1)


def flow_along(flow: np.ndarray, paths_px: np.ndarray) -> np.ndarray:
    """(T, P, 2) the flow at each point, less the camera's."""
    return sampled_along(flow, paths_px) - camera_flow(flow)[:, None]


def sampled_along(maps: np.ndarray, paths_px: np.ndarray) -> np.ndarray:
    """(T, P, …) the values along paths of (T, H/4, W/4, …) maps."""
    cells = paths_px / FLOW_STEP_PX - 0.5
    sampled = [
        cv2.remap(field, at[None], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]
        for field, at in zip(maps, cells, strict=True)
    ]
    return np.stack(sampled)
