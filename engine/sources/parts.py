"""Where a thing's sounding part is from moment to moment: what moves, near the points that keep time."""

from __future__ import annotations

import numpy as np

from engine.series import smooth
from engine.vision.chunks import MOTION_CELL_PX
from engine.vision.flow import blurred
from engine.vision.points import Points

LEAST_REACH_PX, MOST_REACH_PX = 12.0, 36.0
MOTION_PX, MOTION_S = 14.0, 0.8
EDGE = 0.4  # of the peak, where a part's box ends


def motion_maps(motion: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T, h, w) how much changes around each place and moment, from a chunk's `motion`."""
    maps = blurred(motion.astype(np.float32), MOTION_PX / MOTION_CELL_PX)
    return smooth(maps, MOTION_S * rate_hz) + 1.5 * smooth(maps, 0.04 * rate_hz)


def part_field(points: Points, scores: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """(T, h, w) from 0 to 1 in each frame."""
    # A sleeve that shakes with each blow can match better than the hammer, which moves far more.
    members = np.flatnonzero(scores)
    relevance = (scores * points.prior**0.3)[members]
    relevance, paths_px = relevance / relevance.max(), points.paths_px[members].astype(np.float32)
    # Timing is clearest at edges and in shadows. The more scattered it is, the more motion has to say.
    shares, centres_px = relevance**2 / np.sum(relevance**2), paths_px.mean(axis=1)
    scatter_px = np.sqrt(shares @ np.sum((centres_px - shares @ centres_px) ** 2, axis=1))

    field, order = np.zeros_like(motion), np.argsort(relevance)  # points that have bunched count once
    cells = (paths_px[order] / MOTION_CELL_PX).astype(int).clip(0, np.subtract(motion.shape[:0:-1], 1))
    field[np.arange(len(field)), cells[..., 1], cells[..., 0]] = relevance[order, None] ** 1.5
    field = _peaking_at_one(
        blurred(field, np.clip(scatter_px, LEAST_REACH_PX, MOST_REACH_PX) / MOTION_CELL_PX)
    )
    return _peaking_at_one(
        field * (motion + 0.1 * (motion * field).max(axis=(1, 2), keepdims=True) + 1e-3) ** 2
    )


def part_boxes(field: np.ndarray, rate_hz: float) -> np.ndarray:
    """(T, 4) around the hill that holds each frame's peak, in normalized coordinates."""
    size = np.array(field.shape[:0:-1])
    cells = np.stack(np.meshgrid(*map(np.arange, size)), axis=-1).reshape(-1, 2).astype(np.float32) + 0.5
    weights = np.maximum(field.reshape(len(field), -1) - EDGE, 0)
    away = cells - cells[weights.argmax(axis=1), None]
    weights *= np.vecdot(away, away) < 2.5 * np.count_nonzero(weights, axis=1)[:, None] / np.pi
    weights /= weights.sum(axis=1, keepdims=True) + 1e-12
    centres = weights @ cells
    reaches = smooth(2.2 * np.sqrt((weights @ cells**2 - centres**2).clip(0.25)), rate_hz / 2)
    return (np.hstack([centres - reaches, centres + reaches]) / np.tile(size, 2)).clip(0, 1)


def _peaking_at_one(maps: np.ndarray) -> np.ndarray:
    return maps / (maps.max(axis=(1, 2), keepdims=True) + 1e-20)
