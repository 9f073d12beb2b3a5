"""Step 1: in each frame, the pose that leaves the least of the patch outside the subspace."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.fft

from engine.methods.appearance.patches import BLANK_VARIANCE, cut, taper
from engine.methods.appearance.paths import STEP_SHARE, cheapest_path
from engine.methods.appearance.simplex import downhill

_BLOCK_FRAMES = 64
_OUT_OF_REACH = 1e3
_MOST_TURN = math.radians(45)


def shifted(frames: Sequence[np.ndarray], poses: np.ndarray, bases: np.ndarray, reach_px: int) -> np.ndarray:
    """The (T, 3) poses moved by up to `reach_px` whole pixels to fit the orthonormal (K, side²) bases."""
    height, width = frames[0].shape
    anchors = np.clip(np.round(poses[:, :2]), 0, (width - 1, height - 1)).astype(int)

    def costs() -> Iterator[np.ndarray]:
        for (x, y), residuals in zip(anchors, _residual_maps(frames, poses, bases, reach_px), strict=True):
            cost = np.full((height + 2 * reach_px, width + 2 * reach_px), _OUT_OF_REACH, np.float32)
            cost[y : y + 2 * reach_px + 1, x : x + 2 * reach_px + 1] = residuals
            yield cost[reach_px:-reach_px, reach_px:-reach_px]

    across, down = (cheapest_path(costs(), max(1, round(STEP_SHARE * _side(bases)))) - anchors).T
    cos, sin = np.cos(poses[:, 2]), np.sin(poses[:, 2])  # the maps turn with the patch
    return poses + np.column_stack(
        [cos * across - sin * down, sin * across + cos * down, np.zeros(len(poses))]
    )


def refined(
    frames: Sequence[np.ndarray], poses: np.ndarray, bases: np.ndarray, *, rotation: bool
) -> np.ndarray:
    """The (T, 3) poses after a downhill simplex over place and, with `rotation`, angle."""
    side_px = _side(bases)
    weights = taper(side_px).ravel()
    filters = (np.vstack([weights, bases]) * weights).T.copy()
    free = 3 if rotation else 2

    def costs(indices: np.ndarray, points: np.ndarray) -> np.ndarray:
        tried = np.column_stack([points, poses[indices, free:]])
        residuals = np.empty(len(indices))
        for first in range(0, len(indices), _BLOCK_FRAMES):
            block = slice(first, first + _BLOCK_FRAMES)
            rows = cut([frames[index] for index in indices[block]], tried[block], side_px).reshape(
                -1, side_px**2
            )
            coefficients = (rows @ filters).T
            residuals[block] = _residual(np.square(rows, out=rows) @ filters[:, 0].copy(), coefficients)
        return residuals + (np.abs(tried[:, 2]) > _MOST_TURN)

    steps = np.array([0.6, 0.6, 2.5 / side_px])[:free]  # each moves the patch's pixels about as far
    best = downhill(costs, poses[:, :free], steps, shrink_to=0.25, most_steps=25)
    return np.column_stack([best, poses[:, free:]])


def _residual_maps(
    frames: Sequence[np.ndarray], poses: np.ndarray, bases: np.ndarray, reach_px: int
) -> Iterator[np.ndarray]:
    """For each frame, the residual at every whole shift of its pose: correlations, all done by FFT."""
    side_px, shifts = _side(bases), 2 * reach_px + 1
    weights = taper(side_px)
    size = (scipy.fft.next_fast_len(side_px + 2 * reach_px, real=True),) * 2
    filters = scipy.fft.rfft2(
        np.vstack([weights[None], bases.reshape(-1, side_px, side_px)]) * weights, size
    ).conj()

    def correlated(spectra: np.ndarray) -> np.ndarray:
        return scipy.fft.irfft(scipy.fft.ifft(spectra, axis=-2)[..., :shifts, :], size[1])[..., :shifts]

    for first in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(first, first + _BLOCK_FRAMES)
        windows = cut(frames[block], poses[block], side_px + 2 * reach_px)
        energy = correlated(scipy.fft.rfft2(windows**2, size) * filters[0])
        spectra = scipy.fft.rfft2(windows, size)
        yield from _residual(energy, np.array([correlated(spectra * each) for each in filters]))


def _residual(energy: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The share of a patch's contrast outside the subspace; coefficient 0 is its mean level.

    Taken as a share, since a blank wall would otherwise leave the least residual of all.
    """
    contrast = np.maximum(energy - coefficients[0] ** 2, 0) + BLANK_VARIANCE
    return 1 - np.square(coefficients[1:]).sum(axis=0) / contrast


def _side(bases: np.ndarray) -> int:
    return math.isqrt(bases.shape[1])
