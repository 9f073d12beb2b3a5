"""Where a suspect is from moment to moment: what moves, among the places that keep time."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.features.evening import smooth
from engine.features.mouths import MOUTH
from engine.features.paths import camera_flow
from engine.features.stretch import FLOW_STEP_PX, Stretch
from engine.methods.synchrony.suspects import Suspect
from engine.segment import Cue

REACH_PX = 12.0
CONTRAST = 2.0
MOTION_POWER = 1.0
MOTION_S = 0.3


@dataclass(frozen=True, eq=False)
class Focus:
    """`field` is (T, H/4, W/4), from 0 to 1 in each frame; `cue` is its peak."""

    field: np.ndarray
    cue: Cue


def motion_maps(shot: Stretch) -> np.ndarray:
    """(T, H/4, W/4) speed against the camera around each moment, from 0 to 1 over the shot."""
    own = shot.flow - camera_flow(shot.flow)[:, None, None]
    speed = smooth(np.sqrt(own[..., 0] ** 2 + own[..., 1] ** 2), MOTION_S * shot.rate_hz)
    return speed / (speed.max() + 1e-6)


def focus_on(suspect: Suspect, motion: np.ndarray) -> Focus:
    places = suspect.places
    if suspect.is_mouth:
        side_px = places.face_px[0, :, None]
        centre_px = places.paths_px[0] - side_px * MOUTH
        face_box = np.hstack([centre_px - side_px / 2, centre_px + side_px / 2])
        field = _spread(
            (centre_px + 0.5 * side_px * MOUTH)[None], np.ones(1), motion.shape, 0.35 * side_px.mean()
        )
        return Focus(field, Cue(places.paths_px[0], suspect.on, 0.2 * side_px.mean(), face_box))

    field = _spread(places.paths_px, suspect.relevance**CONTRAST, motion.shape, REACH_PX)
    near = motion * (field > 0.1)
    field *= (motion + 0.1 * near.max(axis=(1, 2), keepdims=True) + 1e-6) ** MOTION_POWER
    field /= field.max(axis=(1, 2), keepdims=True) + 1e-12
    core = np.clip(field - 0.6, 0, None)
    rows, columns = np.unravel_index(field.reshape(len(field), -1).argmax(axis=1), field.shape[1:])
    path_px = (np.stack([columns, rows], axis=1) + 0.5) * FLOW_STEP_PX
    radius_px = FLOW_STEP_PX * np.sqrt(np.median(np.count_nonzero(core, axis=(1, 2))) / np.pi)
    return Focus(field, Cue(path_px, suspect.agreement + 1e-6, float(radius_px)))


def _spread(paths_px: np.ndarray, weights: np.ndarray, shape: tuple[int, ...], sigma_px: float) -> np.ndarray:
    """Weights drawn along (P, T, 2) paths and blurred. Points that have bunched count once."""
    field = np.zeros(shape, np.float32)
    order = np.argsort(weights)
    columns, rows = np.moveaxis((paths_px[order] / FLOW_STEP_PX).astype(int), -1, 0)
    field[np.arange(shape[0]), rows.clip(0, shape[1] - 1), columns.clip(0, shape[2] - 1)] = weights[
        order, None
    ]
    for image in field:
        cv2.GaussianBlur(image, (0, 0), sigma_px / FLOW_STEP_PX, image, borderType=cv2.BORDER_CONSTANT)
    return field / (field.max(axis=(1, 2), keepdims=True) + 1e-12)
