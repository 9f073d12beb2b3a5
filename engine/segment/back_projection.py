"""Finds an object again by its colours, which it keeps when it turns or changes its form."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.segment.geometry import box_of, centre_of, size_of

_SIDE_PX = 48  # of a window that is twice as wide and tall as the object
_STEPS, _STRIDES = (48, 11, 11), (24 * 24, 24, 1)
_DISTINCT = 0.8  # how surely the pixels under the outline must be the object's, on average


@dataclass(frozen=True, eq=False)
class ColourModel:
    """`own` is, for each colour bin, the probability that it is the object's and not its surroundings'."""

    own: np.ndarray
    outline: np.ndarray
    box: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray, mask: np.ndarray) -> ColourModel:
        box = box_of(mask)
        bins, inside = colour_bins(_window(rgb, box)).ravel(), _window(mask.astype(np.float32), box)
        near, far = (
            np.bincount(bins, each.ravel(), 6 * _STRIDES[0]) / (each.sum() + 1e-6)
            for each in (inside, 1 - inside)
        )
        outline = inside[_SIDE_PX // 4 : -_SIDE_PX // 4, _SIDE_PX // 4 : -_SIDE_PX // 4]
        return cls((near / (near + far + 1e-9)).astype(np.float32), outline / (outline.sum() + 1e-6), box)

    def refined(self, rgb: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """The best shift within half of the object's size, or the same if its colours do not tell."""
        own = self.own[colour_bins(_window(rgb, self.box + np.tile(shift, 2)))]
        _, score, _, corner_px = cv2.minMaxLoc(cv2.matchTemplate(own, self.outline, cv2.TM_CCORR))
        step = np.subtract(corner_px, _SIDE_PX // 4) * 2 * (self.box[2:] - self.box[:2]) / _SIDE_PX
        return shift + step * (score >= _DISTINCT)


def colour_bins(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV) // _STEPS @ _STRIDES


def _window(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    sides_px = np.maximum(2 * (box[2:] - box[:2]) * size_of(image), 2).round().astype(int)
    around = cv2.getRectSubPix(image, sides_px.tolist(), (centre_of(box) * size_of(image) - 0.5).tolist())
    return cv2.resize(around, (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA)
