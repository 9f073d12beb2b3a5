"""Sources that edits make: one from a face, and one from two."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from engine.results import Face, LazyMasks, Location, MapSequence, Source
from engine.results.maps import nearest_indices
from engine.results.masks import Member, oval_masks
from engine.results.spans import merged


def face_as_source(face: Face, id: int, location: Location) -> Source:
    """A source that does not sound yet."""
    ovals = oval_masks(face.times_s, face.boxes, (location.heat.width, location.heat.height))
    masks = LazyMasks(face.times_s, made=ovals)
    return Source(id, f"Source {id}", masks, face.boxes, np.zeros(len(face.times_s)), (), kind="face")


def joined_sources(kept: Source, other: Source) -> Source:
    """`kept`, with the other's spans and events, and its box wherever only the other is seen or sounds."""
    nearest = nearest_indices(other.times_s, kept.times_s)
    boxes, activity = other.boxes[nearest], other.activity[nearest]
    takes_over = np.isnan(kept.boxes[:, 0]) | (
        (activity > np.maximum(kept.activity, 0.5)) & ~np.isnan(boxes[:, 0])
    )
    return replace(
        kept,
        masks=_united(kept, other, nearest),
        boxes=np.where(takes_over[:, None], boxes, kept.boxes),
        activity=np.maximum(kept.activity, activity),
        spans_s=merged((*kept.spans_s, *other.spans_s)),
        events_s=merged((*kept.events_s, *other.events_s)),
    )


def _united(kept: Source, other: Source, nearest: np.ndarray) -> MapSequence | LazyMasks:
    first, second = kept.masks, other.masks
    if not (isinstance(first, LazyMasks) and isinstance(second, LazyMasks)):
        return _union(first, second, nearest)
    members = tuple(
        Member(replace(masks, made=None), source.boxes, source.activity, source.kind)
        for masks, source in ((first, kept), (second, other))
    )
    made = first.made and second.made and _union(first, second, nearest)
    made_as = first.made_as if first.made_as == second.made_as else None
    return LazyMasks(kept.times_s, members=members, made=made, made_as=made_as, asked=first.asked)


def _union(
    first: MapSequence | LazyMasks, second: MapSequence | LazyMasks, nearest: np.ndarray
) -> MapSequence:
    size_px, pairs = (first.width, first.height), zip(first, nearest, strict=True)
    return MapSequence.of(
        first.times_s, (np.maximum(own, cv2.resize(second[k], size_px)) for own, k in pairs)
    )
