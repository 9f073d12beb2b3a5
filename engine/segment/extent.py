"""How far an object reaches, by the likeness of DINOv2's patches."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from engine.segment.geometry import size_of

_SHARPNESS = 8  # the power of their cosine by which two patches are linked
_REACH_PATCHES = 10
_RESTART = 0.03  # the chance at each step that a random walk goes back to its seed
_TEMPERATURE = 0.03
_DETOUR_COST = 0.15  # what the cosine of two patches loses by being far from where either could be
_DETOUR = 0.25  # of the picture


@dataclass(frozen=True, eq=False)
class Patches:
    """A picture's (h, w, 384) unit `features`, and the (h, w) `attention` of the class token.

    Methods take and give masks and maps at any size.
    """

    features: np.ndarray
    attention: np.ndarray

    def coverage(self, mask: np.ndarray) -> np.ndarray:
        """(N,) the share of each patch that a mask covers."""
        return cv2.resize(
            mask.astype(np.float32), size_of(self.attention), interpolation=cv2.INTER_AREA
        ).ravel()

    def as_map(self, values: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
        return cv2.resize(values.reshape(self.attention.shape).astype(np.float32), size_px)

    def attention_map(self, size_px: tuple[int, int]) -> np.ndarray:
        """As a multiple of its mean."""
        return cv2.resize(cv2.GaussianBlur(self.attention / self.attention.mean(), (0, 0), 0.6), size_px)

    def salience(self, mask: np.ndarray) -> float:
        """The attention on a mask's patches, as a multiple of the mean."""
        weights = self.coverage(mask) ** 2 + 1e-9
        return float(weights @ self.attention.ravel() / weights.sum() / self.attention.mean())

    def likeness(self, first: np.ndarray, second: np.ndarray) -> float:
        """The cosine of two masks' mean features."""
        one, two = ((self.coverage(mask) ** 2 + 1e-9) @ self.rows for mask in (first, second))
        return float(one @ two / np.linalg.norm(one) / np.linalg.norm(two))

    def leak(self, mask: np.ndarray) -> float:
        """The share of a mask's links that lead well outside it: high if it is part of something larger."""
        covered = self.coverage(mask)
        inside, outside = (
            covered**2 + 1e-9,
            cv2.erode(1 - covered.reshape(self.attention.shape), None).ravel(),
        )
        return float(inside @ self._links @ outside / (inside @ self._links.sum(1)))

    def regions_around(self, seed: np.ndarray, most: int) -> list[np.ndarray]:
        """Nested regions, smallest first, that a random walk from a mask seldom leaves.

        They are the local minima of conductance in a sweep over the walk's personalized PageRank.
        """
        links, weights = self._links, self.coverage(seed) ** 2
        degrees = links.sum(1)
        rank = np.linalg.solve(np.diag(degrees * (1 + _RESTART)) - links, weights * degrees)
        order = np.argsort(-rank)
        volume = np.cumsum(degrees[order])
        cut = volume - 2 * np.cumsum(np.tril(links[order][:, order]).sum(1))
        conductance = cut / np.maximum(np.minimum(volume, volume[-1] - volume), 1e-9)
        first = max(int(0.7 * weights.sum()), 1)
        ends = [
            end
            for end in range(first, int(0.9 * len(order)))
            if conductance[end] == conductance[max(first, int(end / 1.3)) : int(1.3 * end) + 2].min()
        ]
        return [self.as_map(rank >= rank[order[end]], size_of(seed)) > 0.5 for end in ends[:most]]

    def transferred(self, reference: Patches, mask: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """From 0 to 1, where the object of a reference picture's mask is in this one.

        Each patch takes the label of those that it resembles. Of look-alikes, the one counts that has stayed
        in its place or has moved by `shift`.
        """
        away = self._places[:, None] - reference._places
        detour = np.minimum(np.square(away).sum(-1), np.square(away - shift).sum(-1)) / _DETOUR**2
        cosines = self.rows @ reference.rows.T - _DETOUR_COST * np.minimum(detour, 1.5)
        votes = np.exp((cosines - cosines.max(1, keepdims=True)) / _TEMPERATURE)
        labels = reference.coverage(mask)
        # A thin thing fills none of its patches.
        labels = np.minimum(labels / (np.square(labels).sum() / labels.sum()), 1)
        return self.as_map(votes @ labels / votes.sum(1), size_of(mask))

    @property
    def rows(self) -> np.ndarray:
        return self.features.reshape(self.attention.size, -1)

    @cached_property
    def _places(self) -> np.ndarray:
        """(N, 2) in normalized coordinates."""
        cells = np.argwhere(np.ones(self.attention.shape))[:, ::-1]
        return ((cells + 0.5) / size_of(self.attention)).astype(np.float32)

    @cached_property
    def _links(self) -> np.ndarray:
        cells = self._places * size_of(self.attention)
        nearness = np.exp(-np.square(cells[:, None] - cells).sum(-1) / (2 * _REACH_PATCHES**2))
        links = (self.rows @ self.rows.T).clip(0) ** _SHARPNESS * nearness + 1e-9
        np.fill_diagonal(links, 0)
        return links.astype(np.float32)
