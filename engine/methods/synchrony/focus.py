"""Where a suspect is from moment to moment: what moves, near the places that keep time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.evening import smooth
from engine.features.mouths import MOUTH
from engine.features.paths import blurred
from engine.features.stretch import FLOW_STEP_PX, Stretch
from engine.methods.synchrony.suspects import Suspect
from engine.segment.cue import Cue

MOTION_PX, MOTION_S = 14.0, 0.8
LEAST_REACH_PX, MOST_REACH_PX = 12.0, 36.0
CORE = 0.6


@dataclass(frozen=True, eq=False)
class Focus:
    """`field` is (T, H/4, W/4), from 0 to 1 in each frame; `cue` follows its peak."""

    field: np.ndarray
    cue: Cue


def motion_maps(shot: Stretch) -> np.ndarray:
    """(T, H/4, W/4) how much changes around each place and moment, other than by drifting along."""
    return smooth(blurred(shot.residual, MOTION_PX), MOTION_S * shot.rate_hz)


def focus_on(suspect: Suspect, motion: np.ndarray) -> Focus:
    places = suspect.places
    if suspect.is_mouth:
        side_px = places.face_px[0, :, None]
        centre_px = places.paths_px[0] - side_px * MOUTH
        face_box = np.hstack([centre_px - side_px / 2, centre_px + side_px / 2])
        lower_face_px = centre_px + 0.5 * side_px * MOUTH
        field = _drawn(lower_face_px[None], np.ones(1), motion.shape, 0.35 * side_px.mean())
        return Focus(field, Cue(places.paths_px[0], suspect.on, 0.2 * side_px.mean(), face_box))

    # Timing is clearest at edges and in shadows. The more scattered it is, the more motion has to say.
    shares = suspect.relevance**2 / np.sum(suspect.relevance**2)
    centres_px = places.paths_px.mean(axis=1)
    scatter_px = np.sqrt(shares @ np.sum((centres_px - shares @ centres_px) ** 2, axis=1))
    field = _drawn(
        places.paths_px,
        suspect.relevance**1.5,
        motion.shape,
        np.clip(scatter_px, LEAST_REACH_PX, MOST_REACH_PX),
    )
    field = _peaking_at_one(
        field * (motion + 0.1 * (motion * field).max(axis=(1, 2), keepdims=True) + 1e-3) ** 2.5
    )
    rows, columns = np.unravel_index(field.reshape(len(field), -1).argmax(axis=1), field.shape[1:])
    path_px = (np.stack([columns, rows], axis=1) + 0.5) * FLOW_STEP_PX
    radius_px = FLOW_STEP_PX * np.sqrt(np.count_nonzero(field > CORE) / len(field) / np.pi)
    return Focus(field, Cue(path_px, suspect.agreement + 1e-6, float(radius_px)))


def _drawn(paths_px: np.ndarray, weights: np.ndarray, shape: tuple[int, ...], sigma_px: float) -> np.ndarray:
    """Weights drawn along (P, T, 2) paths and blurred. Points that have bunched count once."""
    field = np.zeros(shape, np.float32)
    order = np.argsort(weights)
    columns, rows = np.moveaxis((paths_px[order] / FLOW_STEP_PX).astype(int), -1, 0)
    field[np.arange(shape[0]), rows.clip(0, shape[1] - 1), columns.clip(0, shape[2] - 1)] = weights[
        order, None
    ]
    return _peaking_at_one(blurred(field, sigma_px))


def _peaking_at_one(maps: np.ndarray) -> np.ndarray:
    return maps / (maps.max(axis=(1, 2), keepdims=True) + 1e-20)
