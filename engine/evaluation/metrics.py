"""Scores of one frame, as pure functions: the truth first, then the estimate.

`truth` and `mask` are boolean arrays and `heat` is uint8, all of one shape.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

LEVELS = 256
THRESHOLDS = np.arange(LEVELS - 1) / (LEVELS - 1)
"""Every threshold that a uint8 heat can be above, from 0 up to just under 1."""

HIT_PRECISION = 0.5
BOUNDARY_TOLERANCE = 0.008  # of the diagonal
F_BETA_SQUARED = 0.3
CIOU_SIZE_PX = (224, 224)
CIOU_THRESHOLDS = np.arange(21) / 20


def precision_recall(truth: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall of the pixels above each of `THRESHOLDS`.

    Precision is NaN where no pixel is above the threshold; recall is 0 if the truth is empty.
    """
    right, marked = (counts[1:] for counts in _at_or_above(truth, heat))
    precision = np.divide(right, marked, out=np.full(len(marked), np.nan), where=marked > 0)
    return precision, right / max(np.count_nonzero(truth), 1)


def average_precision(truth: np.ndarray, heat: np.ndarray) -> float:
    """Precision at each level of the heat, weighted by the recall that it adds; 0 if the truth is empty."""
    right, marked = _at_or_above(truth, heat)
    added = -np.diff(right, append=0)
    return float((added * right / np.maximum(marked, 1)).sum() / max(right[0], 1))


def pointing(truth: np.ndarray, heat: np.ndarray) -> float:
    """The share of the hottest pixels that lie in the truth, so that a flat heat scores by chance."""
    return float(truth[heat == heat.max()].mean())


def iou(truth: np.ndarray, mask: np.ndarray) -> float:
    """Intersection over union; 1 if both are empty."""
    union = np.count_nonzero(truth | mask)
    return np.count_nonzero(truth & mask) / union if union else 1.0


def avsbench_iou(truth: np.ndarray, mask: np.ndarray) -> float:
    """The IoU of AVSBench (Zhou et al., 2022): for an empty truth, the share of pixels left unmarked."""
    return iou(truth, mask) if truth.any() else 1 - np.count_nonzero(mask) / max(mask.size, 1)


def f_measures(truth: np.ndarray, soft: np.ndarray) -> np.ndarray:
    """AVSBench's F-measure, with β² = 0.3, of the pixels at or above each of 255 thresholds from 0 to 1.

    A clip's F-score is the highest of these after the mean over its frames that show a source.
    """
    levels = np.ceil(np.linspace(0, LEVELS - 1, 255)).astype(int)
    right, marked = (counts[levels] for counts in _at_or_above(truth, soft))
    return (1 + F_BETA_SQUARED) * right / np.maximum(F_BETA_SQUARED * right[0] + marked, 1e-9)


def consensus_iou(truth: np.ndarray, heat: np.ndarray, *, ignored: np.ndarray | None = None) -> float:
    """The IoU of the pixels above the heat's median, at 224×224, as VGG-SS scores it (Chen et al., 2021).

    The hottest pixels always count as marked, unless the heat is flat. The two (H, W) may differ in size.
    """

    def square(mask: np.ndarray) -> np.ndarray:
        return cv2.resize(mask.astype(np.uint8), CIOU_SIZE_PX, interpolation=cv2.INTER_NEAREST_EXACT) > 0

    levels = cv2.resize(heat.astype(np.float32), CIOU_SIZE_PX).round(3)  # a plateau stays level
    median = np.quantile(levels, 0.5, method="higher")
    marked = (levels > median) | ((levels == levels.max()) & (levels > levels.min()))
    return iou(square(truth), marked if ignored is None else marked & ~square(ignored))


def boundary_f(truth: np.ndarray, mask: np.ndarray, *, tolerance_px: float | None = None) -> float:
    """The F-measure of two (H, W) masks' outlines; 1 if neither has an outline, 0 if only one has.

    An outline pixel is matched by one of the other's within `tolerance_px`: by default 0.8% of the diagonal.
    """
    if tolerance_px is None:
        tolerance_px = math.ceil(BOUNDARY_TOLERANCE * math.hypot(*truth.shape))
    true_edge, edge = _outline(truth), _outline(mask)
    if not (true_edge.any() and edge.any()):
        return float(true_edge.any() == edge.any())
    precision = np.mean(_distance_px(true_edge)[edge] <= tolerance_px)
    recall = np.mean(_distance_px(edge)[true_edge] <= tolerance_px)
    return float(2 * precision * recall / (precision + recall)) if precision + recall else 0.0


def _at_or_above(truth: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each level, how many true pixels reach it, and how many pixels in all."""
    right, marked = (np.bincount(levels, minlength=LEVELS) for levels in (heat[truth], heat.ravel()))
    return right[::-1].cumsum()[::-1], marked[::-1].cumsum()[::-1]


def _outline(mask: np.ndarray) -> np.ndarray:
    return mask & (cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)


def _distance_px(edge: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~edge).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
