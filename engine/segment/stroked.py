"""From a user's strokes to tracks: each stroke is a hard seed, and holds for the whole shot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.segment.following import HELD, UNCHANGED, Track, follow
from engine.segment.sampling import AT_REST, bell, distance_to, pieces_with, resampled
from engine.segment.shape import Shape
from engine.segment.solver import Seeds, solve
from engine.strokes import Stroke, stroke_marks

_TOUCHING_PX = 10


class KeyFrame(NamedTuple):
    """The strokes on one frame, and the (H, W) bool mask that the source had there before any."""

    frame: int
    strokes: Sequence[Stroke]
    before: np.ndarray


class _Solved(NamedTuple):
    frame: int
    mask: np.ndarray
    verdicts: np.ndarray
    shape: Shape | None


def stroked_shape(stretch: Stretch, shot: range, keys: Sequence[KeyFrame]) -> Shape | None:
    """The shape on the last of the keys, which are in the order drawn; None if nothing is left of it."""
    return _solved_in_turn(stretch, shot, keys)[-1].shape


def stroked_tracks(stretch: Stretch, shot: range, keys: Sequence[KeyFrame]) -> list[Track]:
    """Tracks through a shot, for keys in the order drawn."""
    *earlier, last = _solved_in_turn(stretch, shot, keys)
    if last.shape is None:
        return []
    tracks = [follow(stretch, shot, last.shape, last.frame, AT_REST)]
    frames = np.unique([key.frame for key in keys])
    edges = [shot.start, *((frames[:-1] + frames[1:]) // 2 + 1).tolist(), shot.stop]
    solved = {one.frame: one.shape for one in (*earlier, last)}
    for frame, first, stop in zip(frames.tolist(), edges, edges[1:], strict=False):
        # Where the object looks different, the shape that was drawn there fits it better.
        if tracks[0].match[frame] < UNCHANGED and (shape := solved[frame]):
            tracks.append(follow(stretch, range(first, stop), shape, frame, AT_REST))
    return tracks


def _solved_in_turn(stretch: Stretch, shot: range, keys: Sequence[KeyFrame]) -> list[_Solved]:
    """Each key starts from the one before, carried to its frame together with the strokes so far."""
    solved: list[_Solved] = []
    for frame, strokes, before in keys:
        verdicts = np.zeros(before.shape, np.int8)
        if solved:
            before, verdicts = _carried(stretch, solved[-1], frame)
        drawn = stroke_marks(strokes, stretch.size_px)
        verdicts = np.where(drawn, drawn, verdicts)
        mask = _repainted(stretch, shot, frame, before, verdicts)
        solved.append(_Solved(frame, mask, verdicts, Shape.of(stretch, frame, mask) if mask.any() else None))
    return solved


def _carried(stretch: Stretch, known: _Solved, frame: int) -> tuple[np.ndarray, np.ndarray]:
    nothing = np.zeros_like(known.mask), np.zeros_like(known.verdicts)
    if known.frame == frame:
        return known.mask, known.verdicts
    if known.shape is None:
        return nothing
    between = range(min(known.frame, frame), max(known.frame, frame) + 1)
    track = follow(stretch, between, known.shape, known.frame, AT_REST)
    if not track.present[frame]:
        return nothing
    layers = np.dstack([known.mask, known.verdicts > 0, known.verdicts < 0]).astype(np.float32)
    mask, inside, outside = cv2.split(
        resampled(layers, track.pose(frame).inverse, stretch.size_px, extend=False)
    )
    # A stroke is certain on another frame only if the object is.
    return mask > 0.5, ((inside > 0.5).astype(np.int8) - (outside > 0.5)) * (track.match[frame] >= HELD)


def _repainted(
    stretch: Stretch, shot: range, frame: int, before: np.ndarray, verdicts: np.ndarray
) -> np.ndarray:
    inside, outside = verdicts > 0, verdicts < 0
    away_px = distance_to(before)
    if inside.any() and away_px[inside].min() > _TOUCHING_PX:
        grown = solve(stretch, shot, Seeds(frame, inside, outside, _around(inside), trust=1, reach=2.6))
        # Unless it joins up with the old mask, the source is another object altogether.
        before = grown | before & (away_px[grown].min() < _TOUCHING_PX / 3)
    added, removed = inside & ~before, outside & before
    if not (added.any() or removed.any()):
        return before
    expected = np.maximum(before, _around(added)) * (1 - _around(removed))
    depth = distance_to(~before) * (expected > 0.9)
    certain = (inside | (depth > 0.7 * depth.max())) & ~outside
    if not certain.any():
        return certain
    mask = solve(stretch, shot, Seeds(frame, certain, outside, expected, trust=1, reach=1.8))
    # A stroke changes only the patch that it lies on, so that mending one place never spoils another.
    mask = (before | _patch_under(added, mask & ~before)) & ~_patch_under(removed, before & ~mask)
    return pieces_with(mask, certain)


def _patch_under(stroke: np.ndarray, changed: np.ndarray) -> np.ndarray:
    solid = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, None).view(bool)
    return changed & (distance_to(pieces_with(solid | stroke, stroke)) < 3)


def _around(stroke: np.ndarray) -> np.ndarray:
    """Fades from 1 with distance from a stroke, the more slowly the longer that is."""
    length_px = max(cv2.boundingRect(stroke.view(np.uint8))[2:])
    return bell(distance_to(stroke) / max(min(length_px / 2, 2.7 * length_px**0.5), 5))
