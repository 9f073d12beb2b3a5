"""The way of Izadinia, Saleemi and Shah: label a key frame's regions, smooth, and average with the map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.media import Clip
from engine.methods.cca.regions import frame_regions
from engine.methods.paper_maps import smoothed, source_from_heat
from engine.progress import Progress, Update
from engine.results import Location, MapSequence
from engine.results.maps import nearest_index
from engine.segment.geometry import distance_to
from engine.strokes import Stroke, stroke_marks

_SIGMA = 5.0  # frames and pixels
_KEY_SPACING = 30  # frames


def corrected(clip: Clip, start: Location, strokes: Sequence[Stroke], progress: Progress) -> Location:
    """`start` with one source: its map, averaged with the user's wherever a key frame is near.

    The paper has a key every 30 frames, so here each key speaks for 15 frames either side of it.
    """
    heat, frame_s = start.heat, 1 / clip.fps
    homes = [nearest_index(heat.times_s, stroke.time) for stroke in strokes]
    keys = sorted(set(homes))
    masks = []
    for done, key in enumerate(keys):
        progress(Update(done / len(keys), "Labelling regions"))
        own = [stroke for stroke, home in zip(strokes, homes, strict=True) if home == key]
        mask = _labelled(frame_regions(clip, heat.times_s[key]), own)
        masks.append(cv2.resize(mask, (heat.width, heat.height), interpolation=cv2.INTER_AREA))
    key_times_s = heat.times_s[keys]
    nearest = np.array([nearest_index(key_times_s, time_s) for time_s in heat.times_s])
    spoken_for = abs(key_times_s[nearest] - heat.times_s) <= _KEY_SPACING / 2 * frame_s
    sigma_steps = _SIGMA * frame_s * len(heat) / clip.duration_s
    users = smoothed(
        (masks[key] * near for key, near in zip(nearest, spoken_for, strict=True)), sigma_steps, _SIGMA
    )
    weights = smoothed(spoken_for[:, None, None], sigma_steps, 0)
    user_peak = max(float(image.max()) for image in smoothed(masks, 1e-3, _SIGMA)) or 1.0
    own_peak = max(int(image.max()) for image in heat) or 1
    averages = (
        cv2.convertScaleAbs((own / own_peak + user / user_peak) / (1 + weight), alpha=255)
        for own, user, weight in zip(heat, users, weights, strict=True)
    )
    heat = MapSequence.of(heat.times_s, averages)
    source = source_from_heat(heat)
    return replace(start, heat=heat, sources=(source,) if source.spans_s else (), guess=None)


def _labelled(regions: np.ndarray, strokes: Sequence[Stroke]) -> np.ndarray:
    """1 on the regions whose centroid is nearer to a source line than to a background line."""
    marks = stroke_marks(strokes, (regions.shape[1], regions.shape[0]))
    background = marks < 0
    if not background.any():  # the paper's users draw both kinds; the picture's edge stands in
        background[[0, -1]] = background[:, [0, -1]] = True
    areas = np.bincount(regions.ravel()).clip(1)
    y, x = (
        (np.bincount(regions.ravel(), part.ravel()) / areas).round().astype(int)
        for part in np.indices(regions.shape)
    )
    return (distance_to(marks > 0)[y, x] < distance_to(background)[y, x]).astype(np.float32)[regions]
