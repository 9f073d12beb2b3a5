"""One source's masks: a reference frame in each shot, key frames that follow it, and flow between them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeAlias

import cv2
import numpy as np

from engine.media import Clip
from engine.results import Face, LazyMasks, MapSequence, Source
from engine.results.maps import nearest_index
from engine.results.spans import close_gaps
from engine.segment.choice import SegmenterChoice
from engine.segment.footage import Footage, FrameReader
from engine.segment.geometry import centre_of, hard, moved_soft, signed_distance, soft
from engine.segment.propagation import propagate
from engine.segment.reference import candidate_frames, clearest
from engine.segment.segmenter import Part, ReferenceFrame

Remember: TypeAlias = Callable[[object, Callable[[], MapSequence]], MapSequence]
"""Gives the kept answer to a question about the clip, which is any JSON value, or computes and keeps it."""

_LONGEST_BLINK_S = 1.0  # a part that is unseen for longer has taken its object with it


@dataclass(frozen=True, eq=False)
class MaskContext:
    """What all of a clip's sources share."""

    clip: Clip
    times_s: np.ndarray
    cuts_s: tuple[float, ...]
    choice: SegmenterChoice
    remember: Remember
    _held: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def size_px(self) -> tuple[int, int]:
        return self.clip.size_for(min(self.choice.mask_pixels, self.clip.width * self.clip.height))

    @cached_property
    def reader(self) -> FrameReader:
        return FrameReader(self.clip, self.times_s, self.size_px)

    def frame(self, index: int) -> np.ndarray:
        """One frame, without disturbing `reader`."""
        return self.frames([index])[0]

    def frames(self, indices: list[int]) -> list[np.ndarray]:
        """A few frames that lie near each other. They are held until others are asked for."""
        held, clip = self._held, self.clip
        if not held.keys() >= set(indices):
            times_s = np.minimum(self.times_s[sorted(indices)], clip.length_s - 1 / clip.fps)
            decoded = list(clip.frames_at(times_s, self.size_px))
            held.clear()
            held.update(zip(sorted(indices), decoded, strict=True))
        return [held[index] for index in indices]

    @cached_property
    def shots(self) -> list[range]:
        return shots_of(self.times_s, self.cuts_s)

    def shot_at(self, index: int) -> range:
        return next(shot for shot in self.shots if index in shot)

    def kept(self, question: object, indices: range, compute: Callable[[], MapSequence]) -> MapSequence:
        times_s = self.times_s[[indices[0], indices[-1]]]
        return self.remember(["masks", self.choice.checksums, times_s, len(indices), question], compute)


def shots_of(times_s: np.ndarray, cuts_s: tuple[float, ...]) -> list[range]:
    edges = sorted({0, len(times_s), *(nearest_index(times_s, cut_s) for cut_s in cuts_s)})
    return [range(start, stop) for start, stop in pairwise(edges)]


def lazy_masks_of(source: Source) -> LazyMasks:
    return (
        source.masks if isinstance(source.masks, LazyMasks) else LazyMasks(source.times_s, own=source.masks)
    )


