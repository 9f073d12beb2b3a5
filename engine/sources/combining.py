"""Sources that edits make: one from a face, and one from two."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from engine.results import Face, LazyMasks, MapSequence, Source
from engine.results.maps import nearest_indices
from engine.results.masks import Member
from engine.results.spans import merged


def face_as_source(face: Face, id: int) -> Source:
    """A source that does not sound yet."""
    masks = LazyMasks(face.times_s)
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
    if isinstance(kept.masks, LazyMasks) and isinstance(other.masks, LazyMasks):
        members = tuple(Member(replace(s.masks), s.boxes, s.activity, s.kind) for s in (kept, other))
        return LazyMasks(kept.times_s, members=members, quality=kept.masks.quality)
    size_px = kept.masks.width, kept.masks.height
    pairs = zip(kept.masks, nearest, strict=True)
    return MapSequence.of(
        kept.times_s, (np.maximum(own, cv2.resize(other.masks[k], size_px)) for own, k in pairs)
    )
