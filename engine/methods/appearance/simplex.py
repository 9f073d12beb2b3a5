"""Nelder and Mead's downhill simplex, on many small problems at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

Costs = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes the (M,) indices of some problems and an (M, D) point for each, and gives their (M,) costs."""


def downhill(
    costs: Costs, starts: np.ndarray, steps: np.ndarray, *, shrink_to: float, most_steps: int
) -> np.ndarray:
    """(N, D) the best point of each problem, from simplexes with (D,) `steps` as edges at (N, D) `starts`.

    A problem is done when its simplex is `shrink_to` times its first size. All advance together, because one
    optimiser for each frame would spend longer in the interpreter than on the costs.
    """
    everyone = np.arange(len(starts))
    corners = starts[:, None] + np.vstack([np.zeros(len(steps)), np.diag(steps)])
    values = np.stack([costs(everyone, corner) for corner in corners.swapaxes(0, 1)], axis=1)
    for _ in range(most_steps):
        order = np.argsort(values, axis=1, kind="stable")
        corners, values = corners[everyone[:, None], order], values[everyone[:, None], order]
        active = np.flatnonzero((np.ptp(corners, axis=1) > shrink_to * steps).any(axis=1))
        if not len(active):
            break
        corners[active], values[active] = _step(costs, active, corners[active], values[active])
    return corners[everyone, values.argmin(axis=1)]


def _step(
    costs: Costs, problems: np.ndarray, corners: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each sorted simplex's worst corner, or shrink it towards its best."""
    centre = corners[:, :-1].mean(axis=1)
    away = centre - corners[:, -1]
    point = centre + away
    value = costs(problems, point)
    expands, contracts = value < values[:, 0], value >= values[:, -2]
    again = np.flatnonzero(expands | contracts)
    reach = np.where(expands, 2, np.where(value < values[:, -1], 0.5, -0.5))[again, None]
    second_point = centre[again] + reach * away[again]
    second_value = costs(problems[again], second_point)
    better = second_value < np.minimum(value, values[:, -1])[again]
    point[again[better]], value[again[better]] = second_point[better], second_value[better]
    shrinks = again[~better & contracts[again]]
    keeps = np.setdiff1d(np.arange(len(problems)), shrinks)
    corners[keeps, -1], values[keeps, -1] = point[keeps], value[keeps]
    for corner in range(1, corners.shape[1]):
        corners[shrinks, corner] = (corners[shrinks, corner] + corners[shrinks, 0]) / 2
        values[shrinks, corner] = costs(problems[shrinks], corners[shrinks, corner])
    return corners, values
