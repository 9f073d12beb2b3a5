"""Faces, found with the LBP cascade that scikit-image bundles.

scikit-image's own scanner takes longer than the rest of an analysis, so its trained stages are run here.
"""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

import cv2
import numba
import numpy as np

WINDOW_PX = 24
SCALE_STEP = 1.2


@cache
def _trained_stages() -> tuple[np.ndarray, ...]:
    """Each stage's end and threshold, then each stump's cell, 256-bit set of codes and two votes."""
    model = files("skimage") / "data" / "lbpcascade_frontalface_opencv.xml"
    root = ElementTree.fromstring(model.read_text())

    def numbers(tag: str) -> np.ndarray:
        return np.array([str(node.text).split() for node in root.iter(tag)], float)

    nodes = numbers("internalNodes").astype(np.int64)
    ends = numbers("maxWeakCount")[1:, 0].cumsum().astype(np.int64)
    cells = numbers("rect").astype(np.int64)[nodes[:, 2]]
    in_set = (nodes[:, 3:, None] >> np.arange(32) & 1).reshape(-1, 256).astype(bool)
    votes = numbers("leafValues")
    return (
        ends,
        numbers("stageThreshold")[:, 0],
        cells,
        np.where(in_set, votes[:, :1], votes[:, 1:]).astype(np.float32),
    )


@numba.njit(cache=True, nogil=True)
def _passed_stages(
    integral: np.ndarray,
    ends: np.ndarray,
    thresholds: np.ndarray,
    cells: np.ndarray,
    votes: np.ndarray,
) -> np.ndarray:
    """How many stages the window at every second pixel passes."""
    passed = np.zeros(((integral.shape[0] - WINDOW_PX) // 2, (integral.shape[1] - WINDOW_PX) // 2), np.uint8)
    stride = integral.shape[1]
    flat = integral.ravel()
    for row in range(passed.shape[0]):
        for column in range(passed.shape[1]):
            stump = 0
            for stage in range(len(ends)):
                total = 0.0
                while stump < ends[stage]:
                    a = np.uint64((2 * row + cells[stump, 1]) * stride + 2 * column + cells[stump, 0])
                    w, h = np.uint64(cells[stump, 2]), np.uint64(cells[stump, 3] * stride)
                    b, c, d = a + h, a + h + h, a + h + h + h
                    a0, a1, a2, a3 = flat[a], flat[a + w], flat[a + w + w], flat[a + w + w + w]
                    b0, b1, b2, b3 = flat[b], flat[b + w], flat[b + w + w], flat[b + w + w + w]
                    c0, c1, c2, c3 = flat[c], flat[c + w], flat[c + w + w], flat[c + w + w + w]
                    d0, d1, d2, d3 = flat[d], flat[d + w], flat[d + w + w], flat[d + w + w + w]
                    centre = b1 - b2 - c1 + c2
                    code = (
                        (a0 - a1 - b0 + b1 >= centre) << 7
                        | (a1 - a2 - b1 + b2 >= centre) << 6
                        | (a2 - a3 - b2 + b3 >= centre) << 5
                        | (b2 - b3 - c2 + c3 >= centre) << 4
                        | (c2 - c3 - d2 + d3 >= centre) << 3
                        | (c1 - c2 - d1 + d2 >= centre) << 2
                        | (c0 - c1 - d0 + d1 >= centre) << 1
                        | (b0 - b1 - c0 + c1 >= centre)
                    )
                    total += votes[stump, code]
                    stump += 1
                if total < thresholds[stage]:
                    break
                passed[row, column] = stage + 1
    return passed


def face_windows(grey: np.ndarray, smallest_px: float, spare_stages: int) -> np.ndarray:
    """(N, 4) windows that look like a face: centre x, y and side in pixels, and the stages failed.

    A window may fail the last `spare_stages` stages, which lets turned and half-covered faces through.
    """
    model = _trained_stages()
    found = [np.zeros((0, 4))]
    scale = smallest_px / WINDOW_PX
    image = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale)
    while min(image.shape) > WINDOW_PX + 2:
        height, width = image.shape
        failed = len(model[0]) - _passed_stages(cv2.integral(image), *model)
        rows, columns = np.nonzero(failed <= spare_stages)
        x, y = (2 * columns + WINDOW_PX / 2) / width, (2 * rows + WINDOW_PX / 2) / height
        side = np.full(len(x), WINDOW_PX * grey.shape[1] / width)
        found.append(np.column_stack([x * grey.shape[1], y * grey.shape[0], side, failed[rows, columns]]))
        image = cv2.resize(image, None, fx=1 / SCALE_STEP, fy=1 / SCALE_STEP)
    return np.concatenate(found)
