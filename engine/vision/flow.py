"""Coarse optical flow."""

from __future__ import annotations

import cv2
import numpy as np

from engine.vision.frames import halved

CELL_PX = 4  # work pixels to each flow vector


class CoarseFlow:
    """Finds the flow between consecutive frames of one size."""

    def __init__(self, size_px: tuple[int, int]) -> None:
        self._grid = np.dstack(np.meshgrid(*(np.arange(side // 2) for side in size_px))).astype(np.float32)
        self._dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(0)
        self._dis.setPatchStride(3)  # the preset's 4 loses small things
        self._dis.setGradientDescentIterations(8)

    def __call__(self, before: np.ndarray, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From two frames at half the work size: the flow, and the change in grey levels that it leaves.

        What is at p now was at p − flow before, in work pixels. Both maps have a quarter of the work size.
        """
        back = self._dis.calc(halved(now), halved(before), None)
        origins = cv2.scaleAdd(cv2.resize(back, now.shape[::-1]), 2, self._grid)
        moved = cv2.remap(before, origins, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return -CELL_PX * back, halved(cv2.absdiff(now, moved).astype(np.float32))


def camera_flow(flow: np.ndarray) -> np.ndarray:
    """(T, 2) how most of the picture moves."""
    return np.median(flow[:, ::4, ::4].reshape(len(flow), -1, 2), axis=1)


def blurred(maps: np.ndarray, sigma: float) -> np.ndarray:
    """(T, h, w) float32 maps blurred in space. Two matrix products beat a filter at these sizes."""

    def kernel(size: int) -> np.ndarray:
        distance = np.subtract.outer(np.arange(size), np.arange(size)) / sigma
        weights = np.exp(-0.5 * distance**2) * (np.abs(distance) < 4)
        return (weights / weights.sum(axis=1).max()).astype(np.float32)

    return kernel(maps.shape[1]) @ maps @ kernel(maps.shape[2])
