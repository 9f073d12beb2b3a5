"""Basis pursuit, min ‖w‖₁ subject to V w = a, for a V of few rows and very many columns."""

from __future__ import annotations

from contextlib import suppress

import cvxpy
import numpy as np

from engine.errors import AnalysisError

_RANK_TOLERANCE = 1e-10  # of the largest squared singular value
_DUAL_TOLERANCE = 1e-7
_COLUMNS_PER_ROW = 6
_GUESS_STEPS = 12
_GUESS_COLUMNS = 2500


def basis_pursuit(features: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The (N,) solution for (rows, N) features, by column generation.

    An optimum has no more non-zeros than there are rows. So cvxpy solves over a few columns, the columns that
    its dual solution violates are added, and once there are none that solution is the whole problem's.
    If no mix of the features gives the target, it is the nearest target that one does give that is met.
    """
    rows, wanted = _whitened(features, target)
    weights, scale = np.zeros(features.shape[1]), np.linalg.norm(wanted)
    if not scale:
        return weights
    wanted, batch = wanted / scale, _COLUMNS_PER_ROW * len(rows)
    # These columns make any subset feasible, yet are never optimal: orthonormal rows keep the dual within √N.
    slack = np.eye(len(rows)) / (2 * np.sqrt(rows.shape[1]))
    chosen = _likely_columns(rows, wanted, batch)
    while True:
        solution, dual = solve_with_cvxpy(np.hstack([rows[:, chosen], slack]), wanted)
        violation = np.abs(dual @ rows)
        violation[chosen] = 0
        if violation.max() <= 1 + _DUAL_TOLERANCE:
            weights[chosen] = scale * solution[: len(chosen)]
            return weights
        chosen = np.union1d(chosen, _largest(violation, batch // 2))


def solve_with_cvxpy(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The solution over all the given columns, and its dual."""
    count = features.shape[1]
    parts = cvxpy.Variable(2 * count, nonneg=True)  # of w, the positive and then the negative
    fit = np.hstack([features, -features]) @ parts == target
    problem = cvxpy.Problem(cvxpy.Minimize(cvxpy.sum(parts)), [fit])
    with suppress(cvxpy.SolverError):
        problem.solve(solver=cvxpy.HIGHS, presolve="off")
    if parts.value is None:
        raise AnalysisError("Basis pursuit found no solution for part of the clip: try another range.")
    positive, negative = np.reshape(parts.value, (2, count))
    return positive - negative, np.asarray(fit.dual_value)


def _whitened(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same constraints, as independent and orthonormal rows."""
    features = features.astype(float, copy=False)
    squares, directions = np.linalg.eigh(features @ features.T)
    kept = squares > _RANK_TOLERANCE * max(squares[-1], 0)
    mix = (directions[:, kept] / np.sqrt(squares[kept])).T
    return mix @ features, mix @ target


def _likely_columns(rows: np.ndarray, wanted: np.ndarray, count: int) -> np.ndarray:
    """A first guess, from a few steps of reweighted least squares. It only saves rounds."""
    pool = _largest(np.einsum("ij,ij->j", rows, rows), _GUESS_COLUMNS)
    columns, sizes = rows[:, pool], np.ones(len(pool))
    for _ in range(_GUESS_STEPS):
        gram = (columns * sizes) @ columns.T
        pull = np.abs(np.linalg.solve(gram + 1e-9 * np.trace(gram) * np.eye(len(gram)), wanted) @ columns)
        sizes = sizes * pull**2 + 1e-12
        sizes /= sizes.max()
    return pool[_largest(pull, count)]


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(-values, min(count, len(values)) - 1)[:count]
