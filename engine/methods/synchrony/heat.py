"""The heat map: each suspect's object and moving part, as bright as it is believed to be sounding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

OBJECT_SHARE = 0.5
QUIET = 0.45  # the best guess stays visible while nothing is heard


@dataclass(frozen=True, eq=False)
class Layer:
    """One suspect: (T,) belief, a (T, …) field from 0 to 1, and (T, h, w) uint8 masks if it was outlined."""

    belief: np.ndarray
    field: np.ndarray
    masks: np.ndarray | None


def heat_maps(
    layers: list[Layer], heard: np.ndarray, frames: np.ndarray, size_px: tuple[int, int]
) -> Iterator[np.ndarray]:
    """A uint8 map for each of `frames`; `heard` is (T,), from 0 in silence to 1."""
    for t in frames:
        heat = np.zeros(size_px[::-1], np.uint8)
        likeliest = max((layer.belief[t] for layer in layers), default=0) + 1e-30
        for layer in layers:
            level = np.sqrt(layer.belief[t] / likeliest) * (QUIET + (1 - QUIET) * heard[t])
            if level > 0.01:
                own = cv2.resize(layer.field[t] * np.float32(255), size_px)
                if layer.masks is not None and layer.masks[t].any():
                    own = cv2.addWeighted(
                        own, 1 - OBJECT_SHARE, layer.masks[t], OBJECT_SHARE, 0, dtype=cv2.CV_32F
                    )
                cv2.max(heat, cv2.convertScaleAbs(own, alpha=255 * level / (own.max() + 1e-6)), heat)
        yield heat
