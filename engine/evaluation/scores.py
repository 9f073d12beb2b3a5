"""A result or a prediction against a reference, over a whole clip."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, fields, replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from engine.errors import InputError
from engine.evaluation import metrics
from engine.evaluation.diarization import DiarizationErrors, diarization_errors
from engine.evaluation.prediction import Prediction, prediction_from_maps
from engine.evaluation.reference import AVSBENCH_LAG_S, VOID, Reference, reference_from_masks
from engine.media import Clip
from engine.results import Location
from engine.results.location import INSIDE
from engine.results.spans import intersection

FIGURES = ("AP", "IoU", "boundary F", "pointing", "hit ratio", "mIoU", "F-score", "cIoU", "AUC", "DER")
_Frame = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The reference's labels, the heat and the soft mask, each at its own size."""
_no_curve = partial(np.zeros, 0)


@dataclass(frozen=True, eq=False)
class Scores:
    """Means over the reference's frames, each from 0 to 1; NaN or empty if there were no frames to compare.

    `iou`, `boundary_f` and `miou` judge the masks of the sources that sound, in every frame. The others cover
    the frames that show a source, and are 0 if none does: `f_score` judges the soft masks, the rest the heat.

    Attributes
    ----------
    thresholds, precision, recall, hit_ratio : (K,) Izadinia, Saleemi and Shah's curves. Precision is the
        mean over the frames that have a pixel above the threshold, and 0 if none has.
    success : the share of frames whose consensus IoU reaches each of `metrics.CIOU_THRESHOLDS`.
    miou, f_score : as AVSBench defines them.
    frames : how many frames were scored.
    diarization : the errors against a reference's speakers.
    """

    thresholds: np.ndarray = field(default_factory=_no_curve, repr=False)
    precision: np.ndarray = field(default_factory=_no_curve, repr=False)
    recall: np.ndarray = field(default_factory=_no_curve, repr=False)
    hit_ratio: np.ndarray = field(default_factory=_no_curve, repr=False)
    success: np.ndarray = field(default_factory=_no_curve, repr=False)
    average_precision: float = math.nan
    iou: float = math.nan
    boundary_f: float = math.nan
    pointing: float = math.nan
    miou: float = math.nan
    f_score: float = math.nan
    frames: int = 0
    diarization: DiarizationErrors | None = None

    def figures(self) -> dict[str, float]:
        """One row of a table: those of `FIGURES` that were scored. Hit ratio and cIoU are those at 0.5."""
        figures = {"DER": self.diarization.rate} if self.diarization else {}
        if not self.frames:
            return figures
        return {
            "AP": self.average_precision,
            "IoU": self.iou,
            "boundary F": self.boundary_f,
            "pointing": self.pointing,
            "hit ratio": float(self.hit_ratio[len(self.thresholds) // 2]),
            "mIoU": self.miou,
            "F-score": self.f_score,
            "cIoU": float(self.success[len(self.success) // 2]),
            "AUC": float(np.trapezoid(self.success, metrics.CIOU_THRESHOLDS)),
            **figures,
        }


def score(
    reference: Reference,
    result: Location | Prediction,
    *,
    clip: Clip | None = None,
    collar_s: float = 0.0,
) -> Scores:
    """Score a result on the reference's frames and speakers in a range; `InputError` if there are none.

    The range is that of the `clip`. Without one it is all that a `Location` covers, or all time.
    `collar_s` is as in `diarization_errors`.
    """
    start_s, end_s = _range_s(result, clip)
    has_maps = isinstance(result, Location) or len(result.maps) > 0
    times_s = reference.masks.times_s
    indices = np.flatnonzero((times_s >= start_s) & (times_s < end_s) & has_maps)
    scores = _score_frames(_frames(reference, result, indices)) if len(indices) else Scores()
    if reference.speakers and (isinstance(result, Location) or result.speakers):
        speakers = result.sources if isinstance(result, Location) else result.speakers
        truth, estimate = ([each.spans_s for each in side] for side in (reference.speakers, speakers))
        errors = diarization_errors(truth, estimate, (start_s, end_s), collar_s=collar_s)
        return replace(scores, diarization=errors)
    if not (has_maps and len(times_s)):
        raise InputError(
            f"The reference ({reference.origin}) and the prediction cannot be compared: "
            "one has only masks or boxes, and the other only speakers' turns."
        )
    if not scores.frames:
        raise InputError(
            f"The reference ({reference.origin}) has no frame between {max(start_s, 0):.2f} s and "
            f"{end_s:.2f} s, the range that was analysed."
        )
    return scores


def score_arrays(masks: np.ndarray, maps: np.ndarray) -> Scores:
    """Score T predicted maps against T true masks, with no video. The two may differ in size.

    `masks` is T×H×W, and true or above 0 on the source. `maps` is as in `prediction_from_maps`.
    """
    times_s = np.arange(len(masks))
    reference = reference_from_masks(times_s, (np.asarray(mask) > 0 for mask in masks))
    return score(reference, prediction_from_maps(times_s, maps))


def mean_scores(each: Sequence[Scores]) -> Scores:
    """The mean of several clips' scores, with every clip counting the same. Diarization errors add up."""
    framed = [scores for scores in each if scores.frames]
    errors = [astuple(scores.diarization) for scores in each if scores.diarization]
    means: dict[str, Any] = {
        name: np.mean([getattr(scores, name) for scores in framed], axis=0)
        for name in (
            one.name for one in fields(Scores) if framed and one.name not in ("frames", "diarization")
        )
    }
    return Scores(
        **means,
        frames=sum(scores.frames for scores in each),
        diarization=DiarizationErrors(*np.sum(errors, axis=0).tolist()) if errors else None,
    )


def _range_s(result: Location | Prediction, clip: Clip | None) -> tuple[float, float]:
    """It starts half a frame early, so that a time rounded down still counts."""
    if clip:
        return clip.start_s - 0.5 / clip.fps, clip.end_s
    if isinstance(result, Prediction):
        return 0.0, 1e9  # pyannote takes no infinity
    times_s = result.heat.times_s
    step_s = float(np.diff(times_s).max(initial=0.0))
    return float(times_s[0]) - step_s / 2, float(times_s[-1]) + step_s


def _frames(reference: Reference, result: Location | Prediction, indices: np.ndarray) -> Iterator[_Frame]:
    times_s, size_px = reference.masks.times_s[indices], (reference.masks.width, reference.masks.height)
    if isinstance(result, Prediction):
        for index, levels in zip(indices, result.maps_at(times_s), strict=True):
            yield reference.masks[index], levels, levels
        return
    for index, time_s in zip(indices, times_s.tolist(), strict=True):
        soft = np.zeros(size_px[::-1], np.uint8)
        second_s = ((time_s + AVSBENCH_LAG_S - 1, time_s + AVSBENCH_LAG_S),)
        for source in result.sources:
            if intersection(source.spans_s, second_s) if reference.per_second else source.sounds_at(time_s):
                soft = np.maximum(soft, cv2.resize(source.masks.at(time_s), size_px))
        yield reference.masks[index], result.heat.at(time_s), soft


def _score_frames(frames: Iterator[_Frame]) -> Scores:
    of_masks, of_heat = [], []
    precision, marking, recall, hits, f_measures = np.zeros((5, len(metrics.THRESHOLDS)))
    for labels, heat, soft in frames:
        counted, size_px = labels != VOID, labels.shape[::-1]
        truth, soft = (labels > 0) & counted, cv2.resize(soft, size_px)
        mask = (soft >= INSIDE) & counted
        of_masks.append(
            (
                metrics.iou(truth, mask),
                metrics.boundary_f(truth, mask),
                metrics.avsbench_iou(truth[counted], mask[counted]),
            )
        )
        if truth.any():
            pixels = truth[counted], cv2.resize(heat, size_px)[counted]
            ciou = metrics.consensus_iou(truth, heat, ignored=~counted)
            of_heat.append((metrics.average_precision(*pixels), metrics.pointing(*pixels), ciou))
            frame_precision, frame_recall = metrics.precision_recall(*pixels)
            precision += np.nan_to_num(frame_precision)
            marking += np.isfinite(frame_precision)
            recall += frame_recall
            hits += frame_precision > metrics.HIT_PRECISION
            f_measures += metrics.f_measures(truth[counted], soft[counted])
    count = max(len(of_heat), 1)
    average_precisions, pointings, cious = np.reshape(of_heat, (-1, 3)).T
    iou, boundary_f, miou = np.mean(of_masks, axis=0).tolist()
    return Scores(
        thresholds=metrics.THRESHOLDS,
        precision=precision / np.maximum(marking, 1),
        recall=recall / count,
        hit_ratio=hits / count,
        success=(cious[:, None] >= metrics.CIOU_THRESHOLDS).sum(axis=0) / count,
        average_precision=float(average_precisions.sum() / count),
        iou=iou,
        boundary_f=boundary_f,
        pointing=float(pointings.sum() / count),
        miou=miou,
        f_score=float(f_measures.max() / count),
        frames=len(of_masks),
    )
