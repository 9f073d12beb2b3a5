"""The heat map: each suspect's object and moving part, as bright as it is believed to be sounding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.features.paths import blurred

INTERIOR_PX = 14.0
QUIET = 0.45  # the best guess stays visible while nothing is heard


@dataclass(frozen=True, eq=False)
class Layer:
    """One suspect: (T,) belief, a (T, H/4, W/4) field from 0 to 1, and (T, H/2, W/2) masks if outlined."""

    belief: np.ndarray
    field: np.ndarray
    masks: np.ndarray | None


def heat_maps(
    layers: list[Layer], heard: np.ndarray, frames: np.ndarray, size_px: tuple[int, int]
) -> np.ndarray:
    """A uint8 map for each of `frames`; `heard` is (T,), from 0 in silence to 1."""
    heat = np.zeros((len(frames), *size_px[::-1]), np.uint8)
    likeliest = np.max([np.full(len(heard), 1e-30), *(layer.belief for layer in layers)], axis=0)
    for layer in layers:
        levels = (np.sqrt(layer.belief / likeliest) * (QUIET + (1 - QUIET) * heard))[frames]
        shown = np.flatnonzero(levels > 0.01)
        for index, own in zip(shown, _pictures(layer, frames[shown], size_px), strict=True):
            cv2.max(heat[index], cv2.convertScaleAbs(own, alpha=255 * levels[index] / own.max()), heat[index])
    return heat


def _pictures(layer: Layer, frames: np.ndarray, size_px: tuple[int, int]) -> Iterator[np.ndarray]:
    """The field counts as much as the object, which keeps its edge and is warmest in the middle."""
    if layer.masks is None or len(frames) == 0:
        yield from (cv2.resize(field, size_px) for field in layer.field[frames])
        return
    coarse = np.array(
        [cv2.resize(mask, layer.field.shape[:0:-1]) for mask in layer.masks[frames]], np.float32
    )
    for t, interior in zip(frames, blurred(coarse, INTERIOR_PX), strict=True):
        soft = cv2.addWeighted(layer.field[t], 1, interior, 0.6 / (interior.max() + 1), 0)
        yield cv2.addWeighted(
            cv2.resize(soft, size_px), 1, cv2.resize(layer.masks[t], size_px), 0.4 / 255, 0, dtype=cv2.CV_32F
        )
