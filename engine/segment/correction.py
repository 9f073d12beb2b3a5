"""The default way to correct: strokes fix a source's mask on their frames, and their shots follow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import cv2
import numpy as np

from engine.progress import Progress, Update, between, ignore
from engine.results import Face, LazyMasks, Location, MapSequence, Source
from engine.results.maps import nearest_index, nearest_indices
from engine.results.spans import flags_to_spans, intersection, merged
from engine.segment.binding import heads_in
from engine.segment.geometry import bell, radii_from, signed_distance, soft
from engine.segment.painting import obeying
from engine.segment.pinning import Pinning
from engine.segment.source_masks import MaskContext
from engine.strokes import Stroke

Timing: TypeAlias = Callable[[Source], Source]
"""Gives a source the spans, activity and events of what lies in its boxes."""

_SILENT_HEAT = 0.4


def corrected(
    context: MaskContext, start: Location, strokes: Sequence[Stroke], timed: Timing, progress: Progress
) -> Location:
    """`start` with the strokes applied to every shot that has one. Its new masks are not yet bound."""
    sources, ids = {source.id: source for source in start.sources}, sorted({each.source for each in strokes})
    redrawn, released = np.zeros(len(start.heat), bool), []
    for done, id in enumerate(ids):
        own, old = [stroke for stroke in strokes if stroke.source == id], _correctable(start, id)
        if id not in sources and all(stroke.label == "background" for stroke in own):
            continue
        share = between(progress, done / len(ids), (done + 1) / len(ids))
        pinning = _pinned(context, start, old, own, share)
        pinning.settle()
        source, cuts_s = pinning.source, {*context.cuts_s, *pinning.context.cuts_s}
        context = replace(context, cuts_s=tuple(sorted(cuts_s)))
        moved = pinning.moved
        if id not in sources:  # a guess becomes a source only in the shots where it was marked
            marked = np.zeros(len(moved), bool)
            for stroke in own:
                marked[context.shot_at(nearest_index(source.times_s, stroke.time))] = True
            boxes, moved = np.where(marked[:, None], source.boxes, np.nan), np.ones_like(marked)
            source = replace(source, name=f"Source {id}", boxes=boxes)
        elif old.kind == "face" and moved.any():
            released.append(Face(old.times_s, np.where(moved[:, None], old.boxes, np.nan)))
        redrawn |= (pinning.followed | moved)[nearest_indices(source.times_s, start.heat.times_s)]
        sources.pop(id, None)
        if np.isfinite(source.boxes).any():
            sources[id] = _retimed(source, moved, timed, context.reader.rate_hz) if moved.any() else source
    ordered = tuple(source for _, source in sorted(sources.items()))
    return replace(
        start,
        heat=_heat(start, ordered, redrawn, strokes),
        sources=ordered,
        guess=None if ordered or redrawn.all() else start.guess,
        silent_faces=_unclaimed((*start.silent_faces, *released), ordered),
        cuts_s=context.cuts_s,
    )


def corrected_frame(
    context: MaskContext, start: Location, strokes: Sequence[Stroke], time_s: float, source_id: int
) -> np.ndarray:
    """One source's soft mask at one time, without the work for the rest of the clip."""
    index = nearest_index(context.times_s, time_s)
    own = [stroke for stroke in strokes if stroke.source == source_id]
    here = [n for n, stroke in enumerate(own) if nearest_index(context.times_s, stroke.time) == index]
    pinning = _pinned(
        context, start, _correctable(start, source_id), own[: here[-1]] if here else own, ignore
    )
    if here:
        return pinning.apply(own[here[-1]])
    pinning.settle()
    return soft(signed_distance(pinning.masks.on_frame(index, context.frame(index))))


def clock_of(location: Location) -> np.ndarray:
    """The times at which its sources have boxes and masks."""
    return next(iter(location.sources), location.guess or location.heat).times_s


def _pinned(
    context: MaskContext, start: Location, source: Source, strokes: Sequence[Stroke], progress: Progress
) -> Pinning:
    lacks_cuts = start.score is None  # as do the paper methods' results, and those of old saved work
    pinning = Pinning(context, source, heads_in(start), lacks_cuts, progress)
    for done, stroke in enumerate(strokes):
        progress(Update(done / len(strokes), "Applying the strokes"))
        pinning.progress = between(progress, done / len(strokes), (done + 1) / len(strokes))
        pinning.apply(stroke)
    return pinning


def _correctable(start: Location, id: int) -> Source:
    """Where nothing was found, the best guess is a start."""
    known = {source.id: source for source in start.sources or filter(None, [start.guess])}
    times_s = clock_of(start)
    blank = Source(id, "", LazyMasks(times_s), np.full((len(times_s), 4), np.nan), np.zeros(len(times_s)), ())
    return known.get(id, blank)


def _retimed(source: Source, moved: np.ndarray, timed: Timing, rate_hz: float) -> Source:
    """The source with its timing measured anew on the frames where it has `moved`."""
    boxes = np.where(moved[:, None], source.boxes, np.nan)
    new = timed(replace(source, boxes=boxes)) if np.isfinite(boxes).any() else source
    seen = np.isfinite(boxes[:, 0])
    old_s, new_s = (flags_to_spans(flags, source.times_s[0], rate_hz) for flags in (~moved, seen))
    spans_s, events_s = (
        merged((*intersection(old, old_s), *intersection(measured, new_s)))
        for old, measured in ((source.spans_s, new.spans_s), (source.events_s, new.events_s))
    )
    activity = np.where(moved, new.activity * seen, source.activity)
    return replace(source, activity=activity, spans_s=spans_s, events_s=events_s)


def _unclaimed(faces: Sequence[Face], sources: Sequence[Source]) -> tuple[Face, ...]:
    """The faces, unseen wherever a source has taken over their boxes."""
    kept = []
    for face in faces:
        claimed = np.zeros(len(face.times_s), bool)
        for source in sources:
            claimed |= (source.boxes[nearest_indices(source.times_s, face.times_s)] == face.boxes).all(1)
        kept.append(replace(face, boxes=np.where(claimed[:, None], np.nan, face.boxes)))
    return tuple(face for face in kept if np.isfinite(face.boxes).any())


def _heat(
    start: Location, sources: Sequence[Source], redrawn: np.ndarray, strokes: Sequence[Stroke]
) -> MapSequence:
    """Where boxes have changed, the heat moves with them. A source without strokes keeps its own."""
    old, size_px = start.heat, (start.heat.width, start.heat.height)
    stroked: dict[int, list[Stroke]] = {}
    for stroke in strokes:
        stroked.setdefault(nearest_index(old.times_s, stroke.time), []).append(stroke)
    packed = list(old.packed)
    for index in {*np.flatnonzero(redrawn).tolist(), *stroked}:
        time_s, heat = old.times_s[index], old[index]
        if redrawn[index]:
            layers = [np.zeros(heat.shape, np.float32)]
            for source in sources:
                if box := source.box_at(time_s):
                    radii = radii_from(np.array(box), size_px)
                    loudest = 255 * (1 if source.sounds_at(time_s) else _SILENT_HEAT)
                    layers.append(
                        heat * (2.5 - radii).clip(0, 1)
                        if source in start.sources
                        else loudest * bell(radii / 0.7)
                    )
            heat = cv2.convertScaleAbs(np.maximum.reduce(layers))
        packed[index] = MapSequence.of(old.times_s[[index]], [obeying(heat, stroked.get(index, []))]).packed[
            0
        ]
    return replace(old, packed=tuple(packed))
