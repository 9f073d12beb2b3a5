"""Posteriors of a hidden Markov chain."""

from __future__ import annotations

import numpy as np


def posterior(log_likelihoods: np.ndarray, switching: np.ndarray) -> np.ndarray:
    """(T, S) by the forward-backward algorithm. `switching` has each change's chance, symmetrically."""
    transition = switching + np.eye(len(switching)) * max(0.5, 1 - switching.sum(axis=1).max())
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True)) + 1e-30

    def predictions(rows: np.ndarray) -> np.ndarray:
        predicted, belief = np.empty_like(rows), np.ones(len(switching))
        for step, row in enumerate(rows):
            predicted[step] = belief = belief / belief.sum()
            belief = (belief * row) @ transition
        return predicted

    joint = predictions(likelihoods) * likelihoods * predictions(likelihoods[::-1])[::-1]
    return joint / joint.sum(axis=1, keepdims=True)
