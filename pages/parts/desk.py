"""The clip that all pages share in one tab, and what has been found out about it."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

from engine.evaluation import Reference
from engine.export.preview import write_playable
from engine.media import Clip
from engine.results import Location, Offset
from engine.server import Job, Project
from engine.storage.work import Analysis, renamed
from engine.strokes import Stroke
from pages.parts import jobs
from pages.parts.layers import content_key, write_layer
from pages.parts.notes import Span, read_notes, write_notes
from pages.parts.question import Question

OPENING_S = 15.0
"""A long clip's start gets a preview of its own, which plays while the rest is prepared."""
_PREVIEWS_KEPT = 3
_LAYERS_KEPT = 12


class Desk:
    clip: Clip

    def __init__(self, project: Project) -> None:
        self.project = project
        self.work = project.work()
        self.notes = read_notes(project, self.work)
        self._asked: dict[str, tuple[Question, Span, Job]] = {}

    @property
    def span(self) -> Span:
        return Span.model_validate(self.clip)

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        """Those within the range."""
        return tuple(stroke for stroke in self.notes.strokes if self.clip.covers(stroke.time))

    @property
    def reference(self) -> Reference | None:
        return self.work.reference if self.work else None

    def note(self, **changes: Any) -> None:
        """Change the notes, keeping what another tab has written meanwhile."""
        self.notes = write_notes(self.project, read_notes(self.project, self.work), **changes)

    def key(self, *parts: object) -> str:
        """Names something that is made from this range of this clip."""
        return jobs.digest(self.project.id, self.span, *parts)

    def corrected(self, question: Question) -> Question:
        """A `locate` question with the strokes applied."""
        way = {} if self.notes.way == "seeds" else {"way": self.notes.way}
        return Question("correct", question.method, question.settings | way, self.strokes)

    def ask(self, question: Question, slot: str | None = None) -> Job:
        """The job that answers. Saved work answers at once."""
        slot, question = slot or question.task, question.plainest()
        if saved := self.saved_answer(question):
            jobs.drop(slot)
            job = jobs.done(saved)
        else:
            job = jobs.ask(slot, self.key(question), question.call(self.clip))
        self._asked.pop(slot, None)
        self._asked[slot] = question, self.span, job
        return job

    def analyses(self) -> tuple[Analysis, ...]:
        """The results that hold for the range and the strokes as they are now, oldest first."""
        fresh = (
            Analysis(question.task, question.method, question.settings, job.result())
            for question, span, job in self._asked.values()
            if job.state == "done" and span == self.span and self._holds(question.task, question.strokes)
        )
        return (*self._saved_analyses(), *fresh)

    def previews(self) -> list[tuple[Clip, Job]]:
        """The jobs that make the clip playable, best first, each with the part of the clip that it covers."""
        parts = {"preview": self.clip}
        if self.clip.duration_s > 4 * OPENING_S:
            parts = {"opening": self.clip.between(self.clip.start_s, self.clip.start_s + OPENING_S)} | parts
        return [(part, self._preview(slot, part)) for slot, part in parts.items()][::-1]

    def layer(self, location: Location) -> str:
        """Write a result for the player, and return its name."""
        name = self.key(content_key(location))
        write_layer(location, self.project.outputs, name)
        self._keep_newest("*.maps", _LAYERS_KEPT)
        return name

    def named(self, location: Location) -> Location:
        return renamed(location, self.notes.names)

    def names_in_use(self) -> dict[int, str]:
        """Without those that were given to sources of another range."""
        results = (each.result for each in self.analyses() if isinstance(each.result, Location))
        ids = {source.id for result in results for source in result.sources}
        return {id: name for id, name in self.notes.names.items() if id in ids}

    def _preview(self, slot: str, part: Clip) -> Job:
        path = self.project.outputs / f"{jobs.digest(Span.model_validate(part))}.mp4"
        if path.exists():
            jobs.drop(slot)
            return jobs.done(path)
        self._keep_newest("*.mp4", _PREVIEWS_KEPT)
        return jobs.ask(slot, self.key(slot), partial(write_playable, part, path))

    def _keep_newest(self, pattern: str, count: int) -> None:
        """Each stroke makes a layer and each range a preview, which would otherwise fill the disk."""
        for old in sorted(self.project.outputs.glob(pattern), key=os.path.getmtime)[:-count]:
            for file in (old, old.with_suffix(".json")):
                file.unlink(missing_ok=True)

    def _holds(self, task: str, strokes: tuple[Stroke, ...]) -> bool:
        return task == "locate" or strokes == self.strokes

    def _saved_analyses(self) -> list[Analysis]:
        if self.work is None or Span.model_validate(self.work.clip) != self.span:
            return []
        return [each for each in self.work.analyses if self._holds(each.task, self.work.strokes)]

    def saved_answer(self, question: Question) -> Location | Offset | None:
        asked = (question.task, question.method, question.settings)
        matches = (
            each for each in self._saved_analyses() if (each.task, each.method, each.settings) == asked
        )
        return next((each.result for each in matches), None)
