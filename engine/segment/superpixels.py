"""A small picture cut along its edges into cells."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

CELL_PX = 6


@dataclass(frozen=True, eq=False)
class Superpixels:
    """(h, w) labels from 0, and each of the N cells' area as a multiple of the usual one."""

    labels: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, pixels: np.ndarray) -> Superpixels:
        """By a watershed from a grid of markers, which is far quicker than SLIC and needs no slow import."""
        padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        darkest = tuple(float(plane.min()) for plane in cv2.split(pixels))
        padded = cv2.convertScaleAbs(cv2.subtract(padded, (*darkest, 0)), alpha=1.5)
        markers = np.zeros(padded.shape[:2], np.int32)
        spots = markers[CELL_PX // 2 : -1 : CELL_PX, CELL_PX // 2 : -1 : CELL_PX]
        spots[:] = 1 + np.arange(spots.size).reshape(spots.shape)
        basins = cv2.watershed(padded, markers)[1:-1, 1:-1].astype(np.float32)
        while (ridges := basins <= 0).any():
            basins = np.where(ridges, cv2.dilate(basins, None), basins)
        labels = basins.astype(np.intp) - 1
        return cls(labels, np.bincount(labels.ravel()).astype(np.float32) / CELL_PX**2)

    def means(self, image: np.ndarray) -> np.ndarray:
        """(N, C) float32: each cell's mean of an image with C channels."""
        sums = [np.bincount(self.labels.ravel(), plane) for plane in image.reshape(self.labels.size, -1).T]
        return np.stack(sums, 1).astype(np.float32) / (CELL_PX**2 * self.sizes[:, None])

    @property
    def on_rim(self) -> np.ndarray:
        """(N,) bool: the cell touches the picture's edge."""
        rim = np.zeros(len(self.sizes), bool)
        rim[self.labels[[0, -1]]] = rim[self.labels[:, [0, -1]]] = True
        return rim
