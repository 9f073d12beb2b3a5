"""A project that holds one range and one sound track of a clip, and only the work on those."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import PurePath

from engine.evaluation import Reference
from engine.export.excerpt import write_excerpt
from engine.media import Clip, open_clip
from engine.progress import Progress, ignore
from engine.results.clock import shifted
from engine.server.project import Project
from engine.storage.work import Work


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
        """Work on the original, whose analyses are of the range, as work on the excerpt."""
        strokes = tuple(
            each.model_copy(update={"time": each.time - self.cut_s})
            for each in work.strokes
            if self.original.covers(each.time)
        )
        return Work.of(
            self.clip,
            analyses=tuple(replace(each, result=shifted(each.result, -self.cut_s)) for each in work.analyses),
            strokes=strokes,
            names=work.names,
            reference=work.reference and self._reference(work.reference),
        )

    def _reference(self, reference: Reference) -> Reference | None:
        masks = reference.masks
        kept = [index for index, time_s in enumerate(masks.times_s) if self.original.covers(time_s)]
        masks = replace(masks, times_s=masks.times_s[kept], packed=tuple(masks.packed[k] for k in kept))
        return replace(reference, masks=shifted(masks, -self.cut_s)) if kept else None
