"""One tab's hold on one clip: its `Work`, the undo history, and the jobs that answer its requests."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from engine.calls.request import run_request
from engine.export.preview import write_playable
from engine.media import Clip, open_clip
from engine.results import Location
from engine.server.jobs import Jobs, digest
from engine.server.layers import content_key, upload_key, write_layer
from engine.server.project import Project
from engine.server.refinement import Refinement
from engine.server.version_1 import adopt_notes
from engine.storage.folder import WorkFolder, without_results
from engine.storage.history import History
from engine.storage.request import Request
from engine.storage.work import ClipRecord, Work, part_of
from engine.workers import Job

OPENING_S = 15.0
"""A long clip's start gets a preview of its own, which plays while the rest is prepared."""
_PREVIEWS_KEPT = 3
_LAYERS_KEPT = 12


class ClipSession:
    """Every change is on disk at once, so a reload loses nothing and other tabs see it.

    `whole` is the file, and `clip` the chosen range and audio track, both with their own sound.
    """

    def __init__(self, project: Project, whole: Clip, jobs: Jobs) -> None:
        self.project, self.whole, self.clip, self.jobs = project, whole, whole, jobs
        self.history = History()
        self.refinements: dict[str, Refinement] = {}
        self._folder = WorkFolder(project.folder)
        self._shown: Request | None = None
        # The fingerprint takes reading the whole file, so it waits until the work is saved or shared.
        self.work = Work(ClipRecord.of(whole, fingerprint=""))
        adopt_notes(project, self.work)
        self.refresh()

    def refresh(self) -> None:
        self.work = self._folder.read() or self.work

    def change(self, **fields: Any) -> None:
        """Set fields of the work."""
        self._update(lambda work: work.changed(**fields))

    def edit(self, **fields: Any) -> None:
        """As `change`, but it can be undone. The source ids that it uses are those of the result on show."""

        def edited(work: Work) -> Work:
            self.history.record(work, fields)
            shown = self._shown and work.result(self._shown)
            work = work.with_sources_pinned(shown) if isinstance(shown, Location) else work
            return work.changed(**fields)

        self._update(edited)

    def undo(self, *names: str) -> None:
        """Take back this tab's last edit of these fields that shows in the range."""
        self._update(lambda work: self.history.undo(work, names))

    def redo(self, *names: str) -> None:
        self._update(lambda work: self.history.redo(work, names))

    def select(self, **changes: Any) -> None:
        """Change the range, the audio track or the test shift."""
        self._update(lambda work: work.changed(clip=replace(work.clip, **changes)))

    def forget(self, slot: str) -> None:
        """Drop the results of a slot's method, so that they are made anew."""

        def without(work: Work) -> Work:
            kept = (each for each in work.analyses if each.request.choice != work.method(slot))
            return replace(work.pinned(), analyses=tuple(kept), nudge_ms=0.0)

        self._update(without)

    def open_range(self) -> Job:
        """The job that makes `clip` the part that the work names."""
        start_s, end_s, sound_track = part = part_of(self.work.clip)
        clip = next((each for each in (self.whole, self.clip) if part_of(each) == part), None)
        if clip is None:
            options: dict[str, Any] = {"start_s": start_s, "end_s": end_s, "sound_track": sound_track}
            call = partial(
                open_clip,
                self.whole.path,
                limits=self.whole.limits,
                needs_sound=self.whole.has_own_sound,
                **options,
            )
            job = self.jobs.ask("range", digest(self.project.id, part), call)
            if not job.wait(0.25) or job.state != "done":
                return job
            clip = job.result()
            self.select(start_s=clip.start_s, end_s=clip.end_s)  # the start has moved to a frame
        self.clip = replace(clip, spare_tracks=()) if self.work.track_chosen else clip
        return self.jobs.done(clip)

    @property
    def shifted_clip(self) -> Clip:
        """The clip as Sync hears it."""
        return replace(self.clip, sound_delay_s=self.work.clip.sound_delay_s)

    @property
    def revision(self) -> str:
        """Changes with anything that the visitor chooses or makes."""
        work = self.work
        return digest(without_results(work), upload_key(work.reference), upload_key(work.prediction))

    def key(self, *parts: object) -> str:
        """Names something that is made from this range of this clip."""
        return digest(self.project.id, part_of(self.clip), *parts)

    def ask(self, request: Request, slot: str) -> Job:
        """The job that answers. Its result is stored in the work, which answers from then on."""
        start = None
        if request.task != "correct":
            self._shown = request
        elif self.work.result(request) is None:
            if (job := self.ask(request.uncorrected, "locate")).state != "done":
                return job
            start = job.result()
        else:
            self._shown = request.uncorrected
        if self.work.result(request) is None:
            key = self.key(request, start and content_key(start))
            job = self.jobs.ask(slot, key, partial(run_request, request, self.clip, start))
            if job.state != "done":
                return job
            part, result = part_of(self.clip), job.result()
            self._update(
                lambda work: work.with_result(request, result) if part_of(work.clip) == part else work
            )
            if part_of(self.work.clip) != part:  # the analysis chose another track, or a tab a range
                return job
        self.jobs.drop(slot)
        return self.jobs.done(self.work.result(request))

    def previews(self, clip: Clip) -> list[tuple[Clip, Job]]:
        """The jobs that make a clip playable, best first, each with the part of the clip that it covers."""
        parts = {"preview": clip}
        if clip.duration_s > 4 * OPENING_S:
            parts = {"opening": clip.between(clip.start_s, clip.start_s + OPENING_S)} | parts
        return [(part, self._preview(slot, part)) for slot, part in parts.items()][::-1]

    def layer(self, location: Location) -> str:
        """Write a result for the player, and return its name."""
        name = self.key(content_key(location))
        write_layer(location, self.project.outputs, name)
        self._keep_newest("*.maps", _LAYERS_KEPT)
        return name

    def _update(self, change: Callable[[Work], Work]) -> None:
        _ = self.project.video  # raises if another tab has deleted the clip
        self.work = self._folder.update(change, self.work)

    def _preview(self, slot: str, part: Clip) -> Job:
        recording = [part.recording.file.path] if part.recording else []
        path = self.project.outputs / f"{digest(part_of(part), part.sound_delay_s, *recording)}.mp4"
        if path.exists():
            self.jobs.drop(slot)
            return self.jobs.done(path)
        self._keep_newest("*.mp4", _PREVIEWS_KEPT)
        return self.jobs.ask(slot, self.key(path.name), partial(write_playable, part, path))

    def _keep_newest(self, pattern: str, count: int) -> None:
        """Each stroke makes a layer and each range a preview, which would otherwise fill the disk."""
        for old in sorted(self.project.outputs.glob(pattern), key=os.path.getmtime)[:-count]:
            for file in (old, old.with_suffix(".json")):
                file.unlink(missing_ok=True)
