"""What a PNG's pixels mean: a reference's labels, or a prediction's probabilities."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image

from engine.errors import InputError
from engine.evaluation.reference import VOID
from engine.results import MapSequence

DAVIS_FIRST_COLOURS = [0, 0, 0, 128, 0, 0]
MOST_LABELS = 16


def labels_of(image: Image.Image) -> np.ndarray:
    """A picture with DAVIS's palette holds labels. In any other, the object is opaque, or else not black."""
    if _has_davis_palette(image):
        return np.asarray(image)
    if image.mode.startswith("I"):
        return np.asarray(image) > 0
    colours = np.asarray(image.convert("RGBA"))
    if colours[..., 3].min() < 128:
        return colours[..., 3] >= 128
    levels = colours[..., :3].max(axis=-1)
    # A soft edge is cut half way, but a few dark labels (1, 2, …) all count.
    soft = np.count_nonzero(np.bincount(levels.ravel())) > MOST_LABELS
    return levels > (levels.max() // 2 if soft else 0)


def levels_of(image: Image.Image, name: str) -> np.ndarray:
    """Grey levels or opacity as they are, and colours as labels."""
    if _has_davis_palette(image):
        return np.isin(np.asarray(image), (0, VOID), invert=True)
    if image.mode.startswith("I"):
        levels = np.asarray(image)
        return (levels >> 8 if levels.max() > 255 else levels).astype(np.uint8)
    colours = np.asarray(image.convert("RGBA"))
    if colours[..., 3].min() < 128:
        return np.ascontiguousarray(colours[..., 3])
    if (colours[..., 1:3] == colours[..., :1]).all():
        return np.ascontiguousarray(colours[..., 0])
    if image.getcolors(MOST_LABELS) is None:
        raise InputError(f"{name} is in many colours: save heat maps in grey, without a colour map.")
    return colours[..., :3].max(axis=-1) > 0


def labels_as_certain(maps: MapSequence) -> MapSequence:
    """Maps that hold a few labels (1, 2, …) with 255 for each label; probabilities as they are.

    Faint probabilities have few levels too, but their highest never lies right beside 0.
    """
    counts = sum(np.bincount(image.ravel(), minlength=256) for image in maps)
    levels, near = np.flatnonzero(counts), np.ones((3, 3), np.uint8)
    if len(levels) > MOST_LABELS or not any((cv2.erode(m, near)[m == levels[-1]] == 0).any() for m in maps):
        return maps
    return MapSequence.of(maps.times_s, (cv2.compare(image, 0, cv2.CMP_GT) for image in maps))


def _has_davis_palette(image: Image.Image) -> bool:
    return image.mode == "P" and (image.getpalette() or [])[:6] == DAVIS_FIRST_COLOURS
