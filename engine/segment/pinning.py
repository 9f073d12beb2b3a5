"""Applies one source's strokes in the order drawn. Each changes the mask on its own frame only."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import cv2
import numpy as np

from engine.progress import Progress, Update
from engine.results import Face, MapSequence, Source
from engine.results.maps import nearest_index, nearest_indices
from engine.segment.choice import SegmenterChoice
from engine.segment.geometry import box_of, hard, signed_distance, soft
from engine.segment.painting import holds, obeying, painted
from engine.segment.segmenter import Part, ReferenceFrame
from engine.segment.source_masks import MaskContext, SourceMasks, lazy_masks_of
from engine.segment.tracker import track
from engine.strokes import Stroke


@dataclass
class Pinning:
    """A source as its strokes change it.

    Attributes
    ----------
    context : with `find_cuts`, it gains the cuts that are found on the way.
    followed : (T,) bool: the boxes now follow a marked object.
    moved : (T,) bool: and that object is not the one that the method heard.
    """

    context: MaskContext
    source: Source
    heads: Sequence[Face]
    find_cuts: bool
    progress: Progress
    _strokes: dict[int, list[Stroke]] = field(default_factory=dict)
    _unsettled: int | None = None

    def __post_init__(self) -> None:
        self.followed, self.moved = np.zeros((2, len(self.source.times_s)), bool)

    @property
    def masks(self) -> SourceMasks:
        return SourceMasks(self.context, self.source, self.heads)

    def apply(self, stroke: Stroke) -> np.ndarray:
        """Gives the soft mask on the stroke's frame."""
        index = nearest_index(self.source.times_s, stroke.time)
        if index != self._unsettled:
            self.settle()
        context, masks, frames = self.context, self.masks, range(index, index + 1)
        strokes, shot = [*self._strokes.get(index, ()), stroke], context.shot_at(index)
        part = masks.part(index)

        def compute() -> MapSequence:
            rgb = context.frame(index)
            before = cache(lambda: masks.on_frame(index, rgb))
            is_first = not masks.pins_in(shot)
            mask = painted(context.choice.load(), rgb, before, strokes, part, is_first=is_first)
            return MapSequence.of(context.times_s[frames], [obeying(soft(signed_distance(mask)), strokes)])

        question = [masks.digest(shot, frames), vars(part), [each.model_dump() for each in strokes]]
        levels = context.kept(question, frames, compute)[0]
        self._pin(index, levels)
        self._strokes[index], self._unsettled = strokes, index
        return levels

    def settle(self) -> None:
        """If the latest frame's mask has left the source's boxes, make them follow it."""
        index, self._unsettled = self._unsettled, None
        if index is None:
            return
        masks, lazy = self.masks, lazy_masks_of(self.source)
        assert lazy.pinned
        levels = lazy.pinned.at(self.source.times_s[index])
        mask = hard(levels, self.context.size_px)
        has_moved = not holds(mask, masks.part(index))
        # A method's own boxes are those of its own masks, and those are now replaced.
        if not has_moved and (self.followed[index] or not lazy.own):
            return
        shot = self.context.shot_at(index)
        pins = np.array(masks.pins_in(shot))
        nearest = np.array(shot)[pins[nearest_indices(pins, np.array(shot))] == index]
        frames, boxes, kind = self._head_in(mask, index, nearest) or self._tracked(levels, index, nearest)
        all_boxes = self.source.boxes.copy()
        all_boxes[frames], self.followed[frames] = boxes, True
        self.moved[frames] |= has_moved
        if np.isnan(self.source.boxes[~self.followed]).all():
            self.source = replace(self.source, kind="face" if kind else "object")
        self.source = replace(self.source, boxes=all_boxes)

    def _pin(self, index: int, levels: np.ndarray) -> None:
        lazy, times_s, size_px = lazy_masks_of(self.source), self.source.times_s, self.context.size_px
        pinned = lazy.pinned
        pins = dict(zip(pinned.times_s.tolist(), pinned, strict=True)) if pinned else {}
        pins[float(times_s[index])] = levels
        ordered = sorted(pins)
        pinned = MapSequence.of(np.array(ordered), (cv2.resize(pins[each], size_px) for each in ordered))
        self.source = replace(self.source, masks=replace(lazy, pinned=pinned, made=None))

    def _head_in(
        self, mask: np.ndarray, index: int, frames: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, bool] | None:
        """A marked person is followed by their head, which the method has already tracked."""
        for head in self.heads:
            boxes = head.boxes[nearest_indices(head.times_s, self.source.times_s)]
            if holds(mask, Part(boxes[index], True, np.zeros((0, 4)))):
                return frames, boxes[frames], True
        return None

    def _tracked(
        self, levels: np.ndarray, index: int, frames: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, bool]:
        small = replace(self.context, choice=SegmenterChoice())
        reference = ReferenceFrame(small.frame(index), hard(levels, small.size_px))
        boxes, cuts_s = {index: box_of(reference.mask)}, set(self.context.cuts_s)
        for step, until in ((1, int(frames[-1])), (-1, int(frames[0]))):
            at = index
            for box in track(small.reader, reference, index, until, find_cuts=self.find_cuts):
                boxes[at := at + step] = box
                self.progress(Update((len(boxes) - 1) / len(frames), "Following the strokes"))
            if at != until:
                cuts_s.add(float(small.times_s[max(at, at + step)]))
        self.context = replace(self.context, cuts_s=tuple(sorted(cuts_s)))
        return np.array(list(boxes)), np.array(list(boxes.values())), False
