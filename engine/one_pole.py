"""The compiled loop of `series.smooth`: a one-pole filter, swept forwards and backwards twice."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, fastmath=True)
def sweep_in_place(rows: np.ndarray, keep: np.float32, settle: int, state: np.ndarray) -> None:
    count, width = rows.shape
    for sweep in range(4):
        first, step = (0, 1) if sweep % 2 == 0 else (count - 1, -1)
        for column in range(width):
            state[column] = 0
        for t in range(settle):
            for column in range(width):
                state[column] += rows[first + step * t, column] / settle
        for t in range(count):
            row = rows[first + step * t]
            for column in range(width):
                state[column] = row[column] + keep * (state[column] - row[column])
                row[column] = state[column]
