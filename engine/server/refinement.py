"""A result's fine masks as they arrive: in short jobs, starting at the frame in view."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.calls.masks import with_masks
from engine.media import Clip
from engine.progress import Progress, Update
from engine.results import LazyMasks, Location, MapSequence, Source
from engine.results.maps import nearest_index
from engine.segment.binding import with_each
from engine.segment.stage import chunks_of

AHEAD_S = 60.0  # how much of a long clip has fine masks at one time
_JOB_S = 1.5  # a job starts no further chunk after this long, so that a click never waits for much

Made = dict[range, dict[int, tuple[bytes, ...]]]


@dataclass(frozen=True)
class FineChunks:
    """Each source's packed masks for some chunks; or none, and `notes` that say why."""

    made: Made = field(default_factory=dict)
    size_px: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()


@dataclass
class Refinement:
    """`location` is without its rough masks, so that it is quick to send to a worker."""

    location: Location
    made: Made = field(default_factory=dict)
    size_px: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, location: Location) -> Refinement:
        heat = replace(location.heat, times_s=location.heat.times_s[:1], packed=location.heat.packed[:1])
        bare = replace(location, heat=heat, guess=None, diagnostics=None, notes=())
        return cls(with_each(bare, lambda lazy: replace(lazy, made=None)))

    def wanted(self, view_s: float) -> list[range]:
        """The chunks from the one in view onward, and then from the start, as the player loops."""
        times_s = self.location.sources[0].times_s
        chunks, index = chunks_of(times_s, self.location.cuts_s), nearest_index(times_s, view_s)
        first = max(n for n, chunk in enumerate(chunks) if chunk.start <= index)
        ordered = chunks[first:] + chunks[:first]
        before_s = np.cumsum([0, *(np.ptp(times_s[chunk]) for chunk in ordered)])
        return ordered[: np.searchsorted(before_s, AHEAD_S)]

    def missing(self, view_s: float) -> list[range]:
        return [] if self.notes else [chunk for chunk in self.wanted(view_s) if chunk not in self.made]

    def add(self, chunks: FineChunks, view_s: float) -> None:
        made, self.size_px, self.notes = self.made | chunks.made, chunks.size_px, chunks.notes
        self.made = {chunk: made[chunk] for chunk in self.wanted(view_s) if chunk in made}

    def so_far(self) -> Location | None:
        """The sources on those frames that have fine masks."""
        owners = {index: chunk for chunk in sorted(self.made, key=min) for index in chunk}
        if not owners:
            return None
        indices = list(owners)

        def part_of(source: Source) -> Source:
            packed = tuple(
                self.made[chunk][source.id][index - chunk.start] for index, chunk in owners.items()
            )
            masks = MapSequence(source.times_s[indices], self.size_px[1], self.size_px[0], packed)
            return replace(
                source, masks=masks, boxes=source.boxes[indices], activity=source.activity[indices]
            )

        return replace(
            self.location, sources=tuple(map(part_of, _lazy_sources(self.location))), loudness=None
        )


def can_be_refined(location: Location) -> bool:
    return any(
        isinstance(each.masks, LazyMasks) and each.masks.made_as != "fine" for each in location.sources
    )


def refine(
    clip: Clip, location: Location, chunks: Sequence[range], done: int, progress: Progress
) -> FineChunks:
    """Runs in a worker. It makes the first of the chunks, and more while they come quickly.

    `done` counts the chunks before them, for the progress.
    """
    location = with_masks(clip, location, "fine", progress=progress)
    if location.notes:
        return FineChunks(notes=location.notes)
    masks = {each.id: each.masks for each in location.sources if isinstance(each.masks, LazyMasks)}
    made: Made = {}
    started_s, first = time.monotonic(), next(iter(masks.values()))
    for chunk in chunks:
        if made and time.monotonic() - started_s > _JOB_S:
            break
        progress(Update((done + len(made)) / (done + len(chunks)), "The frame in view comes first"))
        made[chunk] = {id: tuple(map(each.packed_at, chunk)) for id, each in masks.items()}
    return FineChunks(made, (first.width, first.height))


def _lazy_sources(location: Location) -> list[Source]:
    return [source for source in location.sources if isinstance(source.masks, LazyMasks)]
