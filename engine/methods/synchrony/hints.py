"""Strokes tell where to look. Timing still decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.methods.synchrony.places import Places
from engine.strokes import Stroke, stroke_mask

REACH_PX = 14.0
RULED_OUT = 1e-12


def heed_strokes(places: Places, shot: Stretch, strokes: Sequence[Stroke]) -> Places:
    """Only the places under the shot's source strokes, if it has any, and none under a background stroke."""
    reached: dict[str, list[np.ndarray]] = {"source": [], "background": []}
    for stroke in strokes:
        if (t := shot.frame_at(stroke.time)) is not None:
            away_px = cv2.distanceTransform(
                (~stroke_mask(stroke, shot.size_px)).astype(np.uint8), cv2.DIST_L2, 3
            )
            x, y = np.clip(places.paths_px[:, t], 0, np.subtract(shot.size_px, 1)).astype(int).T
            reached[stroke.label].append(away_px[y, x] / np.maximum(REACH_PX, 0.6 * places.face_px[:, t]))
    source, background = (np.min([*each, np.full(len(places), np.inf)], axis=0) for each in reached.values())
    kept = background > np.minimum(source, 1)
    if reached["source"]:
        kept &= source <= max(1, source.min())
    return narrowed(places, kept)


def sources_meant(shot: Stretch, strokes: Sequence[Stroke]) -> int:
    """How many sources the strokes on this shot point at."""
    return len(
        {each.source for each in strokes if each.label == "source" and shot.frame_at(each.time) is not None}
    )


def narrowed(places: Places, kept: np.ndarray) -> Places:
    """Some of the places, with the odds of all."""
    if not kept.any():
        return replace(places, prior=places.prior * RULED_OUT)
    return replace(places[kept], prior=places.prior[kept] * (places.prior.sum() / places.prior[kept].sum()))
