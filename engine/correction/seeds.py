"""The default way: strokes are hard seeds for the solver that outlined the source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.audio.level import frame_energy
from engine.correction.travelling import Revision, decoded, key_frames, revisions, window_at, windows
from engine.media import Clip
from engine.methods.paper_maps import spans_where
from engine.progress import Progress, ignore
from engine.results import Location, MapSequence, Source
from engine.results.location import INSIDE
from engine.results.maps import nearest_index
from engine.segment.sampling import shots
from engine.segment.shape import MASK_STEP_PX
from engine.segment.stroked import stroked_shape
from engine.strokes import Stroke, stroke_mask

_SILENT_HEAT = 0.4
_OLD_HEAT = 0.12  # enough to keep the hottest pixel on the sounding part
_AUDIBLE = 0.02  # of the loudest moment's energy
_SHORTEST_PAUSE_S = 0.7


def corrected(clip: Clip, start: Location, strokes: Sequence[Stroke], progress: Progress) -> Location:
    """`start` with the strokes applied to every shot that has one."""
    known = _correctable(start)
    sources, changed = {source.id: source for source in start.sources}, np.zeros(len(start.heat), bool)
    for source_id, parts in revisions(clip, strokes, known, progress).items():
        old = known.get(source_id) or _blank(source_id, start.heat.times_s, parts[0].masks)
        own = [stroke for stroke in strokes if stroke.source == source_id]
        source = _revised(old, parts, own)
        claimed = source_id in sources or any(stroke.label == "source" for stroke in own)
        if source_id not in sources:
            source = replace(source, name=f"Source {source_id}", spans_s=(), activity=0 * source.activity)
        sources.pop(source_id, None)
        if claimed and np.isfinite(source.boxes).any():
            sources[source_id] = _sounding(clip, source, parts)
        for part in parts:
            changed[_within(start.heat.times_s, part)] = True
    ordered = tuple(source for _, source in sorted(sources.items()))
    heat = _heat(start.heat, ordered, changed, strokes)
    return replace(start, heat=heat, sources=ordered, guess=None if ordered or changed.all() else start.guess)


def corrected_frame(
    clip: Clip, start: Location, strokes: Sequence[Stroke], time_s: float, source_id: int
) -> np.ndarray:
    """One source's soft mask at one time, from the strokes on that frame alone."""
    spans_s, source = windows(clip), _correctable(start).get(source_id)
    stretch = decoded(clip, spans_s[window_at(spans_s, time_s)], ignore)
    frame, half_s = nearest_index(stretch.times_s, time_s), 0.5 / stretch.rate_hz
    own = [s for s in strokes if s.source == source_id and abs(s.time - stretch.times_s[frame]) <= half_s]
    blank = np.zeros([side // MASK_STEP_PX for side in stretch.grey.shape[1:]], np.uint8)
    if not own:
        return source.masks.at(time_s) if source else blank
    shot = next(shot for shot in shots(stretch) if frame in shot)
    shape = stroked_shape(stretch, shot, key_frames(stretch, shot, own, source))
    return _obeying(shape.soft if shape else blank, own)


def _correctable(start: Location) -> dict[int, Source]:
    """The sources by id. Where nothing was found, the best guess is a start."""
    return {source.id: source for source in start.sources or filter(None, [start.guess])}


def _blank(source_id: int, times_s: np.ndarray, like: MapSequence) -> Source:
    empty = MapSequence.of(times_s[:1], [0 * like[0]])
    masks = replace(empty, times_s=times_s, packed=empty.packed * len(times_s))
    return Source(source_id, "", masks, np.full((len(times_s), 4), np.nan), np.zeros(len(times_s)), ())


def _within(times_s: np.ndarray, part: Revision) -> np.ndarray:
    """The indices of the times whose nearest frame is in a revision."""
    half_s = (part.end_s - part.masks.times_s[-1]) / 2
    return np.flatnonzero((times_s >= part.masks.times_s[0] - half_s) & (times_s <= part.end_s - half_s))


def _by_frame(times_s: np.ndarray, strokes: Sequence[Stroke]) -> dict[int, list[Stroke]]:
    groups: dict[int, list[Stroke]] = {}
    for stroke in strokes:
        groups.setdefault(nearest_index(times_s, stroke.time), []).append(stroke)
    return groups


def _packed(image: np.ndarray, like: MapSequence) -> bytes:
    return MapSequence.of(np.zeros(1), [cv2.resize(image, (like.width, like.height))]).packed[0]


def _revised(source: Source, parts: list[Revision], strokes: Sequence[Stroke]) -> Source:
    """The source with new masks, on its own clock and at its own size."""
    masks, boxes = source.masks, source.boxes.copy()
    packed = list(masks.packed)
    for part in parts:
        same_size = (part.masks.width, part.masks.height) == (masks.width, masks.height)
        for index in _within(source.times_s, part):
            frame = nearest_index(part.masks.times_s, source.times_s[index])
            packed[index] = part.masks.packed[frame] if same_size else _packed(part.masks[frame], masks)
            boxes[index] = part.boxes[frame]
    masks = replace(masks, packed=tuple(packed))
    for index, own in _by_frame(source.times_s, strokes).items():
        mask = _obeying(masks[index], own)
        packed[index] = _packed(mask, masks)
        x, y, width, height = cv2.boundingRect((mask >= INSIDE).view(np.uint8))
        corners = np.divide((x, y, x + width, y + height), (masks.width, masks.height) * 2)
        boxes[index] = corners if width else np.nan
    return replace(source, masks=replace(masks, packed=tuple(packed)), boxes=boxes)


def _obeying(image: np.ndarray, strokes: Sequence[Stroke]) -> np.ndarray:
    """255 under source strokes and 0 under background strokes, also when it is enlarged to any size."""
    image, size_px = image.copy(), (image.shape[1], image.shape[0])
    under = [
        (stroke_mask(stroke, size_px).view(np.uint8), 255 * (stroke.label == "source")) for stroke in strokes
    ]
    for mask, level in under:
        image[cv2.dilate(mask, None) > 0] = level
    for mask, level in under:
        image[mask > 0] = level
    return image


def _sounding(clip: Clip, source: Source, parts: list[Revision]) -> Source:
    """Where the method never heard the source, the user's word stands: it sounds whenever the clip does."""
    times_s, activity = source.times_s, source.activity.copy()
    sounding = np.zeros(len(times_s), bool)
    for start_s, end_s in source.spans_s:
        sounding[slice(*np.searchsorted(times_s, (start_s, end_s)))] = True
    unheard = [
        frames for part in parts if not sounding[frames := _within(times_s, part)].any() and len(frames) > 1
    ]
    for frames in unheard:
        rate_hz = (len(frames) - 1) / np.ptp(times_s[frames])
        heard = clip.between(times_s[frames[0]], min(times_s[frames[-1]] + 1 / rate_hz, clip.end_s))
        energy = frame_energy(heard, rate_hz, len(frames))
        bridge = np.ones((1, round(_SHORTEST_PAUSE_S * rate_hz) | 1), np.uint8)
        audible = cv2.morphologyEx(
            (energy >= _AUDIBLE * energy.max()).view(np.uint8)[None], cv2.MORPH_CLOSE, bridge
        )[0]
        activity[frames] = sounding[frames] = (audible > 0) & np.isfinite(source.boxes[frames, 0])
    return replace(source, activity=activity, spans_s=spans_where(times_s, sounding)) if unheard else source


def _heat(
    old: MapSequence, sources: tuple[Source, ...], changed: np.ndarray, strokes: Sequence[Stroke]
) -> MapSequence:
    packed, stroked = list(old.packed), _by_frame(old.times_s, strokes)
    for index in np.flatnonzero(changed).tolist():
        time_s, level = old.times_s[index], np.zeros((old.height, old.width), np.uint8)
        for source in sources:
            mask = cv2.resize(source.masks.at(time_s), (old.width, old.height))
            level = cv2.max(
                level, cv2.convertScaleAbs(mask, alpha=1 if source.sounds_at(time_s) else _SILENT_HEAT)
            )
        heat = cv2.addWeighted(level, 1 - _OLD_HEAT, old[index], _OLD_HEAT, 0)
        packed[index] = _packed(_obeying(heat, stroked.get(index, [])), old)
    return replace(old, packed=tuple(packed))
