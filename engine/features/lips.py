"""Skin that moves as lips do, for faces that are too small, turned or covered to be known by their looks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features import patches
from engine.features.evening import fluctuation
from engine.features.faces import Face, skin_in
from engine.features.paths import blurred, flow_along, ride, sampled_along
from engine.features.stretch import Stretch

GRID_PX = 3
MOST_WATCHED, MOST_KEPT = 400, 150
PLAIN_LIKENESS = 100.0  # about what the points on one talker's lips add up to
LEAST_CHANGE = 0.3  # in grey levels: less is the sensor's noise


@dataclass(frozen=True, eq=False)
class Lips:
    """P small patches: (T, P, 2) paths and flow, (T, P, 10) changes, and (P,) odds that sum to under 1."""

    paths_px: np.ndarray
    flow: np.ndarray
    changes: np.ndarray
    odds: np.ndarray


def find_lips(shot: Stretch, known: list[Face]) -> Lips | None:
    """The likeliest lips outside the `known` faces, by their motion alone."""
    middle = len(shot) // 2
    points_px = _restless_skin(shot, middle, known)
    if len(points_px) == 0:
        return None
    paths_px, changes = patches.clinging_changes(shot.detail, shot.flow, points_px, middle)
    flow = flow_along(shot.flow, paths_px)
    edges, stretch = fluctuation(changes[..., [patches.EDGES, patches.STRETCH_Y]], shot.rate_hz).T
    travel = fluctuation(flow, shot.rate_hz).sum(axis=-1) + 0.01
    # Lips make and unmake level edges, and grow taller, while staying put. Hands travel.
    likeness = edges**2.4 * stretch / travel**1.9 + 1e-20
    kept = np.argsort(-likeness)[:MOST_KEPT]
    odds = likeness[kept] / (likeness[kept].sum() + PLAIN_LIKENESS)
    return Lips(paths_px[:, kept], flow[:, kept], changes[:, kept], odds)


def _restless_skin(shot: Stretch, frame: int, known: list[Face]) -> np.ndarray:
    """(P, 2) the points of a frame's skin that change most against their surroundings."""
    rows, columns = np.nonzero(skin_in(shot.chroma[frame], 7)[1::GRID_PX, 1::GRID_PX] > 0.4)
    points_px = (GRID_PX * np.stack([columns, rows], axis=1) + 1.5).astype(np.float32)
    for x, y, side in (face.track[frame] for face in known):
        points_px = points_px[np.hypot(points_px[:, 0] - x, points_px[:, 1] - y) > 0.75 * side]
    if len(points_px) == 0:
        return points_px
    reach = min(frame, round(2 * shot.rate_hz))
    near = shot[frame - reach : frame + reach + 1]
    paths_px = ride(near.flow, points_px, reach)[::3]
    own, around = (
        sampled_along(maps, paths_px).mean(axis=0)
        for maps in (near.residual[::3], blurred(near.residual[::3], 12))
    )
    ranked = np.argsort(-own / (around + LEAST_CHANGE) ** 0.6)[:MOST_WATCHED]
    return points_px[ranked[own[ranked] > LEAST_CHANGE]]
