"""Faces in one frame: from YuNet, or from the built-in cascade where that model cannot be had."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

LEAST_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Detection:
    """A face, in pixels of the picture that was searched. Points are complex: x + iy.

    Attributes
    ----------
    centre, mouth : of the face's box, and between the corners of the mouth.
    down : from brow to chin: its length is the face's height, and its angle the head's roll.
    """

    centre: complex
    mouth: complex
    down: complex
    confidence: float

    def scaled(self, factors: np.ndarray) -> Detection:
        """In a picture that is wider and taller by these two factors."""
        points = (
            complex(*(factors * (each.real, each.imag))) for each in (self.centre, self.mouth, self.down)
        )
        return Detection(next(points), next(points), next(points), self.confidence)


class FaceDetector(Protocol):
    """A tracklet whose mean confidence is below `least_for_tracklet` is no face."""

    misses_many: bool
    least_for_tracklet: float

    def __call__(self, rgb: np.ndarray) -> list[Detection]: ...


class YuNet:
    """Wu, Peng and Yu, "YuNet: A Tiny Millisecond-level Face Detector" (2023)."""

    misses_many, least_for_tracklet = False, 0.0

    def __init__(self, model: Path) -> None:
        # As bytes, since OpenCV cannot open every path on Windows.
        weights = np.fromfile(model, np.uint8)
        self._network_for = cache(partial(_network, weights))  # a change of size costs as much as a scan

    def __call__(self, rgb: np.ndarray) -> list[Detection]:
        rows = self._network_for(rgb.shape[1::-1]).detect(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
        faces = []
        for row in () if rows is None else rows[np.isfinite(rows).all(axis=1)]:
            corner, size, left_eye, right_eye, _, left_lip, right_lip = map(complex, row[:14:2], row[1:14:2])
            # In profile the eyes nearly coincide and tell nothing of the roll, so upright has a vote too.
            axis = 1j * (right_eye - left_eye + right_lip - left_lip + 0.1 * size.imag)
            if size.imag > 0 and axis:
                mouth, down = (left_lip + right_lip) / 2, size.imag * axis / abs(axis)
                faces.append(Detection(corner + size / 2, mouth, down, float(row[14])))
        return faces


def _network(weights: np.ndarray, size_px: tuple[int, int]) -> cv2.FaceDetectorYN:
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # OpenCV 5 warns for nothing
    network = cv2.FaceDetectorYN.create("onnx", weights, np.zeros(0, np.uint8), size_px, LEAST_CONFIDENCE)
    cv2.utils.logging.setLogLevel(level)
    return network


class Cascade:
    """Upright faces, by the windows that nearly pass the cascade and agree with each other."""

    # Bricks and sleeves pass now and then, and would take the credit for whatever moves in front of them.
    misses_many, least_for_tracklet = True, 0.55
    SMALLEST_PX = 20
    SPARE_STAGES = 6
    MOUTH_DOWN, HEIGHT = 0.31, 1.2  # in sides of the window

    def __call__(self, rgb: np.ndarray) -> list[Detection]:
        from engine.vision.cascade import face_windows  # YuNet has no need to wait for numba

        windows = face_windows(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), self.SMALLEST_PX, self.SPARE_STAGES)
        windows = windows[np.argsort(windows[:, 3])[:400]]
        centres, sides, weights = windows[:, :2] @ [1, 1j], windows[:, 2], 0.6 ** windows[:, 3]
        apart = np.abs(centres - centres[:, None]) / sides[:, None]
        alike = (apart < 0.3) & (np.abs(np.log(sides / sides[:, None])) < 0.4)
        support, faces = alike @ weights, []
        while (confidence := 1 - 0.58 * math.exp(-support.max(initial=0) / 3)) >= LEAST_CONFIDENCE:
            shares = alike[best := support.argmax()] * weights / support.max()
            centre, side = complex(shares @ centres), float(shares @ sides)
            faces.append(
                Detection(centre, centre + 1j * self.MOUTH_DOWN * side, 1j * self.HEIGHT * side, confidence)
            )
            support[apart[best] < 0.6] = 0
        return faces


def face_detector(yunet: Path | None) -> FaceDetector:
    return Cascade() if yunet is None else YuNet(yunet)
