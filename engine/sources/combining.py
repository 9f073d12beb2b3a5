"""Sources that edits make: one from a face, and one from two."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from engine.results import Face, Location, MapSequence, Source
from engine.results.maps import nearest_indices
from engine.results.spans import merged


def face_as_source(face: Face, id: int, location: Location) -> Source:
    """A source that does not sound yet, whose mask is the oval of its head."""
    size_px = location.heat.width, location.heat.height

    def oval(box: np.ndarray) -> np.ndarray:
        mask = np.zeros(size_px[::-1], np.uint8)
        if np.isfinite(box).all():
            corners_px = box.reshape(2, 2) * size_px
            cv2.ellipse(mask, (corners_px.mean(axis=0) - 0.5, corners_px[1] - corners_px[0], 0), 255, -1)
        return mask

    masks = MapSequence.of(face.times_s, map(oval, face.boxes))
    return Source(id, f"Source {id}", masks, face.boxes, np.zeros(len(face.times_s)), (), kind="face")


def joined_sources(kept: Source, other: Source) -> Source:
    """`kept`, with the other's spans and events, and its box wherever only the other is seen or sounds."""
    nearest = nearest_indices(other.times_s, kept.times_s)
    boxes, activity = other.boxes[nearest], other.activity[nearest]
    takes_over = np.isnan(kept.boxes[:, 0]) | (
        (activity > np.maximum(kept.activity, 0.5)) & ~np.isnan(boxes[:, 0])
    )
    size_px = kept.masks.width, kept.masks.height
    masks = (
        np.maximum(own, cv2.resize(other.masks[k], size_px))
        for own, k in zip(kept.masks, nearest, strict=True)
    )
    return replace(
        kept,
        masks=MapSequence.of(kept.times_s, masks),
        boxes=np.where(takes_over[:, None], boxes, kept.boxes),
        activity=np.maximum(kept.activity, activity),
        spans_s=merged((*kept.spans_s, *other.spans_s)),
        events_s=merged((*kept.events_s, *other.events_s)),
    )
