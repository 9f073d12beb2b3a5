"""The segment stage: every source's masks, made a chunk at a time as they are read."""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from engine.media import Clip
from engine.results import Face, MapSequence, Source
from engine.results.location import INSIDE
from engine.results.masks import Quality
from engine.segment.choice import SegmenterChoice, choose_segmenter
from engine.segment.footage import Footage
from engine.segment.geometry import centre_of, size_of
from engine.segment.source_masks import MaskContext, Remember, SourceMasks, shots_of

CHUNK_S = 2.0
_CHUNKS_HELD = 16


@dataclass(eq=False)
class MaskStage:
    """Makes the masks of `sources`, which share one clock. By default, `choice` is made on first use."""

    clip: Clip
    sources: tuple[Source, ...]
    heads: tuple[Face, ...]
    cuts_s: tuple[float, ...]
    asked: Quality | None
    remember: Remember
    choice: SegmenterChoice | None = None

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[range, dict[int, MapSequence]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return MaskStage, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def context(self) -> MaskContext:
        choice = self.choice or choose_segmenter(self.asked)
        return MaskContext(self.clip, self.sources[0].times_s, self.cuts_s, choice, self.remember)

    @property
    def size_px(self) -> tuple[int, int]:
        return self.context.size_px

    @property
    def quality(self) -> Quality:
        return self.context.choice.quality

    @property
    def notes(self) -> tuple[str, ...]:
        return self.context.choice.notes

    @cached_property
    def chunks(self) -> list[range]:
        return chunks_of(self.sources[0].times_s, self.cuts_s)

    def packed(self, source_id: int, index: int) -> bytes:
        with self._lock:
            indices = self.chunks[int(np.searchsorted(self._starts, index, "right")) - 1]
            masks = self._latest.pop(indices, None) or self._make(indices)
            self._latest = dict([*self._latest.items(), (indices, masks)][-_CHUNKS_HELD:])
            return masks[source_id].packed[index - indices.start]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.array([chunk.start for chunk in self.chunks])

    @cached_property
    def _each(self) -> list[SourceMasks]:
        return [SourceMasks(self.context, source, self.heads) for source in self.sources]

    def _make(self, indices: range) -> dict[int, MapSequence]:
        context = self.context
        chunk, shot = (
            Footage(context.reader, indices, context.choice.flow_pixels),
            context.shot_at(indices[0]),
        )
        masks = [each.in_chunk(chunk) for each in self._each]
        if len(masks) > 1:
            pinned = [bool(each.pins_in(shot)) for each in self._each]
            parted = [
                MapSequence.of(
                    np.zeros(len(masks)), apart(levels, [s.boxes[index] for s in self.sources], pinned)
                )
                for index, *levels in zip(indices, *masks, strict=True)
            ]
            masks = [
                replace(one, packed=tuple(each.packed[n] for each in parted)) for n, one in enumerate(masks)
            ]
        return {source.id: one for source, one in zip(self.sources, masks, strict=True)}


def chunks_of(times_s: np.ndarray, cuts_s: tuple[float, ...]) -> list[range]:
    """Runs of frames within one shot. Each ends on the first frame of the next in its shot."""
    chunks = []
    for shot in shots_of(times_s, cuts_s):
        count = np.clip(math.ceil((times_s[shot[-1]] - times_s[shot[0]]) / CHUNK_S), 1, max(len(shot) - 1, 1))
        edges = np.linspace(shot[0], shot[-1], count + 1).round().astype(int).tolist()
        chunks += [range(first, last + 1) for first, last in pairwise(edges)]
    return chunks


def apart(levels: list[np.ndarray], boxes: list[np.ndarray], pinned: list[bool]) -> list[np.ndarray]:
    """Soft masks that share no pixel. One with strokes wins; else the one whose sounding part is nearer."""
    parted, size_px = [each.copy() for each in levels], size_of(levels[0])
    for pair in combinations(range(len(levels)), 2):
        # A mask's soft rim yields too, or the two could meet again when they are enlarged.
        rows, columns = np.nonzero(np.logical_and(*(levels[n] > 0 for n in pair)))
        if not len(rows):
            continue
        claims = []
        for n in pair:
            x, y = np.nan_to_num(centre_of(boxes[n]), nan=-1) * size_px
            level = levels[n][rows, columns]
            nearness = 1 - np.hypot(columns - x, rows - y) / (4 * sum(size_px))
            claims.append(np.where(level >= INSIDE, 1 + pinned[n] + nearness, level / 255))
        first_wins = claims[0] >= claims[1]
        for loser, winner, where in ((pair[1], pair[0], first_wins), (pair[0], pair[1], ~first_wins)):
            at = rows[where], columns[where]
            parted[loser][at] = np.minimum(parted[loser][at], 255 - levels[winner][at])
    return parted
