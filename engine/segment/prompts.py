"""Prompts for SAM, and the masks that it offers for them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np

from engine.segment.geometry import box_of, distance_to, size_of

NEGATIVE, POSITIVE, TOP_LEFT, BOTTOM_RIGHT, PADDING = 0, 1, 2, 3, -1

Prompt: TypeAlias = list[tuple[float, float, int]]
"""Points, each as x and y in normalized coordinates and one of the labels above."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """One of SAM's masks as small `logits`, for a picture of `size_px`, and the IoU that SAM expects."""

    logits: np.ndarray
    score: float
    size_px: tuple[int, int]

    @cached_property
    def mask(self) -> np.ndarray:
        return (
            cv2.resize(
                cv2.GaussianBlur(self.logits, (3, 3), 0.5), self.size_px, interpolation=cv2.INTER_CUBIC
            )
            > 0
        )

    def leaning(self, prior: np.ndarray) -> Proposal:
        """With the logits of a prior added, which decides only where SAM is unsure."""
        small = cv2.resize(prior.astype(np.float32), size_of(self.logits), interpolation=cv2.INTER_AREA)
        return replace(self, logits=self.logits + small)

    @property
    def stability(self) -> float:
        """Near 1 if the mask hardly changes with its threshold."""
        return int((self.logits > 1).sum()) / max(int((self.logits > -1).sum()), 1)


def box_prompt(mask: np.ndarray) -> Prompt:
    x0, y0, x1, y1 = box_of(mask).tolist()
    return [(x0, y0, TOP_LEFT), (x1, y1, BOTTOM_RIGHT)]


def points_in(mask: np.ndarray, count: int, label: int = POSITIVE) -> Prompt:
    """Up to `count` points that are deep inside a mask and far from each other."""
    stride = max(1, round(np.sqrt(mask.size) / 250)) if np.count_nonzero(mask) > 2000 else 1
    depth = distance_to(~np.pad(mask[::stride, ::stride], 1))[1:-1, 1:-1]
    deep = np.argwhere((depth >= 0.4 * depth.max()) & (depth > 0))
    points: Prompt = []
    depths, apart = depth[tuple(deep.T)], np.full(len(deep), 1e6)
    while len(points) < count and apart.any():
        chosen = deep[(apart * np.sqrt(depths)).argmax()]
        x, y = ((stride * chosen[::-1] + 0.5) / size_of(mask)).tolist()
        points.append((x, y, label))
        apart = np.minimum(apart, np.linalg.norm(deep - chosen, axis=1))
    return points
