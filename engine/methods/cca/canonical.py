"""Canonical correlation analysis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_RANK_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class CanonicalPairs:
    """K pairs, the most correlated first.

    Attributes
    ----------
    correlations : (K,)
    visual_weights, audio_weights : (K, series) for series scaled to a standard deviation of 1.
    visual_variates, audio_variates : (K, T) with a standard deviation of 1.
    """

    correlations: np.ndarray
    visual_weights: np.ndarray
    audio_weights: np.ndarray
    visual_variates: np.ndarray
    audio_variates: np.ndarray


def canonical_pairs(visual: np.ndarray, audio: np.ndarray) -> CanonicalPairs:
    """The pairs of two (T, series) sets. Series that are constant, or mixes of others, add no pair."""
    (visual_basis, to_visual), (audio_basis, to_audio) = orthonormal(visual), orthonormal(audio)
    left, correlations, right = np.linalg.svd(visual_basis.T @ audio_basis, full_matrices=False)
    scale = np.sqrt(len(visual))
    return CanonicalPairs(
        np.minimum(correlations, 1),
        scale * (to_visual @ left).T,
        scale * right @ to_audio.T,
        scale * (visual_basis @ left).T,
        scale * right @ audio_basis.T,
    )


def orthonormal(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis (T, rank) of the standardised series, and the (series, rank) mix that gives it."""
    centred = series - series.mean(axis=0, dtype=float)
    spread = centred.std(axis=0)
    varies = spread > _RANK_TOLERANCE * np.abs(series).max(axis=0)
    standard = np.divide(centred, spread, out=np.zeros_like(centred), where=varies)
    basis, sizes, mix = np.linalg.svd(standard, full_matrices=False)
    kept = sizes > _RANK_TOLERANCE * sizes[0]
    return basis[:, kept], mix[kept].T / sizes[kept]
