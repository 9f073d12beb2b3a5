"""One input of a verb: a video, or saved work with the video that it belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import engine
from engine.cli.folders import OutputFolder, video_folder
from engine.cli.options import Choice, Span
from engine.errors import InputError
from engine.files import SAVED_WORK_SUFFIX, safe_name, scratch_folder
from engine.progress import Progress, between

if TYPE_CHECKING:
    from engine.media import Clip
    from engine.render.overlay import View
    from engine.results import Location, Offset
    from engine.storage.work import Work
    from engine.strokes import Stroke


@dataclass(frozen=True)
class Item:
    """A clip, the folder that its files go into, and the saved work that it came with, if any.

    Saved results are used as they are, unless the user gave a method, a setting or strokes.
    """

    path: Path
    clip: Clip
    folder: OutputFolder
    progress: Progress
    work: Work | None = None
    came_inside: bool = False  # the clip was unpacked from the saved work

    def location(self, choice: Choice, until: float = 1.0) -> Location:
        """The sources. The analysis takes the progress bar to the share `until`."""
        if not choice.made and (saved := self._saved("locate", "track", "correct")):
            return self._named(saved)
        if choice.task == "track":
            return self._named(
                engine.track(self.clip, strokes=self.strokes(choice), **self._asked(choice, until))
            )
        if self.strokes(choice):
            return self.corrected(choice, until)
        return self._named(engine.locate(self.clip, **self._asked(choice, until)))

    def corrected(self, choice: Choice, until: float = 1.0, **options: Any) -> Location:
        start = None if choice.method or choice.assignments else self._saved("locate")
        asked = self._asked(choice, until) | options
        return self._named(engine.correct(self.clip, self.strokes(choice), start=start, **asked))

    def offset(self, choice: Choice, until: float = 1.0) -> Offset:
        if not choice.made and (saved := self._saved("sync")):
            return saved
        return engine.measure_offset(self.clip, strokes=self.strokes(choice), **self._asked(choice, until))

    def strokes(self, choice: Choice) -> tuple[Stroke, ...]:
        """The saved strokes, then those of `--strokes` that are new."""
        saved = self.work.strokes if self.work else ()
        return (*saved, *(stroke for stroke in choice.strokes if stroke not in saved))

    def progress_from(self, share: float) -> Progress:
        return between(self.progress, share, 1.0)

    def write_preview(self, location: Location, view: View) -> None:
        from engine.export.preview import write_preview
        from engine.render.overlay import OverlayStyle

        target = self.folder.target("preview.mp4")
        write_preview(self.clip, target, location, OverlayStyle(view), progress=self.progress_from(0.5))

    def _saved(self, *tasks: str) -> Any:
        analysis = self.work and self.work.latest(*tasks)
        return analysis.result if analysis else None

    def _named(self, location: Location) -> Location:
        return self.work.named(location) if self.work else location

    def _asked(self, choice: Choice, until: float) -> dict[str, Any]:
        return {"method": choice.name, "progress": between(self.progress, 0.0, until), **choice.settings}


@contextmanager
def opened(path: Path, span: Span, wanted: Path, progress: Progress) -> Iterator[Item]:
    with (
        _read(path, span) as (clip, work, came_inside),
        video_folder(wanted, path, clip.fingerprint, [clip.path]) as folder,
    ):
        yield Item(path, clip, folder, progress, work, came_inside)


@contextmanager
def _read(path: Path, span: Span) -> Iterator[tuple[Clip, Work | None, bool]]:
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        raise InputError(f"{path} holds no video.")
    if path.suffix.lower() != SAVED_WORK_SUFFIX:
        yield engine.open_clip(path, **span.keywords), None, False
        return
    from engine.storage.saved import open_work, unpack_video

    if span.chosen:
        raise InputError(f"{path.name} has its own range and sound track: leave those options out.")
    work = open_work(path)
    name = safe_name(work.clip.name)
    with scratch_folder() as unpacked:
        inside = unpack_video(path, unpacked / name)
        places = [unpacked / name, path.with_name(name), Path(name)]
        video = next((place for place in places if place.exists()), None)
        if video is None:
            raise InputError(f"{path.name} was saved without its clip: put {name} beside it.")
        yield work.open_clip(video), work, inside