class SourceMasks:
    """`heads` are all the people in the clip, among whom the source may be."""

    def __init__(self, context: MaskContext, source: Source, heads: Sequence[Face]) -> None:
        self._context, self._source, self._heads = context, source, heads
        self._masks = lazy_masks_of(source)
        pinned = self._masks.pinned
        self._pins = (
            {nearest_index(source.times_s, t): n for n, t in enumerate(pinned.times_s)} if pinned else {}
        )
        self._chosen: dict[range, list[int]] = {}
        self._reference = lru_cache(maxsize=3)(self._make_reference)
        self._reference_mask = lru_cache(maxsize=3)(self._make_reference_mask)

    def in_chunk(self, chunk: Footage) -> MapSequence:
        """The soft masks on the chunk's frames, which lie in one shot."""
        context, indices = self._context, chunk.indices
        times_s, shot = context.times_s[indices], context.shot_at(indices[0])
        if given := self._given(shot):
            return MapSequence.of(times_s, (cv2.resize(given[index], context.size_px) for index in indices))
        if members := self._members_in(shot):
            return MapSequence.of(
                times_s, map(np.maximum.reduce, zip(*(each.in_chunk(chunk) for each in members), strict=True))
            )
        if not self._references_in(shot) or not self._seen[indices].any():
            return MapSequence.of(times_s, [np.zeros(context.size_px[::-1], np.uint8)] * len(indices))
        if context.choice.quality == "rough" and self._source.kind == "face" and not self.pins_in(shot):
            return MapSequence.of(times_s, self._carried_by_head(shot, indices))

        def segment(index: int) -> np.ndarray:
            return self.on_frame(index, chunk.rgb(index))

        def compute() -> MapSequence:
            references = (index for index in self._references_in(shot) if index in indices)
            keys = {index: segment(index) for index in sorted({indices[0], *references, indices[-1]})}
            distances = zip(indices, propagate(chunk, keys, segment), strict=True)
            return MapSequence.of(times_s, (self._softened(index, each) for index, each in distances))

        return context.kept(self.digest(shot, indices), indices, compute)

    def on_frame(self, index: int, rgb: np.ndarray) -> np.ndarray:
        """The bool mask on one frame, as a key frame would have it."""
        shot = self._context.shot_at(index)
        if index not in self._pins and (given := self._given(shot)):
            return hard(given[index], self._context.size_px)
        if members := self._members_in(shot):
            return np.logical_or.reduce([each.on_frame(index, rgb) for each in members])
        references = self._references_in(shot)
        if not references or not (self._seen[index] or index in self._pins):
            return np.zeros(rgb.shape[:2], bool)
        nearest = min(references, key=lambda each: abs(each - index))
        reference = self._reference(nearest)
        if nearest == index or not reference.mask.any():
            return reference.mask
        return self._context.choice.load().transfer(rgb, reference, *self._motion(shot, nearest, index))

    def part(self, index: int) -> Part:
        box, time_s = self._source.boxes[index], self._context.times_s[index]
        heads = {tuple(head.boxes[nearest_index(head.times_s, time_s)].tolist()) for head in self._heads}
        others = sorted(head for head in heads - {tuple(box.tolist())} if np.isfinite(head).all())
        return Part(box, self._source.kind == "face", np.reshape(others, (-1, 4)))

    def pins_in(self, shot: range) -> list[int]:
        """The frames that have strokes."""
        return [index for index in self._pins if index in shot]

    def _given(self, shot: range) -> MapSequence | None:
        return self._masks.made or (None if self.pins_in(shot) else self._masks.own)

    def _members_in(self, shot: range) -> list[SourceMasks]:
        return [] if self.pins_in(shot) else self._members

    @cached_property
    def _members(self) -> list[SourceMasks]:
        sources = (replace(self._source, **vars(member)) for member in self._masks.members)
        return [SourceMasks(self._context, source, self._heads) for source in sources]

    def _carried_by_head(self, shot: range, indices: range) -> Iterator[np.ndarray]:
        """A head is followed on every frame already, so its rough outline moves without the picture."""
        (first,) = self._references_in(shot)
        levels, box = soft(signed_distance(self._reference_mask(first))), self._source.boxes[first]
        for index in indices:
            yield moved_soft(levels, box, *self._motion(shot, first, index)) * self._seen[index]

    def _softened(self, index: int, distance_px: np.ndarray) -> np.ndarray:
        if self._masks.pinned and index in self._pins:
            return cv2.resize(self._masks.pinned[self._pins[index]], self._context.size_px)
        return soft(distance_px) * self._seen[index]

    @cached_property
    def _seen(self) -> np.ndarray:
        return close_gaps(
            np.isfinite(self._source.boxes[:, 0]), _LONGEST_BLINK_S * self._context.reader.rate_hz
        )

    @cached_property
    def _boxed(self) -> np.ndarray:
        """The frames that have a box."""
        return np.flatnonzero(np.isfinite(self._source.boxes[:, 0]))

    def _references_in(self, shot: range) -> list[int]:
        if pins := self.pins_in(shot):
            return pins
        if shot not in self._chosen:
            self._chosen[shot] = self._choose_reference(shot)
        return self._chosen[shot]

    def _choose_reference(self, shot: range) -> list[int]:
        context, boxes = self._context, self._source.boxes
        candidates = candidate_frames(self._source, shot, context.reader.rate_hz)
        if len(candidates) < 3:
            return candidates[:1]

        def chosen() -> MapSequence:
            index = candidates[clearest(context.frames(candidates), boxes[candidates])]
            return MapSequence.of(context.times_s[[index]], [np.zeros((1, 1))])

        (time_s,) = context.kept([candidates, boxes[candidates]], shot, chosen).times_s
        return [nearest_index(context.times_s, time_s)]

    def _make_reference(self, index: int) -> ReferenceFrame:
        return ReferenceFrame(self._context.frame(index), self._reference_mask(index))

    def _make_reference_mask(self, index: int) -> np.ndarray:
        context, part = self._context, self.part(index)
        if self._masks.pinned and index in self._pins:
            return hard(self._masks.pinned[self._pins[index]], context.size_px)

        def grown() -> MapSequence:
            mask = context.choice.load().grow(context.frame(index), part)
            return MapSequence.of(context.times_s[[index]], [soft(signed_distance(mask))])

        return hard(context.kept(vars(part), range(index, index + 1), grown)[0], context.size_px)

    def _motion(self, shot: range, first: int, second: int) -> tuple[np.ndarray, float]:
        """How the part has shifted and grown from one frame to another."""
        seen = self._boxed[slice(*np.searchsorted(self._boxed, [shot.start, shot.stop]))]
        if not len(seen):
            return np.zeros(2), 1.0
        boxes = self._source.boxes[[seen[nearest_index(seen, index)] for index in (first, second)]].astype(
            float
        )
        # The picture's edge cuts a box short, and says nothing of the object's size.
        whole = ((boxes[:, :2] > 0) & (boxes[:, 2:] < 1) & (boxes[:, 2:] > boxes[:, :2])).all(0)
        sides = (boxes[:, 2:] - boxes[:, :2])[:, whole]
        # Nor does the box of a moving part, which grows with the motion.
        is_sized = whole.any() and (self._source.kind == "face" or first in self._pins)
        scale = float(np.clip(np.mean(sides[1] / sides[0]), 0.33, 3)) if is_sized else 1.0
        return centre_of(boxes[1]) - centre_of(boxes[0]), scale

    def digest(self, shot: range, indices: range) -> str:
        """Of everything about the source that its masks on those frames depend on."""
        references, boxes = self._references_in(shot), self._source.boxes
        digest = hashlib.sha256(boxes[shot.start : shot.stop].tobytes() + self._seen[indices].tobytes())
        if given := self._given(shot):
            digest.update(b"".join(given.packed[indices.start : indices.stop]))
        for member in self._members_in(shot):
            digest.update(member.digest(shot, indices).encode())
        for index in references:
            digest.update(repr((self._context.times_s[index], self._source.kind)).encode())
            if self._masks.pinned and index in self._pins:
                digest.update(self._masks.pinned.packed[self._pins[index]])
            else:
                digest.update(self.part(index).other_heads.tobytes())
        return digest.hexdigest()
