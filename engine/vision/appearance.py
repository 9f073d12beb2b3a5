"""Colour histograms by which a person or a thing is known again."""

from __future__ import annotations

import cv2
import numpy as np

from engine.vision.detection import Detection

# One person is nearly always within half of this, and two people rarely within all of it.
SAME_DISTANCE = 0.22
SAME_THING_DISTANCE = 0.33  # about one in twenty pairs of different things is this alike
_BINS, _RANGES = [10, 8, 8], [0, 256, 96, 168, 92, 180]  # of L, a and b: most of what cameras record
_FACE_CELLS = 24
# Cheeks, hair, shoulders and chest, as x0, y0, x1, y1 in heights of the face from its centre.
_PERSON = np.array(
    [[-0.25, -0.3, 0.25, 0.45], [-0.3, -0.62, 0.3, -0.33], [-0.67, 0.67, 0.67, 1.25], [-0.6, 1.1, 0.6, 1.75]]
)


def describe_regions(rgb: np.ndarray, boxes_px: np.ndarray) -> np.ndarray:
    """(R, bins) a histogram for each box, which sums to the share of the box that lies in the picture."""
    histograms = np.zeros((len(boxes_px), *_BINS), np.float32)
    for histogram, (x0, y0, x1, y1) in zip(histograms, np.rint(boxes_px).astype(int), strict=True):
        inside = rgb[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]
        if inside.size:
            lab = cv2.cvtColor(cv2.resize(inside, (_FACE_CELLS,) * 2), cv2.COLOR_RGB2Lab)
            lab = lab.clip(_RANGES[::2], np.subtract(_RANGES[1::2], 1)).astype(np.uint8)
            histogram += cv2.calcHist([lab], [0, 1, 2], None, _BINS, _RANGES)
            histogram *= inside[..., 0].size / ((x1 - x0) * (y1 - y0)) / _FACE_CELLS**2
    for axis, count in enumerate(_BINS, 1):  # a colour near the edge of its bin counts in the next one too
        blur = np.eye(count) + 0.2 * (np.eye(count, k=1) + np.eye(count, k=-1))
        histograms = np.moveaxis(np.moveaxis(histograms, axis, -1) @ (blur / blur.sum(axis=0)).T, -1, axis)
    return histograms.reshape(len(boxes_px), -1).astype(np.float32)


def describe_thing(rgb: np.ndarray, box_px: np.ndarray) -> np.ndarray:
    """Colours count less the more common they are around the box, as a cut may change the background."""
    margins_px = np.outer([-1, 1], box_px[2:] - box_px[:2]).ravel()
    own, around = describe_regions(rgb, np.array([box_px, box_px + margins_px]))
    weighted = own * (own / (own + around + 1e-9)) ** 6
    return weighted[None] * own.sum() / (weighted.sum() + 1e-12)


def describe_person(rgb: np.ndarray, face: Detection) -> np.ndarray:
    return describe_regions(rgb, np.tile([face.centre.real, face.centre.imag], 2) + abs(face.down) * _PERSON)


def distance(one: np.ndarray, other: np.ndarray) -> float:
    """From 0 to 1: the squared Hellinger distance, over the regions that both show."""
    shown, other_shown = one.sum(axis=1), other.sum(axis=1)
    overlap, weights = np.sqrt(one * other).sum(axis=1), np.minimum(shown, other_shown)
    return 1 - float(weights @ (overlap / np.sqrt(shown * other_shown + 1e-9)) / (weights.sum() + 1e-9))
