"""How a small patch changes from frame to frame, in the frame of the point that carries it."""

from __future__ import annotations

from functools import cache

import numba
import numpy as np

SIDE_PX = 16  # with a one-pixel rim, which only serves the gradients

# The signed changes come first.
SHIFT_X, SHIFT_Y, STRETCH_X, STRETCH_Y, BRIGHTNESS, CENTRE, EDGES, CONTRAST, CHANGE, DEFORMATION = range(10)
SHIFT = slice(SHIFT_X, SHIFT_Y + 1)
SHAPE = slice(STRETCH_X, CHANGE)

_f32 = np.float32


def patch_changes(frames: np.ndarray, paths_px: np.ndarray) -> np.ndarray:
    """(T, P, 10) changes of the patches that (T, P, 2) paths carry over (T, H, W) uint8 frames.

    The shift that is left after following the path, the stretch along each axis, the change of brightness,
    of the centre against its surround, of horizontal edges and of contrast; then the size of the whole
    change, and of the part that no shift explains. The first frame's mean nothing.
    """
    # A patch that its point drags past the border stops there: it then watches the spot where the point left.
    limits_px = np.subtract(frames.shape[:0:-1], SIDE_PX + 1, dtype=_f32)
    corners_px = np.ascontiguousarray((paths_px - SIDE_PX / 2).clip(0, limits_px), _f32)
    # Arrays are made here, as numba takes a third of a second to compile each way of making one.
    changes = np.zeros((*paths_px.shape[:2], DEFORMATION + 1), _f32)
    patches, scratch = np.zeros((2, paths_px.shape[1], SIDE_PX**2), _f32), np.zeros_like(_weights())
    pixels = np.ascontiguousarray(frames).reshape(len(frames), -1)
    _changes(pixels, frames.shape[2], corners_px, _weights(), patches, scratch, changes)
    return changes


@cache
def _weights() -> np.ndarray:
    """For the rows inside the rim: the window, the centre less the window, and each pixel's x and y."""
    y, x = (np.indices((SIDE_PX, SIDE_PX)).reshape(2, -1) - (SIDE_PX - 1) / 2) / (SIDE_PX / 2 - 1)
    inside = np.maximum(np.abs(x), np.abs(y)) < 1
    window, core = (inside * np.exp(-falloff * (x * x + y * y)) for falloff in (1.5, 5))
    window, core = window / window.sum(), core / core.sum()
    return np.array([window, core - window, x, y], _f32)[:, SIDE_PX:-SIDE_PX].copy()


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _changes(
    pixels: np.ndarray,
    width: int,
    corners_px: np.ndarray,
    weights: np.ndarray,
    patches: np.ndarray,
    scratch: np.ndarray,
    changes: np.ndarray,
) -> None:
    for t in range(len(pixels)):
        now, before = patches[t % 2], patches[1 - t % 2]
        for p in range(len(now)):
            _cut(pixels[t], width, corners_px[t, p, 0], corners_px[t, p, 1], now[p])
            _compare(now[p], before[p], weights, scratch, changes[t, p])


@numba.njit(cache=True, fastmath=True, inline="always")
def _cut(pixels: np.ndarray, width: int, x: float, y: float, patch: np.ndarray) -> None:
    left, top = int(x), int(y)
    right, down = _f32(x - left), _f32(y - top)
    a, b, c, d = (
        (_f32(1) - down) * (_f32(1) - right),
        (_f32(1) - down) * right,
        down * (_f32(1) - right),
        down * right,
    )
    # Unsigned indices need no test for wrapping round, which lets the loop be vectorised.
    one, side, stride = np.uint64(1), np.uint64(SIDE_PX), np.uint64(width)
    for row in range(side):
        upper = (np.uint64(top) + row) * stride + np.uint64(left)
        for k in range(side):
            above, below = upper + k, upper + stride + k
            patch[row * side + k] = (
                a * _f32(pixels[above])
                + b * _f32(pixels[above + one])
                + c * _f32(pixels[below])
                + d * _f32(pixels[below + one])
            )


@numba.njit(cache=True, fastmath=True, inline="always")
def _compare(
    now: np.ndarray, before: np.ndarray, weights: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    window, centre, across, down = weights[0], weights[1], weights[2], weights[3]
    slope_x, slope_y, change = scratch[0], scratch[1], scratch[2]
    here, west, east, south = now[SIDE_PX:], now[SIDE_PX - 1 :], now[SIDE_PX + 1 :], now[2 * SIDE_PX :]
    was, was_west, was_east = before[SIDE_PX:], before[SIDE_PX - 1 :], before[SIDE_PX + 1 :]
    was_south = before[2 * SIDE_PX :]
    xx = xy = yy = xt = yt = brighter = core = size = edges = level = energy = ramp_x = ramp_y = _f32(0)
    for k in range(len(window)):
        rise, was_rise = south[k] - now[k], was_south[k] - before[k]
        gx, gy = _f32(0.25) * (east[k] - west[k] + was_east[k] - was_west[k]), _f32(0.25) * (rise + was_rise)
        w, gt = window[k], here[k] - was[k]
        slope_x[k], slope_y[k], change[k] = gx, gy, gt
        xx, xy, yy = xx + w * gx * gx, xy + w * gx * gy, yy + w * gy * gy
        xt, yt = xt + w * gx * gt, yt + w * gy * gt
        brighter, core, size = brighter + w * gt, core + centre[k] * gt, size + w * abs(gt)
        ramp_x, ramp_y = ramp_x + w * gx, ramp_y + w * gy
        edges += w * (abs(rise) - abs(was_rise))
        level, energy = level + w * (here[k] + was[k]), energy + w * gt * (here[k] + was[k])

    # One Lucas-Kanade step, damped where there is little texture.
    texture = xx + yy
    xx, yy = xx + _f32(1) + _f32(0.02) * texture, yy + _f32(1) + _f32(0.02) * texture
    u, v = (xy * yt - yy * xt) / (xx * yy - xy * xy), (xy * xt - xx * yt) / (xx * yy - xy * xy)
    lighting = brighter + u * ramp_x + v * ramp_y
    wider = taller = deformation = _f32(0)
    wider_norm = taller_norm = _f32(0.3)
    for k in range(len(window)):
        w, rest = window[k], change[k] + u * slope_x[k] + v * slope_y[k]
        gx, gy = slope_x[k] * across[k], slope_y[k] * down[k]
        wider, wider_norm = wider - w * gx * rest, wider_norm + w * gx * gx
        taller, taller_norm = taller - w * gy * rest, taller_norm + w * gy * gy
        deformation += w * abs(rest - lighting)
    out[SHIFT_X], out[SHIFT_Y] = u, v
    out[STRETCH_X], out[STRETCH_Y] = wider / wider_norm, taller / taller_norm
    out[BRIGHTNESS], out[CENTRE], out[EDGES] = brighter, core, edges
    out[CONTRAST] = (energy - brighter * level) / (np.sqrt(texture) + _f32(3))
    out[CHANGE], out[DEFORMATION] = size, deformation
