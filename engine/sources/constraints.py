"""Strokes and boxes tell where to look. Timing still decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from engine.results.regions import Box
from engine.sources.marks import Head, place_strokes
from engine.strokes import Stroke
from engine.vision.chunks import Chunk

Selection: TypeAlias = Callable[[Chunk, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Takes a chunk, the (T,) frames of N candidates, their (N, T, 2) places and (N,) radii, in work pixels.

Gives (N,) whether each is wanted.
"""


@dataclass(frozen=True)
class Restricted:
    """Chunks with only the selected faces and points. It can be gone through as often as they can."""

    chunks: Iterable[Chunk]
    select: Selection | None

    def __iter__(self) -> Iterator[Chunk]:
        return (chunk if self.select is None else _restricted(chunk, self.select) for chunk in self.chunks)


def _restricted(chunk: Chunk, select: Selection) -> Chunk:
    faces, views, stills = [], [], []
    for face in chunk.faces:
        head = Head.of(chunk, face)
        if select(chunk, np.arange(len(chunk))[face.frames], head.centres_px[None], head.radius_px[None])[0]:
            faces.append(face)
    for points, still in zip(chunk.views, chunk.stills, strict=True):
        kept = points[select(chunk, points.frames, points.paths_px.astype(np.float32), np.zeros(len(points)))]
        if len(kept):
            views.append(replace(kept, prior=kept.prior / kept.prior.sum()))
            stills.append(still)
    return replace(chunk, faces=tuple(faces), views=tuple(views), stills=tuple(stills))


def under_strokes(chunks: Iterable[Chunk], strokes: Sequence[Stroke]) -> Iterable[Chunk]:
    """What is under no background stroke, and under a source stroke if one is drawn while it is seen.

    A stroke stays on its head or its thing throughout the shot.
    """
    if not strokes:
        return chunks
    marks = place_strokes(chunks, strokes)

    def select(chunk: Chunk, frames: np.ndarray, places_px: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
        times_s = chunk.times_s[frames]
        reached: dict[str, list[np.ndarray]] = {"source": [], "background": []}
        for mark in marks:
            own = reached[mark.label]
            for k in np.flatnonzero(np.isin(times_s, list(mark.shifts_px))):
                own.append(mark.reach(places_px[:, k] - mark.shifts_px[times_s[k]], radii_px))
            if mark.heads and mark.covers(times_s).any():
                own.append(np.min([each.reach(times_s, places_px, radii_px) for each in mark.heads], axis=0))
        source, background = (
            np.min([*each, np.full(len(places_px), np.inf)], axis=0) for each in reached.values()
        )
        return (background > np.minimum(source, 1)) & ((source <= 1) | (not reached["source"]))

    return Restricted(chunks, select)


def by_box(box: Box, time_s: float | None) -> Selection:
    """What is in a box at a time, wherever it goes within its view; elsewhere, what is mostly in the box."""

    def select(chunk: Chunk, frames: np.ndarray, places_px: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
        drawn_on = frames == (None if time_s is None else chunk.frame_at(time_s))
        places = np.median(places_px[:, drawn_on] if drawn_on.any() else places_px, axis=1) / chunk.size_px
        return ((places >= box[:2]) & (places <= box[2:])).all(axis=1)

    return select


def by_track(times_s: np.ndarray, boxes: np.ndarray) -> Selection:
    """What stays mostly within a box that moves; it is NaN where it is not seen."""

    def select(chunk: Chunk, frames: np.ndarray, places_px: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
        own, places = (
            boxes[np.searchsorted(times_s[:-1], chunk.change_times_s[frames])],
            places_px / chunk.size_px,
        )
        inside = ((places >= own[:, :2]) & (places <= own[:, 2:])).all(axis=-1)
        return inside.sum(axis=1) > 0.5 * np.isfinite(own[:, 0]).sum()

    return select
