"""Each method's intermediate results, for "How it works". Most of them show the clip's own picture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np


@dataclass(frozen=True, eq=False)
class SynchronyDiagnostics:
    """An RGB frame, and a map of any size that is higher where its motion keeps time with the sound."""

    picture: np.ndarray
    evidence: np.ndarray


@dataclass(frozen=True, eq=False)
class MotionDiagnostics:
    """An RGB frame, and the (H, W) size of the optical flow, summed over the clip."""

    picture: np.ndarray
    speed: np.ndarray


@dataclass(frozen=True, eq=False)
class CcaDiagnostics:
    """One frame's segmentation, and P canonical pairs over M series and T frames.

    Attributes
    ----------
    picture, velocity, acceleration : RGB; the two flows are colour-coded.
    regions, worms : (H, W) labels.
    series_worms, series_accelerates : (M,) each series' worm, and whether it is an acceleration.
    weights : (P, M) from 0 to 1.
    correlations : (P,)
    visual_variates, audio_variates : (P, T)
    """

    picture_time_s: float
    picture: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray
    regions: np.ndarray
    worms: np.ndarray
    series_worms: np.ndarray
    series_accelerates: np.ndarray
    weights: np.ndarray
    weight_threshold: float
    correlations: np.ndarray
    visual_variates: np.ndarray
    audio_variates: np.ndarray


@dataclass(frozen=True, eq=False)
class SparseDiagnostics:
    """The loudest interval: an RGB frame, its (H, W) mean frame difference, and the solution as pixels."""

    interval_s: tuple[float, float]
    picture: np.ndarray
    difference: np.ndarray
    solution: np.ndarray
    coefficients: int


@dataclass(frozen=True, eq=False)
class AppearanceDiagnostics:
    """The learned model of a patch of S×S pixels, over T frames.

    Attributes
    ----------
    difference, deviation : (H, W) the mean frame difference, and each pixel's standard deviation.
    mean_before, mean_after : (S, S) the mean patch, as gathered and as aligned.
    dependent_bases, independent_bases : (N, S, S)
    audio_bases : (N, F) at `frequencies_hz`.
    angles_deg, visual_coefficient, audio_coefficient : (T,)
    """

    difference: np.ndarray
    deviation: np.ndarray
    mean_before: np.ndarray
    mean_after: np.ndarray
    angles_deg: np.ndarray
    dependent_bases: np.ndarray
    independent_bases: np.ndarray
    audio_bases: np.ndarray
    frequencies_hz: np.ndarray
    visual_coefficient: np.ndarray
    audio_coefficient: np.ndarray


Diagnostics: TypeAlias = (
    SynchronyDiagnostics | MotionDiagnostics | CcaDiagnostics | SparseDiagnostics | AppearanceDiagnostics
)
