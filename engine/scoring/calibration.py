"""Every number that is fitted to footage. `python -m benchmarks.fit` writes them to `calibration.json`."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

Kind: TypeAlias = Literal["face", "object"]
FILE = Path(__file__).with_name("calibration.json")


@dataclass(frozen=True, eq=False)
class NullDistribution:
    """(durations, levels) the evidence that unrelated pictures and sounds pass with each probability."""

    durations_s: np.ndarray
    p_values: np.ndarray
    quantiles: np.ndarray

    def p_value(self, evidence: float, duration_s: float) -> float:
        levels, surprisals = self._levels(duration_s), -np.log(self.p_values)
        if evidence <= levels[-1]:
            return math.exp(-np.interp(evidence, levels, surprisals, left=0))
        return math.exp(-min(surprisals[-1] + self._tail_slope(levels) * (evidence - levels[-1]), 700))

    def threshold(self, p_value: float, duration_s: float) -> float:
        levels, surprisals = self._levels(duration_s), -np.log(self.p_values)
        beyond = max(0, -math.log(p_value) - surprisals[-1]) / self._tail_slope(levels)
        return float(np.interp(-math.log(p_value), surprisals, levels) + beyond)

    def _levels(self, duration_s: float) -> np.ndarray:
        return np.array(
            [np.interp(math.log(duration_s), np.log(self.durations_s), q) for q in self.quantiles.T]
        )

    def _tail_slope(self, levels: np.ndarray) -> float:
        """Past the table, the tail falls as it did over its last three levels."""
        return math.log(self.p_values[-3] / self.p_values[-1]) / (levels[-1] - levels[-3])


@dataclass(frozen=True, eq=False)
class Calibration:
    """
    Attributes
    ----------
    mouth_weights, speech_weights, correlations : the canonical pairs between a mouth and its speech.
    voice_weights : a logistic regression on `voice_features`, with the intercept last.
    leads_s, lead_spreads_s : how much later than its motion each kind of source is heard, in ordinary clips.
    nulls : of each kind's evidence.
    """

    mouth_weights: np.ndarray
    speech_weights: np.ndarray
    correlations: np.ndarray
    voice_weights: np.ndarray
    leads_s: dict[Kind, float]
    lead_spreads_s: dict[Kind, float]
    nulls: dict[Kind, NullDistribution]


@cache
def calibration() -> Calibration:
    stored = json.loads(FILE.read_text())
    arrays = {name: np.array(value, np.float32) for name, value in stored.items() if isinstance(value, list)}
    nulls = {
        kind: NullDistribution(**{k: np.array(v) for k, v in each.items()})
        for kind, each in stored["nulls"].items()
    }
    return Calibration(**stored | arrays | {"nulls": nulls})
