"""Where in a clip each stroke lies: on which frame, in which shot, and on whose head."""

from __future__ import annotations

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import cv2
import numpy as np

from engine.results.maps import nearest_index
from engine.strokes import Stroke, stroke_mask
from engine.vision.chunks import Chunk
from engine.vision.faces import FaceTracklet
from engine.vision.identities import IdentityTracker
from engine.vision.points import Points

REACH_PX = 14.0  # of a stroke, past its own width

Snapshots: TypeAlias = dict[float, np.ndarray]
"""A view's (P, 2) points by time: at its first and last frame, and at those that have strokes."""


@dataclass(frozen=True, eq=False)
class Head:
    """A face tracklet as a circle, with (T, 2) centres at `times_s`, in work pixels."""

    times_s: np.ndarray
    centres_px: np.ndarray
    radius_px: np.ndarray

    @classmethod
    def of(cls, chunk: Chunk, face: FaceTracklet) -> Head:
        corners_px = face.boxes.reshape(-1, 2, 2) * chunk.size_px
        radius_px = np.ptp(corners_px[..., 1], axis=1).mean() / 2
        return cls(chunk.times_s[face.frames], corners_px.mean(axis=1), radius_px)

    def reach(self, times_s: np.ndarray, places_px: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
        """(N,) up to 1 for those of (N, T, 2) places that are mostly on it. A point sees past its place."""
        _, own, theirs = np.intersect1d(self.times_s, times_s, assume_unique=True, return_indices=True)
        if not len(own):
            return np.full(len(places_px), np.inf)
        apart_px = np.linalg.norm(places_px[:, theirs] - self.centres_px[own], axis=-1)
        return np.median(apart_px, axis=1) / (self.radius_px + REACH_PX * (radii_px == 0))


@dataclass(frozen=True, eq=False)
class Mark:
    """A stroke on the frame at `time_s`.

    Attributes
    ----------
    distances_px : (H, W) from the stroke, at the work size.
    shifts_px : how far what it is drawn on has moved, at `time_s` and once in each other chunk of its shot.
    heads : every tracklet, in its shot, of the people whom it is drawn on.
    """

    label: str
    time_s: float
    shot_s: tuple[float, float]
    distances_px: np.ndarray
    shifts_px: dict[float, np.ndarray]
    heads: frozenset[Head] = frozenset()

    def covers(self, times_s: np.ndarray) -> np.ndarray:
        return (self.shot_s[0] <= times_s) & (times_s < self.shot_s[1])

    def reach(self, places_px: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
        """(N,) up to 1 for those of (N, 2) places that it is drawn on."""
        x, y = np.clip(places_px, 0, np.subtract(self.distances_px.shape[::-1], 1)).astype(int).T
        return self.distances_px[y, x] / np.maximum(REACH_PX, radii_px)

    def touches(self, head: Head) -> bool:
        return bool((self.reach(head.centres_px[head.times_s == self.time_s], head.radius_px) <= 1).any())


def place_strokes(chunks: Iterable[Chunk], strokes: Sequence[Stroke]) -> list[Mark]:
    """Those that lie in the clip's range."""
    identify, people = IdentityTracker(), defaultdict[int, list[Head]](list)
    clocks, edges_s, views = [], [-math.inf], list[Snapshots]()
    for chunk in chunks:
        for person, face in zip(identify(chunk.faces), chunk.faces, strict=True):
            people[person].append(Head.of(chunk, face))
        clocks.append(chunk.times_s)
        views += (_snapshots(chunk, points, strokes) for points in chunk.views)
        edges_s += chunk.times_s[chunk.cuts].tolist()
    times_s, edges_s, marks = np.concatenate(clocks), [*edges_s, math.inf], []
    for stroke in strokes:
        time_s = float(times_s[nearest_index(times_s, stroke.time)])
        if abs(time_s - stroke.time) < 1 / chunk.rate_hz:
            shot, outside = bisect.bisect(edges_s, time_s), ~stroke_mask(stroke, chunk.size_px)
            distances_px = cv2.distanceTransform(outside.astype(np.uint8), cv2.DIST_L2, 3)
            mark = Mark(
                stroke.label, time_s, (edges_s[shot - 1], edges_s[shot]), distances_px, {time_s: np.zeros(2)}
            )
            heads = (head for own in people.values() if any(map(mark.touches, own)) for head in own)
            marks.append(replace(mark, heads=frozenset(h for h in heads if mark.covers(h.times_s).any())))
    marks = [_beside_others(mark, marks) for mark in marks]
    return [mark if mark.heads else _carried(mark, views, chunk.rate_hz) for mark in marks]


def _snapshots(chunk: Chunk, points: Points, strokes: Sequence[Stroke]) -> Snapshots:
    times_s = chunk.times_s[points.frames]
    kept = {0, len(times_s) - 1, *(nearest_index(times_s, stroke.time) for stroke in strokes)}
    return {float(times_s[k]): points.paths_px[:, k].astype(np.float32) for k in kept}


def _carried(mark: Mark, views: list[Snapshots], rate_hz: float) -> Mark:
    """With the points under it from chunk to chunk, both ways, until its shot ends or no point is there."""
    shifts_px = dict(mark.shifts_px)
    for step, entry, leaving in ((1, min, max), (-1, max, min)):
        time_s, shift_px = mark.time_s, np.zeros(2)
        entered_at = {round((entry(each) - time_s) * rate_hz): each for each in views}
        view = next((each for each in views if time_s in each), None)
        while view and (under := mark.reach(view[time_s] - shift_px, np.zeros(1)) <= 1).any():
            shifts_px[time_s], left_s = shift_px, leaving(view)
            shift_px = shift_px + np.median((view[left_s] - view[time_s])[under], axis=0)
            view = entered_at.get(round((left_s - mark.time_s) * rate_hz) + step)
            if view and not mark.covers(np.array(time_s := entry(view))):
                break
    return replace(mark, shifts_px=shifts_px)


def _beside_others(mark: Mark, marks: list[Mark]) -> Mark:
    """A head that a source stroke is on is no background, and may not shut out a thing that one is on."""
    sources = [each.heads for each in marks if each.label == "source" and each.shot_s == mark.shot_s]
    if mark.label == "background":
        return replace(mark, heads=mark.heads.difference(*sources))
    return mark if all(sources) else replace(mark, heads=frozenset())
