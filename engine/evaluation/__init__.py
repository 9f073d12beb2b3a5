"""Scores as pure functions, and the readers of references and of other models' predictions."""

from engine.evaluation.outlines import Outline, reference_from_outlines
from engine.evaluation.prediction import Prediction, prediction_from_maps
from engine.evaluation.reading import REFERENCE_SUFFIXES, read_prediction, read_reference
from engine.evaluation.reference import Reference, reference_from_masks
from engine.evaluation.scores import Scores, mean_scores, score, score_arrays
from engine.evaluation.summary import Evaluation, Summary, summarize

__all__ = [
    "REFERENCE_SUFFIXES",
    "Evaluation",
    "Outline",
    "Prediction",
    "Reference",
    "Scores",
    "Summary",
    "mean_scores",
    "prediction_from_maps",
    "read_prediction",
    "read_reference",
    "reference_from_masks",
    "reference_from_outlines",
    "score",
    "score_arrays",
    "summarize",
]
