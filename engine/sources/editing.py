"""Apply a user's edits to a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.results import Face, Location, Source, Spans
from engine.results.lanes import OFF_SCREEN
from engine.results.maps import nearest_index
from engine.results.spans import difference, intersection, merged, overlapping, spans_to_flags, total_s
from engine.sources import edits as kinds
from engine.sources.combining import face_as_source, joined_sources
from engine.sources.edits import Edit, Place, Speaker, Who
from engine.sync.plan import as_seen, constant, extended, planned

LEAST_SHARED = 1 / 3  # of the shorter of their times, for a speaker and a source to be one person


class _NoTarget(Exception):
    """The result lacks the source or the span that an edit is about."""


def apply_edits(location: Location, edits: Iterable[Edit], *, strict: bool = True) -> Location:
    """The result after each edit in turn.

    An edit that finds no such source or span raises `InputError`. If not `strict` it is passed over, as
    suits edits that were made on another range of the clip.
    """
    for number, edit in enumerate(edits, 1):
        try:
            location = _applied(location, edit)
        except _NoTarget as error:
            if strict:
                raise InputError(f"Edit {number} ({edit.edit}) cannot be made: {error}.") from None
    return location


def place_of(source: Source | Face, time_s: float) -> Place | None:
    """The middle of its box when it is seen nearest to a time; None if it is never seen."""
    seen = np.flatnonzero(np.isfinite(source.boxes[:, 0]))
    if not len(seen):
        return None
    index = seen[nearest_index(source.times_s[seen], time_s)]
    x, y = np.clip(source.boxes[index].reshape(2, 2).mean(axis=0), 0, 1).tolist()
    return Place(float(source.times_s[index]), x, y)


def index_at(place: Place, candidates: Sequence[Source | Face]) -> int | None:
    """Which one's box holds the place. Of several, the one whose middle is nearest."""
    distances = {}
    for index, each in enumerate(candidates):
        nearest = nearest_index(each.times_s, place.time_s)
        box, point = each.boxes[nearest].reshape(2, 2), np.array([place.x, place.y])
        if (
            abs(each.times_s[nearest] - place.time_s) < 0.5
            and (box[0] <= point).all()
            and (point <= box[1]).all()
        ):
            distances[index] = np.linalg.norm(box.mean(axis=0) - point)
    return min(distances, key=distances.__getitem__, default=None)


def _applied(location: Location, edit: Edit) -> Location:
    if isinstance(edit, kinds.AddSource):
        return _with_face(location, edit.face, edit.id)
    if isinstance(edit, kinds.ImportTurns):
        return _with_turns(location, edit.speakers)
    id = _id_of(location, edit.source)
    spans_s = _spans_of(location, id)
    if isinstance(edit, kinds.AddSpan):
        return _with_spans(location, id, (*spans_s, (edit.start_s, edit.end_s)))
    if isinstance(edit, kinds.MergeSources):
        return _with_merged(location, id, _id_of(location, edit.into))
    span_s = next((each for each in spans_s if each[0] <= edit.time_s < each[1]), None)
    if span_s is None:
        raise _NoTarget(f"source {id} has no span at {edit.time_s:g} s")
    others_s = difference(spans_s, (span_s,))
    match edit:
        case kinds.MoveSpan():
            return _with_spans(location, id, (*others_s, (edit.start_s, edit.end_s)))
        case kinds.SplitSpan():
            return _with_spans(location, id, (*others_s, (span_s[0], edit.time_s), (edit.time_s, span_s[1])))
        case kinds.ReassignSpan():
            return _with_given(location, id, span_s, _id_of(location, edit.to))
    return _with_spans(location, id, others_s)


def _id_of(location: Location, who: Who) -> int:
    if isinstance(who, Place):
        if (index := index_at(who, location.sources)) is None:
            raise _NoTarget(f"no source is at ({who.x:g}, {who.y:g}) at {who.time_s:g} s")
        return location.sources[index].id
    if who != OFF_SCREEN and all(source.id != who for source in location.sources):
        raise _NoTarget(f"there is no source {who}")
    return who


def _source(location: Location, id: int) -> Source:
    return next(source for source in location.sources if source.id == id)


def _spans_of(location: Location, id: int) -> Spans:
    return location.off_screen_s if id == OFF_SCREEN else _source(location, id).spans_s


def _with_source(location: Location, new: Source) -> Location:
    return replace(location, sources=tuple(new if old.id == new.id else old for old in location.sources))


