"""An exact Gaussian over time, in OpenCV: importing `scipy.ndimage` takes longer than most exports."""

from __future__ import annotations

import math

import cv2
import numpy as np

REACH_SIGMAS = 4


def gaussian_over_time(values: np.ndarray, sigma: float) -> np.ndarray:
    """(T, …) floats smoothed along the first axis, mirrored at its ends. `sigma` is in steps."""
    kernel = cv2.getGaussianKernel(2 * math.ceil(REACH_SIGMAS * sigma) + 1, sigma)
    rows = values.reshape(len(values), -1)
    return cv2.sepFilter2D(rows, -1, np.ones(1), kernel, borderType=cv2.BORDER_REFLECT).reshape(values.shape)
