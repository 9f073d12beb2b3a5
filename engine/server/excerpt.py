"""A project that holds one range and one audio track of a clip, and only the work on those."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from engine.export.excerpt import write_excerpt
from engine.media import Clip, open_clip
from engine.progress import Progress, ignore
from engine.results.clock import shifted
from engine.results.spans import intersection
from engine.server.project import Project
from engine.sources.edits import ImportTurns, Speaker
from engine.storage.work import ClipRecord, Work
from engine.strokes import Stroke


@dataclass(frozen=True)
class Excerpt:
    """`clip` shows what `original` does, in a file with a clock of its own."""

    original: Clip
    clip: Clip

    @classmethod
    def put_in(cls, project: Project, original: Clip, progress: Progress = ignore) -> Excerpt:
        """Give a new project its video. Even a whole file is written anew: a phone tags it with its place."""
        video = project.place_for_video(f"{PurePath(original.name).stem}.mp4")
        write_excerpt(original, video, progress=progress)
        return cls(original, open_clip(video, limits=original.limits))

    @property
    def cut_s(self) -> float:
        """How much earlier everything comes on the excerpt's clock."""
        return self.original.start_s - self.clip.start_s

    def work(self, work: Work) -> Work:
        """Work on the original's range as work on the excerpt. What lies outside the range stays behind."""
        if self.original.recording:  # the excerpt has it, lined up, as its own sound
            work = replace(work, analyses=(), nudge_ms=0.0, clip=replace(work.clip, sound_delay_s=0.0))
        elif work.recording:
            work = replace(work, nudge_ms=0.0)
        drawn: dict[str, Any] = {
            name: self._moved(work.in_range(name))
            for name, value in vars(work).items()
            if isinstance(value, tuple) and name != "analyses"
        }
        analyses = (
            replace(each, result=shifted(each.result, -self.cut_s), strokes=self._moved(each.strokes))
            for each in work.analyses
        )
        edits = (
            ImportTurns(self._heard(each.speakers)) if isinstance(each, ImportTurns) else each
            for each in work.in_range("edits")
        )
        drawn["edits"] = self._moved(tuple(edits))
        clip = replace(self.clip, sound_delay_s=work.clip.sound_delay_s)
        return replace(
            work,
            clip=ClipRecord.of(clip, clip.fingerprint),
            analyses=tuple(analyses),
            names=work.names_in_range(),
            reference=self._upload(work.reference, "masks"),
            prediction=self._upload(work.prediction, "maps"),
            source_tracks={},
            recording="",
            **drawn,
        )

    def _moved(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            each.model_copy(update={"time": each.time - self.cut_s})
            if isinstance(each, Stroke)
            else shifted(each, -self.cut_s)
            for each in items
        )

    def _upload(self, upload: Any, field: str) -> Any:
        """A reference or a prediction, whose maps are `field`; None if nothing of it lies in the range."""
        if upload is None:
            return None
        maps = getattr(upload, field)
        kept = [index for index, time_s in enumerate(maps.times_s) if self.original.covers(time_s)]
        maps = replace(maps, times_s=maps.times_s[kept], packed=tuple(maps.packed[k] for k in kept))
        part = replace(upload, **{field: maps}, speakers=self._heard(upload.speakers))
        return shifted(part, -self.cut_s) if kept or part.speakers else None

    def _heard(self, speakers: tuple[Speaker, ...]) -> tuple[Speaker, ...]:
        """A diarization may name people who speak only outside the range."""
        range_s = ((self.original.start_s, self.original.end_s),)
        within = (replace(each, spans_s=intersection(each.spans_s, range_s)) for each in speakers)
        return tuple(each for each in within if each.spans_s)
