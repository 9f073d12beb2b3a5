"""Square patches, cut from frames at a pose: x and y of the centre in pixels, and an angle in radians."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

BLANK_VARIANCE = 1.0  # in grey levels squared: a patch with less shows nothing


def cut(frames: Sequence[np.ndarray], poses: np.ndarray, side_px: int) -> np.ndarray:
    """(N, side, side) float32, one from each float32 frame at its row of the (N, 3) poses."""
    x, y, angle = poses.T
    cos, sin, half = np.cos(angle), np.sin(angle), (side_px - 1) / 2
    to_frame = np.stack([cos, -sin, x - half * (cos - sin), sin, cos, y - half * (sin + cos)], -1)
    patches = np.empty((len(poses), side_px, side_px), np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, matrix, patch in zip(frames, to_frame.reshape(-1, 2, 3), patches, strict=True):
        cv2.warpAffine(frame, matrix, (side_px, side_px), patch, flags, cv2.BORDER_REPLICATE)
    return patches


@cache
def taper(side_px: int) -> np.ndarray:
    """(side, side) weights of unit length that fade outwards, so that a patch's background counts less."""
    radius = np.hypot(*(np.indices((side_px, side_px)) - (side_px - 1) / 2)) / (side_px / 2)
    weights = np.cos(np.minimum(radius, 1) * np.pi / 2)
    return (weights / np.linalg.norm(weights)).astype(np.float32)


def vectors(patches: np.ndarray) -> np.ndarray:
    """(N, side²): the patches tapered, without their mean level, and scaled to unit length."""
    weights = taper(patches.shape[-1]).ravel()
    rows = patches.reshape(len(patches), -1) * weights
    rows -= np.outer(rows @ weights, weights)
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + BLANK_VARIANCE)[:, None]


def components(rows: np.ndarray, count: int) -> np.ndarray:
    """(up to count, D) the leading principal axes of (N, D) rows, about the origin."""
    # A few steps of subspace iteration cost far less than a whole decomposition.
    axes = (
        np.random.default_rng(0).standard_normal((min(count + 6, *rows.shape), len(rows)), np.float32) @ rows
    )
    for _ in range(2):
        axes = np.linalg.qr(rows @ axes.T)[0].T @ rows
    squares, mix = np.linalg.eigh(axes @ axes.T.astype(float))
    kept = np.flatnonzero(squares > 1e-10 * max(squares[-1], 1e-20))[::-1][:count]
    return ((mix[:, kept] / np.sqrt(squares[kept])).T @ axes).astype(np.float32)
