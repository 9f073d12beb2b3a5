"""The rough segmenter: colour edges on one frame, and the same outline moved on the others."""

from __future__ import annotations

import cv2
import numpy as np

from engine.segment.back_projection import colour_bins
from engine.segment.geometry import bell, distance_to, ellipse_in, moved, radii_from, size_of
from engine.segment.random_walk import Seeds, solve
from engine.segment.segmenter import Part, ReferenceFrame
from engine.segment.template import CERTAIN, LIKELY
from engine.strokes import Extent, Stroke, stroke_mask

_SMALLEST = {
    "part": 0.02,
    "object": 0.055,
    "player": 0.14,
}  # what a click is taken to mean, of the picture's size
_GOES_ON = 0.75  # the colour contrast around a box from which its object goes on beyond it
_NO_EDGE = 0.3  # the faintness of an outline that runs through plain background


class RoughSegmenter:
    """It does not know what objects are: a talker is a head, and an instrument is a patch of colour."""

    def grow(self, rgb: np.ndarray, part: Part) -> np.ndarray:
        return _head_in(rgb, part.box) if part.is_head else _object_in(rgb, part.box)

    def select(self, rgb: np.ndarray, stroke: Stroke, part: Part) -> np.ndarray:
        under = stroke_mask(stroke, size_of(rgb))
        expected = _around(under, stroke.extent or "object")
        return solve(rgb, Seeds(under, np.zeros_like(under), expected, trust=1, reach=2.6)).mask

    def patch(self, rgb: np.ndarray, mask: np.ndarray, stroke: Stroke, marks: np.ndarray) -> np.ndarray:
        under, adds = stroke_mask(stroke, size_of(rgb)), stroke.label == "source"
        near = _around(under & (mask != adds))
        expected = np.maximum(mask, near) if adds else mask * (1 - near)
        depth = distance_to(~mask) * (expected > 0.9)
        inside = ((marks > 0) | (depth > 0.7 * depth.max())) & (marks >= 0)
        if not inside.any():
            return mask
        return solve(rgb, Seeds(inside, marks < 0, expected, trust=1, reach=1.8)).mask != mask

    def transfer(
        self, rgb: np.ndarray, reference: ReferenceFrame, shift: np.ndarray, scale: float
    ) -> np.ndarray:
        # The object is where its part has taken it, or has stayed while a hand moved over it.
        template = reference.template
        reach = np.minimum(abs(shift), template.size) + template.size / 3
        matches = {each: template.match(rgb, shift, reach, each) for each in {scale, 1.0}}
        best = max(matches, key=lambda each: matches[each].score)
        match = matches[best]
        agrees = (abs(match.shift - shift) <= template.size / 3).all()
        if match.score >= (CERTAIN if agrees else LIKELY):
            return moved(reference.mask, match.shift, best)
        return moved(reference.mask, reference.colours.refined(rgb, shift), scale)

    def prepare(self, rgb: np.ndarray) -> None:
        pass


def _head_in(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    radii, hair = radii_from(box, size_of(rgb)), box - np.tile([0, (box[3] - box[1]) / 3], 2)
    inside = ellipse_in(box, size_of(rgb), 0.65) | ellipse_in(hair, size_of(rgb), 0.2)
    expected = (3 - 2.5 * radii).clip(0, 1)
    return solve(rgb, Seeds(inside, (radii > 1.35) & ~inside, expected, trust=3, reach=1.4)).mask


def _object_in(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    radii = radii_from(box, size_of(rgb))
    own = _colour_contrast(rgb, radii)
    central = cv2.GaussianBlur(own, (0, 0), 2) * bell(radii / 0.8)
    inside, outside = central >= 0.9 * central.max(), np.zeros(radii.shape, bool)
    if np.average(own, weights=bell((radii - 1.1) / 0.15)) >= _GOES_ON:
        # It may be a hand on a drum: the object has the colours that are near it and not further out.
        near = ((own - 0.5) / 0.35).clip(0, 1) / (1 + (radii / 3) ** 6)
        wide = solve(
            rgb, Seeds(inside, outside, np.maximum(near, 0.6 * bell(radii / 0.6)), trust=2, reach=1.5)
        )
        if wide.faintness < _NO_EDGE:
            return wide.mask
    by_colour = solve(rgb, Seeds(inside, outside, bell(radii / 1.1) * own, trust=1, reach=2))
    middle = ellipse_in(box, size_of(rgb), 0.3)
    by_place = solve(rgb, Seeds(middle, (radii > 1.6) & ~middle, bell(radii / 0.9), trust=1, reach=2))
    return by_place.mask if by_place.faintness < by_colour.faintness / 2 else by_colour.mask


def _colour_contrast(rgb: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """From 0 to 1, how much more common each pixel's colour is near a box than further out."""
    bins = colour_bins(cv2.blur(rgb, (3, 3)))
    within, near, far = (
        np.bincount(bins.ravel(), weights.ravel()) / max(weights.sum(), 1e-6)
        for weights in (radii < 1, bell(radii / 1.5), (radii > 2.5) * bell(radii / 4))
    )
    # One colour all around, as of a dark room around a screen, would make the whole screen seem near.
    far /= max(1 - far[(far > 0.5) & (within < 0.01)].sum(), 0.05)
    return cv2.blur((near / (near + far + 1e-9))[bins].astype(np.float32), (3, 3))


def _around(stroke: np.ndarray, extent: Extent = "part") -> np.ndarray:
    """Fades from 1 with distance from a stroke, the more slowly the longer that is."""
    length_px = max(cv2.boundingRect(stroke.view(np.uint8))[2:])
    return bell(
        distance_to(stroke)
        / max(min(length_px / 2, 2.7 * length_px**0.5), _SMALLEST[extent] * stroke.size**0.5)
    )
