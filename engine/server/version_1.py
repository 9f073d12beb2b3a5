"""Bring the first release's data folder up to date, as its parts are opened."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from engine.evaluation import Outline
from engine.server.project import Project, gallery_copy_id
from engine.storage.folder import WorkFolder
from engine.storage.work import Work
from engine.strokes import Stroke

_NOTES: dict[str, Any] = {
    "strokes": tuple[Stroke, ...],
    "way": str,
    "names": dict[int, str],
    "outlines": tuple[Outline, ...],
    "regions": tuple[Outline, ...],
}


def adopt_notes(project: Project, blank: Work) -> None:
    """What a visitor chose and drew lay in notes.json. `blank` is of the whole file."""
    if not (file := project.folder / "notes.json").exists():
        return
    notes = json.loads(file.read_bytes())
    fields = {name: TypeAdapter(kind).validate_python(notes[name]) for name, kind in _NOTES.items()}
    span = {name: getattr(blank.clip, name) if v is None else v for name, v in notes["span"].items()}
    span["start_s"] = max(span["start_s"], blank.clip.start_s)
    WorkFolder(project.folder).update(
        lambda work: work.changed(clip=replace(work.clip, **span), **fields), blank
    )
    file.unlink(missing_ok=True)


def adopt_copies(projects: list[Project], copies: dict[str, str]) -> None:
    """A visitor's state.json listed their copies of gallery clips, as the project's id by the entry's."""
    for entry_id, project_id in copies.items():
        for project in projects:
            if project.id == project_id and (work := project.work()):
                project.folder.rename(
                    project.folder.with_name(gallery_copy_id(entry_id, work.clip.fingerprint))
                )


def upgrade_presentation(shown: dict[str, Any]) -> dict[str, Any]:
    """A shared link's player was its "reel"."""
    if player := shown.pop("reel", None):
        shown["player"] = player | {"style": player["look"], "annotations": player["shapes"]}
    return shown
