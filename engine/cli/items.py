"""One input of a verb: a video, or saved work with the video that it belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import engine
from engine.cli.folders import OutputFolder, video_folder
from engine.cli.options import Choice, Selection
from engine.errors import InputError
from engine.files import SAVED_WORK_SUFFIX, safe_name, scratch_folder
from engine.progress import Progress, between

if TYPE_CHECKING:
    from engine.media import Clip
    from engine.render.overlay import View
    from engine.results import Location, Offset
    from engine.storage.request import MethodChoice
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

    @property
    def shifted_clip(self) -> Clip:
        """The clip as `sync` and `repair` hear it: saved work may hold a test shift."""
        return replace(self.clip, sound_delay_s=self.work.clip.sound_delay_s) if self.work else self.clip

    def location(self, choice: Choice, until: float = 1.0) -> Location:
        """The sources. The analysis takes the progress bar to the share `until`."""
        if self.work and not choice.made and (saved := self.work.location(choice.task)):
            return self.work.named(saved)
        strokes = self._applied_strokes(choice)
        if strokes and choice.task == "locate":
            return self.corrected(choice, until)
        call = partial(engine.track, strokes=strokes) if choice.task == "track" else engine.locate
        location = call(self.clip, **self._asked(choice, until))
        return self.work.named(self.work.identified(location)) if self.work else location

    def corrected(self, choice: Choice, until: float = 1.0, way: Any = None) -> Location:
        from engine.storage.request import Request

        work, strokes, asked = self.work, self.strokes(choice), self._asked(choice, until)
        if work is None:
            return engine.correct(self.clip, strokes, way=way or "seeds", **asked)
        method = self.method(choice)
        start: Any = work.result(Request("locate", method.name, method.settings))
        start = start or work.identified(engine.locate(self.clip, **asked))
        return work.named(engine.correct(self.clip, strokes, start=start, way=way or work.way, **asked))

    def offset(self, choice: Choice, until: float = 1.0) -> Offset:
        from engine.sync.plan import shift_notes

        if self.work and self.work.recording and not self.clip.recording:
            raise InputError(f"{self.path.name} lines up {self.work.recording}: give that file with --audio.")
        as_saved = not choice.made and not self.clip.recording
        offset: Any = self.work and as_saved and self.work.result(self.work.request("sync"))
        clip, strokes = self.shifted_clip, self._applied_strokes(choice)
        offset = offset or engine.measure_offset(clip, strokes=strokes, **self._asked(choice, until))
        return replace(offset, notes=(*shift_notes(clip.sound_delay_s), *offset.notes))

    def nudge_ms(self, choice: Choice) -> float:
        """The nudge that was saved with the measurement."""
        if not self.work or choice.made:
            return 0.0
        recording = self.clip.recording.file.name if self.clip.recording else ""
        return self.work.nudge_ms if recording == self.work.recording else 0.0

    def method(self, choice: Choice) -> MethodChoice:
        """The saved method and settings, under those that the user gave."""
        from engine.storage.request import MethodChoice

        saved = self.work.method(choice.task) if self.work else MethodChoice()
        if choice.name != saved.name and (choice.method or choice.assignments):
            return MethodChoice(choice.name, choice.settings)
        return MethodChoice(saved.name, saved.settings | choice.settings)

    def strokes(self, choice: Choice) -> tuple[Stroke, ...]:
        """The saved strokes, then those of `--strokes` that are new."""
        saved = self.work.strokes if self.work else ()
        return (*saved, *(stroke for stroke in choice.strokes if stroke not in saved))

    def with_masks(self, location: Location, choice: Choice) -> Location:
        """For a verb that will read the masks: the location's notes then say if they are rough."""
        return engine.with_masks(self.clip, location, choice.masks, progress=between(self.progress, 0.3, 0.3))

    def progress_from(self, share: float) -> Progress:
        return between(self.progress, share, 1.0)

    def write_preview(self, location: Location, view: View) -> None:
        from engine.export.preview import write_preview
        from engine.render.overlay import OverlayStyle

        target = self.folder.target("preview.mp4")
        write_preview(self.clip, target, location, OverlayStyle(view), progress=self.progress_from(0.5))

    def _applied_strokes(self, choice: Choice) -> tuple[Stroke, ...]:
        left_out = self.work and not choice.strokes and not self.work.request(choice.task).strokes
        return () if left_out else self.strokes(choice)

    def _asked(self, choice: Choice, until: float) -> dict[str, Any]:
        method = self.method(choice)
        masks = {"masks": choice.masks} if choice.masks else {}
        return masks | {
            "method": method.name,
            "progress": between(self.progress, 0.0, until),
            **method.settings,
        }


@contextmanager
def opened(
    path: Path,
    selection: Selection,
    wanted: Path,
    progress: Progress,
    audio: Path | None,
    option_files: Sequence[Path],
) -> Iterator[Item]:
    with (
        _read(path, selection, audio) as (clip, work, came_inside),
        video_folder(wanted, path, clip.fingerprint, [clip.path, *option_files]) as folder,
    ):
        yield Item(path, clip, folder, progress, work, came_inside)


@contextmanager
def _read(path: Path, selection: Selection, audio: Path | None) -> Iterator[tuple[Clip, Work | None, bool]]:
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        raise InputError(f"{path} holds no video.")
    if path.suffix.lower() != SAVED_WORK_SUFFIX:
        yield engine.open_clip(path, audio=audio, **selection.keywords), None, False
        return
    from engine.storage.saved import open_work, unpack_video

    if selection.chosen:
        raise InputError(f"{path.name} has its own range and audio track: leave those options out.")
    work = open_work(path)
    name = safe_name(work.clip.name)
    with scratch_folder() as unpacked:
        inside = unpack_video(path, unpacked / name)
        places = [unpacked / name, path.with_name(name), Path(name)]
        video = next((place for place in places if place.exists()), None)
        if video is None:
            raise InputError(f"{path.name} was saved without its clip: put {name} beside it.")
        yield replace(work.open_clip(video, audio=audio), sound_delay_s=0.0), work, inside
