"""What the player's span editor is given, and the edit that each of its reports stands for."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from engine.errors import LimitError
from engine.render.palette import source_colour
from engine.results import Face, Location
from engine.results.lanes import OFF_SCREEN, OFF_SCREEN_NAME
from engine.server.session import ClipSession
from engine.sources.edit_files import MOST_EDITS
from engine.sources.editing import apply_edits, place_of
from engine.sources.edits import AddSource, Edit

_FACE_STEP_S = 0.2
_MOST_FACE_BOXES = 20_000  # they are sent again on every run of the page


def editor_data(location: Location) -> dict[str, Any]:
    """For assets/scripts/spans.js. The off-screen lane is always there, so that a span can be given to it."""
    lanes = [(each.id, each.name, each.spans_s) for each in location.sources]
    lanes.append((OFF_SCREEN, OFF_SCREEN_NAME, location.off_screen_s))
    seen_s = sum(
        np.isfinite(each.boxes[:, 0]).mean() * np.ptp(each.times_s) for each in location.silent_faces
    )
    step_s = max(_FACE_STEP_S, seen_s / _MOST_FACE_BOXES)
    return {
        "lanes": [
            {"id": id, "name": name, "colour": source_colour(id), "spans_s": spans_s}
            for id, name, spans_s in lanes
        ],
        "faces": [_thinned(face, step_s) for face in location.silent_faces],
    }


def reported_edit(report: dict[str, Any], session: ClipSession, location: Location) -> Edit:
    """A face is reported by its index, and is stored by its place, with an id that nothing else has had."""
    if report["edit"] != "face":
        return TypeAdapter(Edit).validate_python(report)
    face = location.silent_faces[report["face"]]
    place = place_of(face, report["time_s"])
    assert place  # the editor offers only faces that are seen
    return AddSource(place, session.work.unused_id(location))


def add_edit(session: ClipSession, location: Location, edit: Edit) -> None:
    """Store an edit of the result on show. Raises `InputError` if it cannot be made."""
    if len(session.work.edits) >= MOST_EDITS:
        raise LimitError(f"A clip takes at most {MOST_EDITS:,} edits.")
    edited = apply_edits(location, [edit])
    session.edit(edits=(*session.work.edits, edit))
    if isinstance(edit, AddSource):  # its id must stay with this person in other ranges too
        made = replace(edited, sources=edited.sources[-1:])
        session.change(source_tracks=session.work.with_sources_pinned(made).source_tracks)


def _thinned(face: Face, step_s: float) -> dict[str, Any]:
    """A box every `step_s` while it is seen, and the frames on both sides of where it comes and goes."""
    seen = np.isfinite(face.boxes[:, 0])
    changes = np.flatnonzero(np.diff(seen))
    steps = np.unique(face.times_s // step_s, return_index=True)[1]
    kept = np.unique([0, *steps[seen[steps]], *changes, *(changes + 1)])
    boxes = face.boxes[kept].astype(float).round(3).tolist()
    return {
        "times_s": face.times_s[kept].round(3).tolist(),
        "boxes": [box if is_seen else None for box, is_seen in zip(boxes, seen[kept], strict=True)],
    }
