"""A result against a reference, over a whole clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from engine.errors import InputError
from engine.evaluation import metrics
from engine.evaluation.reference import VOID, Reference
from engine.results import Location


@dataclass(frozen=True, eq=False)
class Scores:
    """Means over the reference's frames, each from 0 to 1.

    The curves, `average_precision` and `pointing` judge the heat, in frames that show a source; they are 0 if
    there is no such frame. `iou` and `boundary_f` judge the masks of the sources that sound, in every frame.

    Attributes
    ----------
    thresholds, precision, recall, hit_ratio : (K,) Izadinia, Saleemi and Shah's curves. Precision is the
        mean over the frames that have a pixel above the threshold, and 0 if none has.
    frames : how many frames were scored.
    """

    thresholds: np.ndarray = field(repr=False)
    precision: np.ndarray = field(repr=False)
    recall: np.ndarray = field(repr=False)
    hit_ratio: np.ndarray = field(repr=False)
    average_precision: float
    iou: float
    boundary_f: float
    pointing: float
    frames: int

    def figures(self) -> dict[str, float]:
        """One row of a table. The hit ratio is that at the threshold 0.5."""
        return {
            "AP": self.average_precision,
            "IoU": self.iou,
            "boundary F": self.boundary_f,
            "pointing": self.pointing,
            "hit ratio": float(self.hit_ratio[len(self.thresholds) // 2]),
        }


@dataclass(frozen=True)
class Evaluation:
    """One method on one clip: its scores and how long it took, or why there are none."""

    clip: str
    method: str
    scores: Scores | None = None
    seconds: float = 0.0
    error: str | None = None


def score(reference: Reference, location: Location) -> Scores:
    """Score a result on each reference frame in its time range; `InputError` if there is none."""
    size_px = reference.masks.width, reference.masks.height
    curves, heat_figures, mask_figures = [], [], []
    for index in _covered(reference, location):
        time_s, labels = float(reference.masks.times_s[index]), reference.masks[index]
        counted = labels != VOID
        truth = (labels > 0) & counted
        mask = np.zeros_like(truth)
        for source in location.sources:
            if source.sounds_at(time_s):
                mask |= source.mask_at(time_s, size_px) & counted
        mask_figures.append((metrics.iou(truth, mask), metrics.boundary_f(truth, mask)))
        if truth.any():
            pixels = truth[counted], cv2.resize(location.heat.at(time_s), size_px)[counted]
            curves.append(np.array(metrics.precision_recall(*pixels), np.float32))
            heat_figures.append((metrics.average_precision(*pixels), metrics.pointing(*pixels)))
    precision, recall = np.stack(curves or [np.zeros((2, len(metrics.THRESHOLDS)), np.float32)], axis=1)
    average_precision, pointing = np.mean(heat_figures or [(0.0, 0.0)], axis=0).tolist()
    iou, boundary_f = np.mean(mask_figures, axis=0).tolist()
    return Scores(
        metrics.THRESHOLDS,
        np.nansum(precision, axis=0, dtype=float) / np.maximum(np.isfinite(precision).sum(axis=0), 1),
        recall.mean(axis=0, dtype=float),
        (precision > metrics.HIT_PRECISION).mean(axis=0),
        average_precision,
        iou,
        boundary_f,
        pointing,
        len(mask_figures),
    )


def mean_scores(each: Sequence[Scores]) -> Scores:
    """The mean of several clips' scores, with every clip counting the same."""
    return Scores(
        each[0].thresholds,
        np.mean([scores.precision for scores in each], axis=0),
        np.mean([scores.recall for scores in each], axis=0),
        np.mean([scores.hit_ratio for scores in each], axis=0),
        float(np.mean([scores.average_precision for scores in each])),
        float(np.mean([scores.iou for scores in each])),
        float(np.mean([scores.boundary_f for scores in each])),
        float(np.mean([scores.pointing for scores in each])),
        sum(scores.frames for scores in each),
    )


def _covered(reference: Reference, location: Location) -> np.ndarray:
    """The indices of the reference's frames that the result has an answer for."""
    wanted_s, answered_s = reference.masks.times_s, location.heat.times_s
    step_s = float(np.diff(answered_s).max(initial=0.0))
    indices = np.flatnonzero((wanted_s > answered_s[0] - step_s / 2) & (wanted_s < answered_s[-1] + step_s))
    if not len(indices):
        raise InputError(
            f"The reference ({reference.origin}) has no frame between {answered_s[0]:.2f} s and "
            f"{answered_s[-1]:.2f} s, the range that was analysed."
        )
    return indices
