"""Drifts and jumps that the evidence of short windows suggests."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.sync.model import (
    DRIFT_PENALTY,
    FAR_JUMP_S,
    USUAL_DRIFTS,
    OffsetModel,
    jump_penalty,
    suspected_prior,
)

FASTEST_DRIFT = 0.05  # other than the usual ones
# Sources differ by about this much of themselves, so smaller changes say nothing about the file.
LEAST_DRIFT_S, LEAST_JUMP_S = 0.09, 0.14
SHORTEST_PIECE_S = 3.0


@dataclass(frozen=True, eq=False)
class EvidenceMap:
    """(W, L) evidence by window and lag, with the windows in order of their (W,) middles."""

    start_s: float
    duration_s: float
    times_s: np.ndarray
    lags_s: np.ndarray
    evidence: np.ndarray

    def relative_to(self, model: OffsetModel) -> np.ndarray:
        """(W, L) each window's evidence for the model moved by each lag. Past the range there is none."""
        moved = np.repeat(np.median(self.evidence[:, ::8], axis=1, keepdims=True), len(self.lags_s), axis=1)
        shifts = np.rint(model(self.times_s) / (self.lags_s[1] - self.lags_s[0])).astype(int).tolist()
        for target, row, shift in zip(moved, self.evidence, shifts, strict=True):
            kept = row[max(shift, 0) : max(len(row) + shift, 0)]
            target[max(-shift, 0) :][: len(kept)] = kept
        return moved


def propose(found: EvidenceMap, leniency: float) -> Iterator[OffsetModel]:
    """The best paths with no drift, also where a jump is `leniency` cheaper, and with each kind of drift."""
    yield best_path(found, 0.0)[1]
    yield best_path(found, 0.0, leniency)[1]
    step = max(0.005, LEAST_DRIFT_S / found.duration_s)
    others = np.arange(step, FASTEST_DRIFT + step / 2, step)
    for drifts in (USUAL_DRIFTS, [*others.tolist(), *(-others).tolist()]):
        paths = [best_path(found, d) for d in drifts if abs(d) * found.duration_s >= LEAST_DRIFT_S]
        if paths:
            yield max(paths, key=lambda path: path[0])[1]


def best_path(found: EvidenceMap, drift: float, discount: float = 0.0) -> tuple[float, OffsetModel]:
    """By Viterbi's algorithm: the levels along one drift that gather most evidence, and how much that is."""
    lags_s = found.lags_s
    evidence = found.relative_to(OffsetModel(found.start_s, (0.0,), drift=drift))
    evidence = cv2.dilate(evidence, np.ones((1, 3), np.uint8))  # a lag either way is no jump
    near, far = (jump_penalty(np.array([0, np.inf]), found.duration_s) - discount).tolist()
    # One loud coincidence can give a window any amount of evidence, so none may pay for a jump alone.
    evidence /= np.maximum(evidence.max(axis=1, keepdims=True) / (0.8 * DRIFT_PENALTY), 1)
    reach = np.ones((1, 2 * round(FAR_JUMP_S / (lags_s[1] - lags_s[0])) + 1), np.uint8)
    totals, before = np.empty_like(evidence), np.log(suspected_prior(lags_s), dtype=np.float32)
    for total, row in zip(totals, evidence, strict=True):
        total[:] = before + row
        before = np.maximum(total, np.maximum(cv2.dilate(total[None], reach)[0] - near, total.max() - far))

    path = [int(totals[-1].argmax())]
    for total in totals[-2::-1]:
        distances_s = np.abs(lags_s - lags_s[path[-1]])
        path.append(int(np.argmax(total - np.where(distances_s > FAR_JUMP_S, far, near) * (distances_s > 0))))
    levels_s = lags_s[path[::-1]]
    starts = np.flatnonzero(np.diff(levels_s)) + 1
    jumps_s = (found.times_s[starts - 1] + found.times_s[starts]) / 2
    model = OffsetModel(found.start_s, tuple(levels_s[[0, *starts]].tolist()), tuple(jumps_s.tolist()), drift)
    return float(totals[-1].max()), model


def simplified(model: OffsetModel, end_s: float) -> OffsetModel:
    """Without the jumps that are too small, and the pieces that are too short, to be believed."""
    levels_s, edges_s = list(model.levels_s), [model.start_s, *model.jumps_s, end_s]
    while len(levels_s) > 1:
        # A piece counts only the sound that lies in the clip and that no neighbour claims too.
        starts_s, ends_s = np.add(edges_s[:-1], levels_s), np.add(edges_s[1:], levels_s)
        own_s = np.minimum(ends_s, [*starts_s[1:], end_s]) - np.maximum(
            starts_s, [model.start_s, *ends_s[:-1]]
        )
        lengths_s, sizes_s = np.minimum(np.diff(edges_s), own_s), np.abs(np.diff(levels_s))
        doubtful = (sizes_s < LEAST_JUMP_S) | (np.minimum(lengths_s[:-1], lengths_s[1:]) < SHORTEST_PIECE_S)
        if not doubtful.any():
            break
        jump = int(np.argmin(np.where(doubtful, sizes_s, np.inf)))
        del levels_s[jump + int(lengths_s[jump] >= lengths_s[jump + 1])], edges_s[jump + 1]
    return OffsetModel(model.start_s, tuple(levels_s), tuple(edges_s[1:-1]), model.drift)
