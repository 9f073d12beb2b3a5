"""Keeping a source's id from one analysis to the next, since names and strokes refer to it by that id."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from engine.results import Location, Source

_STEP_S = 0.2
_LEAST_OVERLAP = 0.3  # of the smaller box: methods mark larger and smaller parts of one object


@dataclass(frozen=True, eq=False)
class SourceTrack:
    """Where a source was seen: (T, 4) boxes at `times_s`."""

    times_s: np.ndarray = field(repr=False)
    boxes: np.ndarray = field(repr=False)

    def __post_init__(self) -> None:
        if self.times_s.ndim != 1 or self.boxes.shape != (len(self.times_s), 4):
            raise ValueError("a track needs one box for each time")

    @classmethod
    def of(cls, source: Source) -> SourceTrack:
        kept = np.unique(source.times_s // _STEP_S, return_index=True)[1]
        return cls(source.times_s[kept], source.boxes[kept])

    def overlap(self, source: Source) -> float:
        """The mean overlap of the boxes, over the times at which both are in the picture."""
        during = (self.times_s >= source.times_s[0]) & (self.times_s <= source.times_s[-1])
        ours, theirs = self.boxes[during], source.boxes[np.searchsorted(source.times_s, self.times_s[during])]
        sides = np.minimum(ours[:, 2:], theirs[:, 2:]) - np.maximum(ours[:, :2], theirs[:, :2])
        smaller = np.minimum(*((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (ours, theirs)))
        both = smaller > 0
        return float((sides.clip(0).prod(axis=1)[both] / smaller[both]).mean()) if both.any() else 0.0


def renumbered(location: Location, tracks: Mapping[int, SourceTrack], taken: Collection[int]) -> Location:
    """Each source with the id of the track that it follows, or else with one that is not yet `taken`."""
    overlaps = {
        (source.id, id): track.overlap(source) for source in location.sources for id, track in tracks.items()
    }
    ids: dict[int, int] = {}
    for old, new in sorted(overlaps, key=overlaps.__getitem__, reverse=True):
        if overlaps[old, new] >= _LEAST_OVERLAP and old not in ids and new not in ids.values():
            ids[old] = new
    free = (id for id in count(1) if id not in tracks and id not in taken)
    sources = (_with_id(source, ids.get(source.id) or next(free)) for source in location.sources)
    return replace(location, sources=tuple(sources))


def _with_id(source: Source, id: int) -> Source:
    return replace(source, id=id, name=re.sub(rf" {source.id}$", f" {id}", source.name))
