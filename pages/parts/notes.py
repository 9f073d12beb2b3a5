"""What a visitor has chosen and drawn for one clip. Each change is written, so a reload loses nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from engine.evaluation import Outline
from engine.files import write_json
from engine.server import Project
from engine.storage.work import Work
from engine.strokes import Stroke


class Span(BaseModel):
    """The arguments of `open_clip` that say which part of a file is meant."""

    model_config = ConfigDict(frozen=True, from_attributes=True)

    start_s: float = 0.0
    end_s: float | None = None
    sound_track: int | None = None
    sound_delay_s: float = 0.0


class Notes(BaseModel):
    """`way` is how strokes are applied; `outlines` are drawn for a reference; `regions` are to be ranked."""

    model_config = ConfigDict(frozen=True)

    span: Span = Span()
    strokes: tuple[Stroke, ...] = ()
    way: Literal["seeds", "paper"] = "seeds"
    names: dict[int, str] = {}
    outlines: tuple[Outline, ...] = ()
    regions: tuple[Outline, ...] = ()


def read_notes(project: Project, work: Work | None) -> Notes:
    """A project that has none yet starts from its saved work."""
    if _file(project).exists():
        return Notes.model_validate_json(_file(project).read_bytes())
    return (
        Notes(span=Span.model_validate(work.clip), strokes=work.strokes, names=work.names)
        if work
        else Notes()
    )


def write_notes(project: Project, notes: Notes, **changes: Any) -> Notes:
    notes = Notes(**dict(notes) | changes)
    write_json(_file(project), notes.model_dump(mode="json"))
    return notes


def _file(project: Project) -> Path:
    return project.folder / "notes.json"
