"""Many clips' scores as means by category, with bootstrap intervals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.evaluation.scores import Scores, mean_scores

RESAMPLES = 2000
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Evaluation:
    """One method on one clip: its scores and how long it took, or why there are none."""

    clip: str
    method: str
    scores: Scores | None = None
    seconds: float = 0.0
    error: str | None = None
    category: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Summary:
    """One method on one category's clips, or on all clips if `category` is empty.

    Attributes
    ----------
    intervals : each figure's 95% interval, from resampling the clips; none for a single clip.
    seconds : the total.
    """

    method: str
    category: str
    clips: int
    scores: Scores
    intervals: dict[str, tuple[float, float]]
    seconds: float


def summarize(evaluations: Sequence[Evaluation]) -> list[Summary]:
    """All clips first, then each category, over the clips that every method could score.

    A method that failed on every clip is left out.
    """
    methods = dict.fromkeys(row.method for row in evaluations if row.scores)
    unshared = {row.clip for row in evaluations if row.method in methods and not row.scores}
    groups: dict[tuple[str, str], list[Evaluation]] = defaultdict(list)
    for row in evaluations:
        if row.scores and row.clip not in unshared:
            for category in {"", row.category}:
                groups[category, row.method].append(row)
    summaries = []
    for (category, method), rows in sorted(groups.items(), key=lambda group: group[0][0]):
        each, seconds = [row.scores for row in rows if row.scores], sum(row.seconds for row in rows)
        summaries.append(Summary(method, category, len(rows), mean_scores(each), _intervals(each), seconds))
    return summaries


def _intervals(each: Sequence[Scores]) -> dict[str, tuple[float, float]]:
    """A figure is a ratio of sums over clips. Each clip weighs 1, but in the DER as much as its speech."""
    terms: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for scores in each:
        for name, value in scores.figures().items():
            errors = scores.diarization if name == "DER" else None
            terms[name].append((errors.total, errors.speech) if errors else (value, 1.0))
    return {name: _interval(np.array(pairs)) for name, pairs in terms.items() if len(pairs) > 1}


def _interval(terms: np.ndarray) -> tuple[float, float]:
    from scipy.stats import bootstrap

    def ratio(above: np.ndarray, below: np.ndarray, axis: int) -> np.ndarray:
        return above.sum(axis) / np.maximum(below.sum(axis), 1e-9)

    low, high = bootstrap(
        tuple(terms.T),
        ratio,
        paired=True,
        method="percentile",
        confidence_level=CONFIDENCE,
        n_resamples=RESAMPLES,
        batch=200,
        rng=0,
    ).confidence_interval
    return float(low), float(high)
