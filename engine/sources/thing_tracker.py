"""Which thing is which, from view to view and from chunk to chunk."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

import numpy as np

from engine.sources.hypothesis import Hypothesis, Identity
from engine.sources.merging import boxes_meet
from engine.vision.appearance import SAME_THING_DISTANCE, describe_thing, distance
from engine.vision.chunks import Chunk, Still
from engine.vision.identities import REMEMBERED


@dataclass(eq=False)
class _Known:
    """`box` is where it was in the last frame of the chunk before; NaN if it was not there."""

    appearance: np.ndarray
    box: np.ndarray


class ThingTracker:
    """Takes the views of a chunk in order, and then the chunk's end."""

    def __init__(self) -> None:
        self._known: dict[Identity, _Known] = {}
        self._numbers = itertools.count()

    def identify(self, things: list[Hypothesis], still: Still) -> list[Hypothesis]:
        """Each is the thing that was just there, or the best lookalike that is not known to be elsewhere."""
        unmet, named = dict(self._known), []
        for thing in things:
            box_px = thing.boxes[still.frame] * np.tile(still.rgb.shape[1::-1], 2)
            seen = _Known(describe_thing(still.rgb, box_px), thing.boxes[0])
            distances = {identity: _distance(known, seen) for identity, known in unmet.items()}
            identity = min(distances, key=distances.__getitem__, default=None)
            if identity is None or distances[identity] > SAME_THING_DISTANCE:
                identity = Identity("object", next(self._numbers))
            unmet.pop(identity, None)
            self._known.pop(identity, None)
            self._known[identity] = replace(seen, box=np.full(4, np.nan))
            named.append(replace(thing, identity=identity))
        return named

    def follow_silent(self, chunk: Chunk, named: list[Hypothesis]) -> list[Hypothesis]:
        """The known things that stay in view through a chunk in which they were not found."""
        followed = (_followed(chunk, identity, known.box) for identity, known in self._known.items())
        silent = [each for each in followed if each is not None]
        for known in self._known.values():
            known.box = np.full(4, np.nan)
        for each in named + silent:
            if np.isfinite(each.boxes[-1, 0]):
                self._known[each.identity].box = each.boxes[-1]
        self._known = dict(list(self._known.items())[-REMEMBERED:])
        return silent


def _distance(known: _Known, seen: _Known) -> float:
    if np.isnan([known.box, seen.box]).any():
        return distance(known.appearance, seen.appearance)
    return float(not boxes_meet(known.box, seen.box))


def _followed(chunk: Chunk, identity: Identity, box: np.ndarray) -> Hypothesis | None:
    """It goes with the points that start in its box."""
    points = next((each for each in chunk.views if each.frames[0] == 0), None)
    if points is None or chunk.cuts[0] or np.isnan(box).any():
        return None
    paths = points.paths_px.astype(np.float32) / chunk.size_px
    paths = paths[((box[:2] < paths[:, 0]) & (paths[:, 0] < box[2:])).all(axis=1)]
    boxes, nothing = np.full((len(chunk), 4), np.nan), np.zeros(len(chunk))
    boxes[points.frames] = box + (np.tile(np.median(paths - paths[:, :1], axis=0), 2) if len(paths) else 0)
    return Hypothesis(identity, boxes, nothing, -np.inf, nothing, nothing)
