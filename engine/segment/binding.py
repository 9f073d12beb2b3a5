"""Joins a location's lazy masks to the stage that makes them, and parts them again once they are made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from engine.media import Clip
from engine.progress import Progress, Update, ignore
from engine.results import Face, LazyMasks, Location, MapSequence, Source
from engine.results.masks import Quality
from engine.segment.choice import SegmenterChoice
from engine.segment.source_masks import Remember
from engine.segment.stage import MaskStage


def bind(
    clip: Clip,
    location: Location,
    asked: Quality | None,
    remember: Remember,
    choice: SegmenterChoice | None = None,
) -> Location:
    """The location with its lazy masks bound to a new stage. Nothing is decoded or loaded.

    With a `choice`, the location gains its models, or the reason why it has none.
    """

    def bound(sources: tuple[Source, ...]) -> tuple[Source, ...]:
        # `replace` leaves the earlier binding behind.
        lazy = {s.id: replace(s.masks, asked=asked) for s in sources if isinstance(s.masks, LazyMasks)}
        if all(masks.made for masks in lazy.values()):
            return sources
        unbound = tuple(replace(source, masks=lazy[source.id]) for source in sources if source.id in lazy)
        stage = MaskStage(clip, unbound, heads_in(location), location.cuts_s, asked, remember, choice)
        # Made masks go through the stage too, since they may have to yield pixels to the others.
        masks = {id: replace(each, made=None).bound(stage, id) for id, each in lazy.items()}
        return tuple(replace(s, masks=masks[s.id]) if s.id in masks else s for s in sources)

    if choice:
        location = without_stale_masks(location, asked, choice)
        notes, models = (*location.notes, *choice.notes), (*location.models, *choice.models)
        location = replace(location, notes=tuple(dict.fromkeys(notes)), models=tuple(dict.fromkeys(models)))
    guess = location.guess and bound((location.guess,))[0]
    return replace(location, sources=bound(location.sources), guess=guess)


def without_stale_masks(location: Location, asked: Quality | None, choice: SegmenterChoice) -> Location:
    """Made masks of another quality go, but fine ones not merely because they cannot be made here."""
    keeps = {choice.quality} if asked == "rough" else {choice.quality, "fine"}
    return with_each(location, lambda lazy: lazy if lazy.made_as in keeps else replace(lazy, made=None))


def asked_of(location: Location) -> Quality | None:
    return next((lazy.asked for lazy in lazy_masks_in(location) if lazy.asked), None)


def heads_in(location: Location) -> tuple[Face, ...]:
    talkers = (Face(source.times_s, source.boxes) for source in location.sources if source.kind == "face")
    return (*talkers, *location.silent_faces)


def made(location: Location, progress: Progress = ignore) -> Location:
    """The location with all of its bound masks made."""
    packed: dict[LazyMasks, list[bytes]] = {lazy: [] for lazy in lazy_masks_in(location) if lazy.maker}
    count = max(map(len, packed), default=0)
    for index in range(count):  # frame by frame, because sources are made together
        progress(Update(index / count, "Making masks"))
        for lazy, frames in packed.items():
            frames.append(lazy.packed_at(index))

    def finished(lazy: LazyMasks) -> LazyMasks:
        if not lazy.maker:
            return lazy
        masks = MapSequence(lazy.times_s, lazy.height, lazy.width, tuple(packed[lazy]))
        return replace(lazy, made=masks, made_as=lazy.maker.quality)

    return with_each(location, finished)


def lazy_masks_in(location: Location) -> list[LazyMasks]:
    sources = (*location.sources, *filter(None, [location.guess]))
    return [source.masks for source in sources if isinstance(source.masks, LazyMasks)]


def with_each(location: Location, change: Callable[[LazyMasks], LazyMasks]) -> Location:
    def changed(source: Source) -> Source:
        return replace(source, masks=change(source.masks)) if isinstance(source.masks, LazyMasks) else source

    guess = location.guess and changed(location.guess)
    return replace(location, sources=tuple(map(changed, location.sources)), guess=guess)
