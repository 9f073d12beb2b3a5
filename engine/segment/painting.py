"""What one stroke does to a source's mask on its own frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from engine.segment.geometry import centre_of, distance_to, ellipse_in, pieces_with, size_of
from engine.segment.segmenter import Part, Segmenter
from engine.strokes import Stroke, stroke_marks, stroke_mask

_TOUCHING = 0.04  # of the picture's size
_ARM_HEADS = 2.0  # how far a talker's hand gets to either side of their head, in its widths
_BODY_HEADS = 5.0  # and how far down, in its heights


def painted(
    segmenter: Segmenter,
    rgb: np.ndarray,
    before: Callable[[], np.ndarray],
    strokes: Sequence[Stroke],
    part: Part,
    *,
    is_first: bool,
) -> np.ndarray:
    """The mask after the last of a frame's `strokes`. `is_first` says that its shot has had none before."""
    stroke, size_px = strokes[-1], size_of(rgb)
    under, marks = stroke_mask(stroke, size_px), stroke_marks(strokes, size_px)
    if stroke.label == "background":
        mask = before()
        if (under & mask).any():
            mask = mask & ~_under(under, segmenter.patch(rgb, mask, stroke, marks) & mask)
        return (mask | (marks > 0)) & (marks >= 0)
    on_body = _is_on_body(stroke, part)
    if is_first and stroke.is_click:
        mask = segmenter.select(rgb, stroke, part)
        if on_body and stroke.extent != "part" and not holds(mask, part):
            mask = mask | before()
    elif not (mask := before()).any() or stroke.extent:
        mask = mask | segmenter.select(rgb, stroke, part)
    elif len(strokes) == 1 and not on_body and not _touch(under, mask):
        # Unless it joins up with the old mask, the source is another object altogether.
        selected = segmenter.select(rgb, stroke, part)
        mask = selected | (mask & _touch(selected, mask, _TOUCHING / 3))
    elif (under & ~mask).any():
        mask = mask | _under(under, segmenter.patch(rgb, mask, stroke, marks) & ~mask)
    return (mask | (marks > 0)) & (marks >= 0)


def holds(mask: np.ndarray, part: Part) -> bool:
    """Whether a mask is of the object that makes its sound at `part`. A hand need only touch its drum."""
    if np.isnan(part.box).any():
        return False
    if part.is_head:
        head, middle = (ellipse_in(part.box, size_of(mask), radius) for radius in (1, 0.5))
        return bool(mask[middle].mean() > 0.3 or mask[head].sum() > 0.9 * mask.sum())
    return bool(mask[ellipse_in(part.box, size_of(mask), 1.3)].any())


def obeying(image: np.ndarray, strokes: Sequence[Stroke]) -> np.ndarray:
    """255 under source strokes and 0 under background strokes, also when it is enlarged to any size."""
    image = image.copy()
    under = [(stroke_mask(each, size_of(image)), 255 * (each.label == "source")) for each in strokes]
    for mask, level in under:
        image[cv2.dilate(mask.view(np.uint8), None) > 0] = level
    for mask, level in under:
        image[mask] = level
    return image


def _is_on_body(stroke: Stroke, part: Part) -> bool:
    """Whether a stroke lies where a talker's own body can be, and no other person's is likelier."""
    if not part.is_head or np.isnan(part.box).any():
        return False
    heads, (x, y) = part.heads, np.mean(stroke.points, axis=0)
    widths, heights = np.maximum(heads[:, 2:] - heads[:, :2], 1e-6).T
    aside, down = abs(x - centre_of(heads)[:, 0]) / widths, (y - heads[:, 1]) / heights
    aside[(down < -0.3) | (down > _BODY_HEADS)] = np.inf
    return bool(aside[0] <= min(_ARM_HEADS, aside.min()))


def _touch(first: np.ndarray, second: np.ndarray, share: float = _TOUCHING) -> bool:
    return bool((distance_to(second)[first] <= share * np.sqrt(first.size)).any())


def _under(stroke: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """A stroke changes only the patch that it lies on, so that mending one place never spoils another."""
    solid = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, None).view(bool)
    return changed & (distance_to(pieces_with(solid | stroke, stroke)) < 3)