def _with_spans(
    location: Location, id: int, spans: Iterable[tuple[float, float]], events_s: Spans = ()
) -> Location:
    """A lane with other spans. Its events and activity follow, and what a source gains is not off screen."""
    spans_s = merged(spans)
    if id == OFF_SCREEN:
        return replace(location, off_screen_s=spans_s)
    old = _source(location, id)
    now, before = (spans_to_flags(each, old.times_s) for each in (spans_s, old.spans_s))
    kept_s = difference(old.events_s, difference(old.spans_s, spans_s))  # an event may outlast its span
    new = replace(
        old,
        spans_s=spans_s,
        events_s=overlapping(merged((*kept_s, *intersection(events_s, spans_s))), spans_s),
        activity=np.where(now == before, old.activity, now),
    )
    off_screen_s = difference(location.off_screen_s, difference(spans_s, old.spans_s))
    return replace(_with_source(location, new), off_screen_s=off_screen_s)


def _with_given(location: Location, id: int, span_s: tuple[float, float], to: int) -> Location:
    events_s = () if id == OFF_SCREEN else intersection(_source(location, id).events_s, (span_s,))
    location = _with_spans(location, id, difference(_spans_of(location, id), (span_s,)))
    return _with_spans(location, to, (*_spans_of(location, to), span_s), events_s)


def _with_merged(location: Location, id: int, into: int) -> Location:
    if id == into:
        raise _NoTarget("a source cannot be merged with itself")
    spans_s = (*_spans_of(location, into), *_spans_of(location, id))
    if OFF_SCREEN in (id, into):
        location = _with_spans(location, into, spans_s)
    else:
        location = _with_source(location, joined_sources(_source(location, into), _source(location, id)))
    if id == OFF_SCREEN:
        return replace(location, off_screen_s=())
    return replace(location, sources=tuple(source for source in location.sources if source.id != id))


def _with_face(location: Location, place: Place, id: int | None) -> Location:
    faces = location.silent_faces
    if (index := index_at(place, faces)) is None:
        raise _NoTarget(f"no silent face is at ({place.x:g}, {place.y:g}) at {place.time_s:g} s")
    ids = [source.id for source in location.sources]
    if id in ids:
        raise _NoTarget(f"there is a source {id} already")
    id = id or max(ids, default=0) + 1
    location = replace(
        location,
        sources=(*location.sources, face_as_source(faces[index], id, location)),
        silent_faces=(*faces[:index], *faces[index + 1 :]),
        guess=None,
    )
    return _with_spans(
        location, id, (each for each in location.off_screen_s if each[0] <= place.time_s < each[1])
    )


def _with_turns(location: Location, speakers: Sequence[Speaker]) -> Location:
    first_s, last_s = location.range_s
    plan = extended((planned(location.offset) if location.offset else ()) or constant(0), last_s)
    turns_s = [intersection(as_seen(speaker.spans_s, plan), ((first_s, last_s),)) for speaker in speakers]
    if not any(turns_s):
        raise _NoTarget("no turn lies in the clip's range")
    ids = _matched(location, speakers, turns_s)
    events_s = merged(event for each in location.sources if each.id in ids for event in each.events_s)
    for source in location.sources:
        if own := [index for index, id in enumerate(ids) if id == source.id]:
            location = _with_source(location, replace(source, name=speakers[own[0]].name))
            location = _with_spans(
                location, source.id, (s for index in own for s in turns_s[index]), events_s
            )
        elif source.kind == "face":
            location = _with_spans(location, source.id, ())
    unseen = (span for id, spans_s in zip(ids, turns_s, strict=True) if id == OFF_SCREEN for span in spans_s)
    return _with_spans(location, OFF_SCREEN, unseen)


def _matched(location: Location, speakers: Sequence[Speaker], turns_s: Sequence[Spans]) -> list[int]:
    """Each speaker's source: the one-to-one matching with the most time in common, as a DER finds it."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    ids = [OFF_SCREEN if each.source is None else _id_of(location, each.source) for each in speakers]
    unknown = [index for index, speaker in enumerate(speakers) if speaker.source is None]
    free = [source for source in location.sources if source.id not in ids]
    shared_s = np.zeros((len(unknown), len(free)))
    for row, column in np.ndindex(shared_s.shape):
        both = turns_s[unknown[row]], free[column].spans_s
        if (common_s := total_s(intersection(*both))) >= LEAST_SHARED * min(map(total_s, both)):
            shared_s[row, column] = common_s
    for row, column in zip(*linear_sum_assignment(shared_s, maximize=True), strict=True):
        if shared_s[row, column]:
            ids[unknown[row]] = free[column].id
    return ids
