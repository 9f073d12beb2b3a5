"""Paths through a clip, on which each frame's place is near the last one's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

STEP_SHARE = 0.1  # of the patch's side: the longest move from one frame to the next
_GRID_PX = 4
_MOVE_COST = 0.5
_STEADY_FRAMES = 2.0


def cheapest_path(costs: Iterable[np.ndarray], step_px: int, move_cost: float = 0.0) -> np.ndarray:
    """(T, 2) the x, y in each (H, W) float32 map that give the least sum.

    From one map to the next the path moves at most `step_px` along each axis, and any move costs `move_cost`.
    """
    near = np.ones((2 * step_px + 1,) * 2, np.uint8)
    totals: list[np.ndarray] = []
    for cost in costs:
        total = cost + np.minimum(totals[-1], cv2.erode(totals[-1], near) + move_cost) if totals else cost
        totals.append(total - total.min())
    x, y = cv2.minMaxLoc(totals.pop())[2]
    path = [(x, y)]
    for total in reversed(totals):
        left, top = max(x - step_px, 0), max(y - step_px, 0)
        least, _, (across, down), _ = cv2.minMaxLoc(total[top : y + step_px + 1, left : x + step_px + 1])
        if least + move_cost < total[y, x]:
            x, y = left + across, top + down
        path.append((x, y))
    return np.array(path[::-1], float)


def motion_paths(frames: Sequence[np.ndarray], side_px: int, count: int) -> list[np.ndarray]:
    """Up to `count` (T, 3) runs of poses that keep apart, along which the frame-difference energy is high."""
    height, width = frames[0].shape
    grid = (width // _GRID_PX, height // _GRID_PX)
    side = side_px / _GRID_PX

    def change(index: int) -> np.ndarray:
        difference = cv2.resize((frames[index] - frames[index - 1]) ** 2, grid, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(np.sqrt(difference), (0, 0), side / 6)

    energy = gaussian_filter1d(
        [change(max(index, 1)) for index in range(len(frames))], _STEADY_FRAMES, axis=0
    )
    # With a ceiling, and a penalty on moving, a path stays with one thing and does not chase each flash.
    energy = np.tanh(energy / (np.median(energy.max(axis=(1, 2))) or 1))
    y, x = np.indices(grid[::-1], np.float32)
    paths: list[np.ndarray] = []
    while len(paths) < count and energy.any():
        path = cheapest_path(-energy, max(1, round(STEP_SHARE * side)), _MOVE_COST)
        for image, (at_x, at_y) in zip(energy, path, strict=True):
            image[np.hypot(x - at_x, y - at_y) < 0.6 * side] = 0
        centres = (gaussian_filter1d(path, _STEADY_FRAMES, axis=0) + 0.5) * (width, height) / grid - 0.5
        paths.append(np.column_stack([centres, np.zeros(len(path))]))
    return paths
