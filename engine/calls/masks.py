"""A result's masks: bound to the clip, to be made as they are read, or made at once."""

from __future__ import annotations

from dataclasses import replace

from engine.calls.analyse import Video, as_clip
from engine.progress import Progress, ignore
from engine.results import Location
from engine.results.masks import Quality
from engine.segment.binding import bind, lazy_masks_in, made, noted, with_each
from engine.segment.choice import asked_quality, choose_segmenter
from engine.storage.clip_cache import ClipCache


def with_masks(
    video: Video,
    location: Location,
    masks: Quality | None = None,
    *,
    memory_mb: float | None = None,
    progress: Progress = ignore,
) -> Location:
    """The location with masks that are made as they are read, so that memory does not grow with the clip.

    The models are fetched now, and the result's `notes` and `models` say what will make the masks.

    Parameters
    ----------
    masks : "fine" or "rough". By default what the location was asked for, and masks that are made stay.
    memory_mb : what the process may take. If that is too little for fine masks, they are rough.
    """
    if masks:
        location = with_each(
            location, lambda lazy: lazy if lazy.quality == masks else replace(lazy, made=None)
        )
    if not (waiting := [lazy for lazy in lazy_masks_in(location) if not lazy.made]):
        return location
    clip = as_clip(video)
    choice = choose_segmenter(asked_quality(masks or waiting[0].quality), progress, memory_mb=memory_mb)
    return noted(bind(clip, location, choice.quality, ClipCache.of(clip), choice), choice)


def make_masks(
    video: Video,
    location: Location,
    masks: Quality | None = None,
    *,
    memory_mb: float | None = None,
    progress: Progress = ignore,
) -> Location:
    """As `with_masks`, with every frame's mask made now and held in memory. The clip is not needed again."""
    return made(with_masks(video, location, masks, memory_mb=memory_mb, progress=progress), progress)
