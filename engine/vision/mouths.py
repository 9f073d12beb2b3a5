"""How a mouth changes from frame to frame, on a grid of cells from the nose to the chin."""

from __future__ import annotations

from functools import cache

import numpy as np

CROP_PX = 64
FACE_PX = 56  # from brow to chin, in a crop
MOUTH_PX = 32 + 40j  # where the mouth lies in a crop
CELLS_DOWN_PX, CELLS_ACROSS_PX = (-8, -4, 0, 4, 8, 15), (-8, 0, 8)
FLOW_X, FLOW_Y, BRIGHTNESS, LEVEL_EDGES, UPRIGHT_EDGES, SHADOW, CHANGE, SPEED_Y = range(8)
_ROWS, _COLUMNS = slice(24, 62), slice(14, 50)


def mouth_changes(crops: np.ndarray) -> np.ndarray:
    """(T, 8, 6, 2) from (T, 2, 64, 64) pairs of crops: each kind of change, by row, in the middle and aside.

    Left and right are averaged as mirror images, so a face is measured alike whichever way it looks.
    """
    pixels = crops[:, :, _ROWS, _COLUMNS].astype(np.float32)
    pixels -= pixels.mean(axis=(2, 3), keepdims=True)
    pixels /= pixels.std(axis=(1, 2, 3), keepdims=True) + 6  # any skin and any light, but not a blank's noise
    slope_x = (pixels[..., 1:-1, 2:] - pixels[..., 1:-1, :-2]) / 2
    slope_y = (pixels[..., 2:, 1:-1] - pixels[..., :-2, 1:-1]) / 2
    pixels = pixels[..., 1:-1, 1:-1]

    def cells(maps: np.ndarray) -> np.ndarray:
        return maps.reshape(len(maps), -1) @ _cell_weights()

    def rise(pairs: np.ndarray) -> np.ndarray:
        return cells(pairs[:, 1] - pairs[:, 0])

    # One damped Lucas-Kanade step in each cell.
    gx, gy, gt = slope_x.mean(axis=1), slope_y.mean(axis=1), pixels[:, 1] - pixels[:, 0]
    xx, yy, xy, xt, yt = (
        cells(gx * gx) + 0.004,
        cells(gy * gy) + 0.004,
        *map(cells, (gx * gy, gx * gt, gy * gt)),
    )
    u, v = (xy * yt - yy * xt) / (xx * yy - xy * xy), (xy * xt - xx * yt) / (xx * yy - xy * xy)
    edges, shadow = map(rise, (np.abs(slope_y), np.abs(slope_x))), rise(np.minimum(pixels + 0.7, 0))
    changes = np.stack([u, v, cells(gt), *edges, shadow, cells(np.abs(gt)), np.abs(v)], axis=1)
    left, middle, right = np.moveaxis(changes.reshape(len(crops), -1, len(CELLS_DOWN_PX), 3), -1, 0)
    left[:, FLOW_X] *= -1
    return np.stack([middle, (left + right) / 2], axis=-1)


def opening(changes: np.ndarray) -> np.ndarray:
    """(T,) how far the lower lip drops from the upper one in each frame, in pixels of the crop."""
    down = changes[:, FLOW_Y, :, 0]
    return down[:, 3:5].mean(axis=1) - down[:, :2].mean(axis=1)


@cache
def _cell_weights() -> np.ndarray:
    y, x = np.mgrid[_ROWS, _COLUMNS][:, 1:-1, 1:-1].reshape(2, -1, 1)
    down, across = np.meshgrid(CELLS_DOWN_PX, CELLS_ACROSS_PX, indexing="ij")
    away_x, away_y = x - MOUTH_PX.real - across.ravel(), y - MOUTH_PX.imag - down.ravel()
    weights = np.exp(-0.5 * ((away_x / 4) ** 2 + (away_y / 3) ** 2))
    return np.where(weights > 1e-6, weights / weights.sum(axis=0), 0).astype(np.float32)
