"""The fine segmenter: DINOv2 says how far an object reaches, and SAM 2.1 where its edges are."""

from __future__ import annotations

import numpy as np

from engine.segment.encoding import Encoders
from engine.segment.geometry import box_of, centre_of, distance_to, ellipse_in, pieces_with, size_of
from engine.segment.objects import object_at, person_at, played_at, with_player
from engine.segment.prompts import NEGATIVE, POSITIVE, Prompt, box_prompt, points_in
from engine.segment.rough import RoughSegmenter
from engine.segment.segmenter import Part, ReferenceFrame
from engine.segment.snapping import cleaned, snapped
from engine.strokes import Stroke, stroke_mask

_SMALL = 0.03  # of the picture: an object that covers less has too few patches, and is looked at closer
_POINTS_PER_STROKE = 4


class FineSegmenter:
    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders

    def grow(self, rgb: np.ndarray, part: Part) -> np.ndarray:
        frame = self._encoders.detailed(rgb)
        return cleaned(
            person_at(frame, part.box, part.other_heads) if part.is_head else played_at(frame, part)
        )

    def select(self, rgb: np.ndarray, stroke: Stroke, part: Part) -> np.ndarray:
        frame, points = self._encoders.detailed(rgb), _points_on(stroke, size_of(rgb))
        heads, place = part.heads, np.array(points[0][:2])
        under = np.flatnonzero(((heads[:, :2] <= place) & (place <= heads[:, 2:])).all(1) & stroke.is_click)
        if len(under):
            whole = cleaned(person_at(frame, heads[under[0]], np.delete(heads, under[0], 0)))
            points = box_prompt(ellipse_in(heads[under[0]], frame.size_px))  # a head is a part, not an eye
        else:
            whole = cleaned(object_at(frame, points, heads))
        if stroke.extent == "part":
            parts = [each for each in frame.propose([points]) if 0 < each.mask.sum() < 0.8 * whole.sum()]
            return cleaned(max(parts, key=lambda each: each.score).mask) if parts else whole
        if stroke.extent == "player" and whole.any():
            return cleaned(with_player(frame, whole, part))
        return whole

    def patch(self, rgb: np.ndarray, mask: np.ndarray, stroke: Stroke, marks: np.ndarray) -> np.ndarray:
        frame, adds = self._encoders.detailed(rgb), stroke.label == "source"
        wrong = mask != adds
        under, against = stroke_mask(stroke, size_of(rgb)) & wrong, marks == (-1 if adds else 1)
        points = points_in(under, 1 if stroke.is_click else _POINTS_PER_STROKE)
        # What the stroke lies on, as a thing of its own: alone, and told apart from what is already right.
        right = points_in(~wrong & (distance_to(under) < 0.25 * np.sqrt(mask.size)), 2, NEGATIVE)
        proposals = frame.propose([points, points + right + points_in(against, 2, NEGATIVE)])

        def merit(patch: np.ndarray, score: float) -> float:
            # To take a part from a mask must not take all of it.
            too_much = not adds and (patch & mask).sum() > 0.9 * mask.sum()
            spoils = against.any() and patch[against].mean() > 0.1
            return (
                score
                + patch[under].mean()
                + 0.5 * (patch & wrong).sum() / max(patch.sum(), 1)
                - too_much
                - spoils
            )

        return pieces_with(max(proposals, key=lambda each: merit(each.mask, each.score)).mask | under, under)

    def transfer(
        self, rgb: np.ndarray, reference: ReferenceFrame, shift: np.ndarray, scale: float
    ) -> np.ndarray:
        here = there = np.s_[:, :]
        if reference.mask.mean() < _SMALL:
            guess = RoughSegmenter().transfer(rgb, reference, shift, scale)
            here, there = (_window(mask, reference.mask) for mask in (guess, reference.mask))
            shift = np.zeros(2)
        frame, mask = self._encoders.quick(rgb[here]), np.zeros_like(reference.mask)
        known = self._encoders.quick(reference.rgb[there]).patches
        mask[here] = snapped(frame, frame.patches.transferred(known, reference.mask[there], shift))
        return cleaned(mask)

    def prepare(self, rgb: np.ndarray) -> None:
        self._encoders.detailed(rgb).prepare()


def _points_on(stroke: Stroke, size_px: tuple[int, int]) -> Prompt:
    if stroke.is_click:
        x, y = np.mean(stroke.points, axis=0).tolist()
        return [(x, y, POSITIVE)]
    return points_in(stroke_mask(stroke, size_px), _POINTS_PER_STROKE)


def _window(mask: np.ndarray, sized_like: np.ndarray) -> tuple[slice, slice]:
    """A crop about a mask, with room for the object to be elsewhere than was guessed."""
    size_px, box = np.array(size_of(mask)), box_of(sized_like)
    sides_px = np.maximum(2.2 * (box[2:] - box[:2]) * size_px, 0.45 * np.sqrt(mask.size))
    sides_px = np.minimum(sides_px, size_px).astype(int)
    centre_px = centre_of(box_of(mask) if mask.any() else box) * size_px
    x, y = np.clip(centre_px - sides_px / 2, 0, size_px - sides_px).astype(int)
    return np.s_[y : y + sides_px[1], x : x + sides_px[0]]
