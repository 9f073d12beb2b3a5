"""Choose the places of a shot that are worth watching, and describe each."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from engine.features import patches
from engine.features.evening import autocorrelation, even_out, fluctuation, standardised
from engine.features.faces import find_faces
from engine.features.hearing import Hearing
from engine.features.lips import find_lips
from engine.features.mouths import AROUND_MOUTH, MOUTH, watch_mouth
from engine.features.paths import blurred, flow_along, ride, sampled_along
from engine.features.stretch import Stretch, halved
from engine.methods.synchrony.places import Places, joined
from engine.parallel import side_by_side

GRID_PX = 8
MOST_FINE, MOST_COARSE = 420, 160
RIDGE = 0.7
FACE_ODDS = 0.5  # of a plain face's mouth against all other places together
LIPS_ODDS = 1.0  # of all lips that have no face, likewise
LEAST_ODDS = 0.01  # for which a face is worth a close look
LEAST_VOICE = 1.0  # the odds of a voice from which tiny faces and lips are looked for
WIDEST_JAW_PX = 50
SIDE_PER_SPREAD = 5.8  # a face's side, over the spread of what opens with its lips
MEMORY_S = 0.4  # beyond this, an evened series resembles itself only through rhythm
SHIFT = slice(patches.SHIFT_Y + 1)
OPENING = {
    patches.SHIFT_Y: 0.9,
    patches.STRETCH_Y: 1.0,
    patches.BRIGHTNESS: -0.7,
    patches.EDGES: 0.5,
    patches.CONTRAST: 0.3,
}


def find_places(shot: Stretch, hearing: Hearing) -> Places:
    """Moving points at two sizes, the mouths of whatever looks like a face, and whatever moves like lips."""
    residual = blurred(shot.residual, GRID_PX / 2)
    jobs = [
        partial(_moving_points, shot, residual, 1, MOST_FINE),
        partial(_mouths, shot, hearing.voice_odds(*shot.times_s[[0, -1]])),
        partial(_moving_points, shot, residual, 2, MOST_COARSE),
    ]
    (fine,), mouths, (coarse,) = side_by_side(lambda job: job(), jobs)
    points = joined([fine, replace(coarse, prior=2 * coarse.prior)])  # there are fewer of them
    return _with_faces_sized(joined([replace(points, prior=points.prior / points.prior.sum()), *mouths]))


def _moving_points(shot: Stretch, residual: np.ndarray, shrink: int, most: int) -> list[Places]:
    step_px = GRID_PX * shrink
    grid = np.meshgrid(*(np.arange(step_px / 2, side, step_px, dtype=np.float32) for side in shot.size_px))
    paths_px = ride(shot.flow, np.stack(grid, axis=-1).reshape(-1, 2), len(shot) // 2)
    busy = fluctuation(sampled_along(residual, paths_px), shot.rate_hz)
    # Standing out from the surroundings counts too, or one busy corner would take every place.
    around = cv2.GaussianBlur(busy.reshape(grid[0].shape), (0, 0), 40 / step_px).ravel()
    kept = np.argsort(-busy / (around + 0.1 * around.mean() + 1e-6) ** 0.6)[:most]
    paths_px = np.ascontiguousarray(paths_px[:, kept])
    frames = shot.grey if shrink == 1 else np.stack([halved(frame) for frame in shot.grey])
    changes = patches.patch_changes(frames, paths_px / shrink)
    prior = (fluctuation(changes[..., patches.DEFORMATION], shot.rate_hz) + 1e-3) ** 0.8
    changes[..., SHIFT] *= shrink
    return [_described(shot, changes, flow_along(shot.flow, paths_px), paths_px, prior)]


def _mouths(shot: Stretch, voice_odds: float) -> list[Places]:
    mouths, count = [], len(AROUND_MOUTH)
    faces = find_faces(shot, tiny=voice_odds > LEAST_VOICE)
    for face in faces:
        if (odds := FACE_ODDS * voice_odds * min(face.likeness, 1) ** 2) < LEAST_ODDS:
            continue
        track, changes = watch_mouth(shot, face)
        path_px = np.repeat((track[:, :2] + track[:, 2:] * MOUTH)[:, None], count, axis=1)
        prior = np.full(count, odds / count)
        mouth = _described(shot, changes, np.zeros_like(path_px), path_px, prior)
        mouths.append(
            replace(
                mouth,
                face_px=np.tile(track[:, 2].astype(np.float32), (count, 1)),
                plainness=np.full(count, face.likeness),
            )
        )
    if voice_odds > LEAST_VOICE and (lips := find_lips(shot, [each for each in faces if each.likeness >= 1])):
        found = _described(shot, lips.changes, lips.flow, lips.paths_px, LIPS_ODDS * voice_odds * lips.odds)
        mouths.append(replace(found, face_px=found.face_px + np.nan))
    return mouths


def _with_faces_sized(places: Places) -> Places:
    """Lips come with a face of unknown size. The jaw, cheeks and collar that open with them tell it."""
    lips = np.isnan(places.face_px[:, 0])
    at_px = places.paths_px[:, len(places.times_s) // 2] @ np.array([1, 1j], np.complex64)
    away_px = np.abs(at_px[lips, None] - at_px)
    correlation = places.opening[lips] @ places.opening.T / len(places.times_s)
    in_step = (correlation - 0.5).clip(0) * (away_px < WIDEST_JAW_PX)
    # With nothing in step, the spread is taken to be 5 pixels.
    spread_px = np.sqrt(((in_step * away_px**2).sum(axis=1) + 0.1 * 5**2) / (in_step.sum(axis=1) + 0.1))
    places.face_px[lips] = SIDE_PER_SPREAD * spread_px[:, None]
    return places


def _described(
    shot: Stretch, changes: np.ndarray, flow: np.ndarray, paths_px: np.ndarray, prior: np.ndarray
) -> Places:
    velocity = flow + changes[..., SHIFT]
    shape, acceleration = changes[..., SHIFT.stop : patches.SIGNED_COUNT], np.gradient(velocity, axis=0)
    signed = even_out(np.concatenate([velocity, shape, acceleration], axis=-1), shot.rate_hz)
    activity = standardised(even_out(changes[..., patches.CHANGE :], shot.rate_hz).sum(axis=-1))
    opening = standardised(signed[..., list(OPENING)] @ np.array(list(OPENING.values()), np.float32))
    signed = np.ascontiguousarray(signed.transpose(1, 2, 0))
    covariance = signed @ signed.mT / len(shot) + RIDGE * np.eye(signed.shape[1], dtype=np.float32)
    signed = np.linalg.inv(np.linalg.cholesky(covariance)) @ signed
    activity, opening, reach = activity.T.copy(), opening.T.copy(), math.ceil(MEMORY_S * shot.rate_hz)
    return Places(
        times_s=shot.times_s - 0.5 / shot.rate_hz,
        rate_hz=shot.rate_hz,
        activity=activity,
        opening=opening,
        signed=signed,
        smoothness=np.stack(
            [autocorrelation(each, reach) for each in (activity[:, None], opening[:, None], signed)], 1
        ),
        paths_px=paths_px.swapaxes(0, 1).astype(np.float32),
        face_px=np.zeros_like(activity),
        plainness=np.zeros(len(prior)),
        prior=prior.astype(np.float32),
    )
