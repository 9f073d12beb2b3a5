"""Scores as pure functions, and the readers of what results are scored against."""

from engine.evaluation.outlines import Outline, reference_from_outlines
from engine.evaluation.reading import REFERENCE_SUFFIXES, read_reference
from engine.evaluation.reference import Reference, reference_from_masks
from engine.evaluation.scores import Evaluation, Scores, mean_scores, score

__all__ = [
    "REFERENCE_SUFFIXES",
    "Evaluation",
    "Outline",
    "Reference",
    "Scores",
    "mean_scores",
    "read_reference",
    "reference_from_masks",
    "reference_from_outlines",
    "score",
]
