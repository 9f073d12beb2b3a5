"""Step 2: projections of patches and sound that share the most information."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.optimize

from engine.methods.appearance.patches import components
from engine.methods.appearance.settings import AppearanceSettings

VISUAL_COMPONENTS = 24
AUDIO_COMPONENTS = 6
MOST_SAMPLES = 450
_CLIMB_STEPS = 12


@dataclass(frozen=True, eq=False)
class Samples:
    """T centred vectors of D numbers, by their (T, C) `scores` on (C, D) principal `axes`.

    The penalties keep the best projections within the span of the vectors, so they are sought there.
    """

    scores: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, count: int) -> Samples:
        """Scaled to a total variance of 1, so that the λs mean the same for any clip."""
        centred = (rows - rows.mean(axis=0)).astype(np.float32)
        axes = components(centred, min(count, max(len(rows) // 8, 4)))
        scores = (centred @ axes.T).astype(float)
        return cls(scores / (np.sqrt(scores.var(axis=0).sum()) or 1), axes)


@dataclass(frozen=True, eq=False)
class Projections:
    """H_v and H_a as (C, K) weights on the samples' scores, and the information between their outputs."""

    visual: np.ndarray
    audio: np.ndarray
    information_nats: float


def mutual_information(first: np.ndarray, second: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The information in nats between (T, K) samples, and its gradient with respect to each of the two.

    Densities are Parzen's, with Gaussian kernels of σ = 1, and each sample is left out of its own.
    """
    kernels = [_kernel(first), _kernel(second)]
    joint = kernels[0] * kernels[1]
    # One neighbour at the kernel's peak is shared among all, so that an outlier's density is never zero.
    floor = np.float32(1 / len(first))
    sums = [kernel.sum(axis=1) + np.sqrt(floor * len(first)) for kernel in kernels]
    joint_sums = joint.sum(axis=1) + floor
    information = np.log(len(first) * joint_sums / (sums[0] * sums[1])).mean()
    joint /= joint_sums[:, None]
    gradients = []
    for samples, kernel, total in zip((first, second), kernels, sums, strict=True):
        pull = joint - kernel / total[:, None]
        points = samples.astype(np.float32)
        spread = pull @ points + pull.T @ points - (pull.sum(axis=0) + pull.sum(axis=1))[:, None] * points
        gradients.append(spread / len(samples))
    return float(information), gradients[0], gradients[1]


def dependent_projections(visual: np.ndarray, audio: np.ndarray, settings: AppearanceSettings) -> Projections:
    """Maximise Î − λ₁‖H_v‖² − λ₂‖H_a‖² − λ₃ H_vᵀ R̄_v⁻¹ H_v over the scores of two `Samples`."""
    every = -(-len(visual) // MOST_SAMPLES)
    visual, audio = visual[::every], audio[::every]
    count = min(settings.dependent_bases, visual.shape[1], audio.shape[1])
    if not count:
        return Projections(np.zeros((visual.shape[1], 0)), np.zeros((audio.shape[1], 0)), 0.0)
    # On principal axes R̄_v is diagonal. The climb is over weights scaled by the curvature that they meet.
    variances = np.maximum(np.concatenate([visual.var(axis=0), audio.var(axis=0)]), 1e-12)
    split = visual.shape[1]
    penalties = np.full(len(variances), settings.lambda_audio)
    penalties[:split] = settings.lambda_visual + settings.lambda_autocorrelation / variances[:split]
    scales = 1 / np.sqrt(variances + penalties)
    scaled = np.split(np.hstack([visual, audio]) * scales, [split], axis=1)
    penalties = (penalties * scales**2)[:, None]

    def information(weights: np.ndarray) -> tuple[float, np.ndarray]:
        parts = np.split(weights / settings.kernel_width, [split])
        nats, *pulls = mutual_information(scaled[0] @ parts[0], scaled[1] @ parts[1])
        return nats, np.vstack([scaled[0].T @ pulls[0], scaled[1].T @ pulls[1]]) / settings.kernel_width

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, count)
        nats, gradient = information(weights)
        return (penalties * weights**2).sum() - nats, (2 * penalties * weights - gradient).ravel()

    left, _, right = np.linalg.svd(scaled[0].T @ scaled[1], full_matrices=False)  # the best linear answer
    start = np.vstack([left[:, :count], right[:count].T])
    options = {"maxfun": _CLIMB_STEPS, "maxiter": _CLIMB_STEPS}
    best = scipy.optimize.minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options).x
    weights = best.reshape(-1, count)
    visual_weights, audio_weights = np.split(weights * scales[:, None], [split])
    return Projections(visual_weights, audio_weights, information(weights)[0])


def _kernel(samples: np.ndarray) -> np.ndarray:
    points = samples.astype(np.float32)
    half_squares = np.einsum("ij,ij->i", points, points) / 2
    exponent = points @ points.T
    exponent -= half_squares
    exponent -= half_squares[:, None]
    np.fill_diagonal(exponent, -30)
    return np.exp(np.maximum(exponent, -30, out=exponent), out=exponent)  # denormal numbers are slow
