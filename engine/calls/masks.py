"""A result's masks: bound to the clip, to be made as they are read, or made at once."""

from __future__ import annotations

from dataclasses import replace

from engine.calls.analyse import Video, as_clip
from engine.media import Clip
from engine.progress import Progress, ignore
from engine.results import Location
from engine.results.masks import Quality
from engine.segment.binding import asked_of, bind, lazy_masks_in, made, with_each
from engine.segment.choice import asked_quality, choose_segmenter
from engine.storage.clip_cache import ClipCache


def with_masks(
    video: Video, location: Location, masks: Quality | None = None, *, progress: Progress = ignore
) -> Location:
    """The location with masks that are made as they are read, so that memory does not grow with the clip.

    `masks` is "fine" or "rough"; by default, what the location was asked for. The models are fetched now, and
    the result's `notes` and `models` say what will make the masks.
    """
    asked = masks or asked_of(location)
    if all(lazy.made and lazy.made_as == asked_quality(asked) for lazy in lazy_masks_in(location)):
        return location
    clip = as_clip(video)
    return bind(clip, location, asked, ClipCache.of(clip), choose_segmenter(asked, progress))


def make_masks(
    video: Video, location: Location, masks: Quality | None = None, *, progress: Progress = ignore
) -> Location:
    """As `with_masks`, with every frame's mask made now and held in memory. The clip is not needed again."""
    return made(with_masks(video, location, masks, progress=progress), progress)


def with_rough_masks(clip: Clip, location: Location, progress: Progress = ignore) -> Location:
    """Rough masks to show for now. Whatever asks for masks later still gets the usual quality."""
    rough = make_masks(clip, location, "rough", progress=progress)
    return with_each(rough, lambda lazy: replace(lazy, asked=None))
