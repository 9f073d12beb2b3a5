"""Which frame of a shot a source is segmented on. All of its other masks in the shot follow that one."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from engine.results import Source
from engine.results.maps import nearest_indices
from engine.segment.geometry import centre_of, size_of

_APART_S = (1.2, 2.2)  # from the first candidate to the others: what passes in front has gone by then
_ODD = 1.5


def candidate_frames(source: Source, shot: range, rate_hz: float) -> list[int]:
    """The frame in the thick of the sound, where the part is surest; then the best before and after it."""
    boxes = source.boxes[shot.start : shot.stop]
    if not (seen := np.isfinite(boxes[:, 0])).any():
        return []
    sounding = (source.activity[shot.start : shot.stop] + 0.05) * seen
    steady = cv2.GaussianBlur(sounding[None].astype(float), (0, 0), rate_hz / 4)[0]
    # Between equals, the middle is best: the object has least time to change.
    merit = seen * steady * (1 - 0.3 * np.linspace(-1, 1, len(shot)) ** 2)
    if source.kind == "object":  # a hammer is at its box only when it strikes
        onsets = nearest_indices(source.times_s, np.array([onset_s for onset_s, _ in source.events_s]))
        merit *= 1 + np.isin(shot, onsets)
        # Whatever passes near it swells its box.
        areas = np.prod(boxes[seen, 2:] - boxes[seen, :2], axis=1) + 1e-9
        merit[seen] *= np.minimum(1, np.median(areas) / areas) ** 2
    after_s = (np.arange(len(shot)) - merit.argmax()) / rate_hz
    sides = (merit * (each >= _APART_S[0]) * (each <= _APART_S[1]) for each in (-after_s, after_s))
    return [shot.start + int(each.argmax()) for each in (merit, *sides) if each.any()]


def clearest(frames: Sequence[np.ndarray], boxes: np.ndarray) -> int:
    """Of three candidates the first, unless its part looks unlike both others, as when it is covered."""
    first, before, after = (_thumbnail(*each) for each in zip(frames, boxes, strict=True))
    away = [np.square(first - other).mean() for other in (before, after)]
    return 1 + int(np.argmin(away)) if min(away) > _ODD * np.square(before - after).mean() else 0


def _thumbnail(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    sides_px = np.maximum(1.5 * (box[2:] - box[:2]) * size_of(rgb), 2).astype(int)
    crop = cv2.getRectSubPix(rgb, sides_px.tolist(), (centre_of(box) * size_of(rgb)).tolist())
    return cv2.resize(crop, (6, 6), interpolation=cv2.INTER_AREA).astype(float)
