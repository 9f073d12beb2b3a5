"""Dense flow at every pixel, for the published methods."""

from __future__ import annotations

import threading

import cv2
import numpy as np

_local = threading.local()


def flow_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(H, W, 2) float32: how far in x and y, in pixels, each pixel of one grey frame moves to the next."""
    if not hasattr(_local, "dis"):  # it keeps buffers, so threads cannot share one
        _local.dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        _local.dis.setFinestScale(1)  # the preset's is too coarse for so small a picture
        _local.dis.setVariationalRefinementIterations(2)
    return _local.dis.calc(first, second, None)


def magnitude(flow: np.ndarray) -> np.ndarray:
    """The length of each vector of an (H, W, 2) flow."""
    return cv2.magnitude(*cv2.split(flow.astype(np.float32, copy=False)))
