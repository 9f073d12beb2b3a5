"""Each visitor's own folder, which only their token opens."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from engine.errors import InputError, LimitError
from engine.files import whole_or_nothing, write_json
from engine.media import Clip, open_clip
from engine.server.disk import KEEP_MARK, delete, folder_name, sizes_in, sweep, visitor_expiry_s
from engine.server.project import Project, link_or_copy
from engine.server.settings import HostSettings
from engine.server.version_1 import adopt_copies
from engine.storage.saved import SUFFIX, open_work, unpack_video

_SHORTEST_TOKEN = 20  # 120 bits of URL-safe base64


@dataclass(frozen=True)
class Workspace:
    """It can be handed to a job."""

    token: str = field(repr=False)
    settings: HostSettings = field(repr=False)

    @property
    def id(self) -> str:
        """Names the visitor without giving their token away."""
        return folder_name(self.token)

    @property
    def folder(self) -> Path:
        return self.settings.visitors_dir / self.id

    def touch(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(self.folder)
        if self.settings.keep_hours is None:
            (self.folder / KEEP_MARK).touch()

    @property
    def last_chosen(self) -> str | None:
        """The id of the project or gallery entry that a new tab starts on."""
        try:
            state = json.loads((self.folder / "state.json").read_bytes())
        except FileNotFoundError:
            return None
        if "copies" in state:
            adopt_copies(self.projects(), state["copies"])
            self.choose(state.get("chosen"))
        return state.get("chosen")

    def choose(self, clip_id: str | None) -> None:
        write_json(self.folder / "state.json", {"chosen": clip_id})

    def projects(self) -> list[Project]:
        """Oldest first."""
        videos = sorted(self.folder.glob("projects/[!.]*/video"), key=lambda video: video.stat().st_mtime_ns)
        return [Project(video.parent) for video in videos]

    def project(self, id: str) -> Project | None:
        return next((project for project in self.projects() if project.id == id), None)

    def make_room(self, size_bytes: int) -> None:
        """Call before taking in a file. Raises `LimitError`, naming the limit, if it cannot be taken."""
        settings, size_mb = self.settings, size_bytes / 1e6
        if size_mb > settings.upload_mb:
            raise LimitError(f"The file is over the upload limit of {settings.upload_mb:,g} MB.")
        if size_mb + sum(sizes_in(self.folder).values()) / 1e6 > settings.visitor_disk_mb:
            raise LimitError(
                f"Your files would pass the {settings.visitor_disk_mb:,g} MB that each visitor may keep: "
                "delete a clip first."
            )
        self.touch()
        if not sweep(settings, size_bytes):
            remedy = "delete a clip first" if settings.local else "try again later"
            raise LimitError(f"The server's {settings.disk_mb:,g} MB for uploads are in use: {remedy}.")

    def add_upload(self, name: str, upload: Path, current: Project | None = None) -> tuple[Project, Clip]:
        """Turn a video or saved work into a project, and open its whole clip. Run it as a job.

        A file that is refused leaves nothing behind.
        """
        opened = partial(open_clip, limits=self.settings.limits, needs_sound=False)  # a recorder may have it
        try:
            if name.lower().endswith(SUFFIX):
                project = self._add_saved(name, upload, current)
                return project, opened(project.video)
            with self._new_project() as (draft, project):
                clip = opened(shutil.move(upload, draft.place_for_video(name)))
            return project, replace(clip, path=project.video)
        finally:
            upload.unlink(missing_ok=True)

    def add_copy(self, original: Project, id: str | None = None) -> Project:
        """The visitor's own copy of a gallery's or a share's project."""
        with self._new_project(id) as (draft, project):
            original.copy_to(draft.folder)
        return project

    def remove(self, project: Project) -> None:
        if project in self.projects():
            delete(project.folder)
            delete(self.cache_folder)  # it may hold the clip's results

    def clear(self) -> None:
        """Delete all of the visitor's files now."""
        delete(self.folder)
        self.touch()

    @property
    def cache_folder(self) -> Path:
        return self.folder / "results"

    def _add_saved(self, name: str, upload: Path, current: Project | None) -> Project:
        """Work that was saved without its clip takes the video of `current`."""
        work = open_work(upload, name=name, largest_mb=self.settings.job_memory_mb / 3)
        with self._new_project() as (draft, project):
            if not unpack_video(upload, draft.place_for_video(work.clip.name), name=name):
                if current is None:
                    raise InputError(f"{name} was saved without its clip: upload {work.clip.name} first.")
                link_or_copy(current.video, draft.place_for_video(current.name))
            work.open_clip(draft.video, self.settings.limits, needs_sound=False)
            draft.save(work)
        return project

    @contextmanager
    def _new_project(self, id: str | None = None) -> Iterator[tuple[Project, Project]]:
        """A draft to fill, and the project that it becomes."""
        self.touch()
        project = Project(self.folder / "projects" / (id or secrets.token_hex(8)))
        with whole_or_nothing(project.folder) as draft:
            yield Project(draft), project


@dataclass(frozen=True)
class Workspaces:
    settings: HostSettings

    def open(self, token: str | None = None) -> Workspace:
        """The token's workspace, made if need be. A token short enough to guess is replaced by a new one."""
        if token is None or len(token) < _SHORTEST_TOKEN:
            token = secrets.token_urlsafe(32)
        workspace = Workspace(token, self.settings)
        if workspace.folder.exists() and visitor_expiry_s(workspace.folder, self.settings) <= time.time():
            delete(workspace.folder)
        workspace.touch()
        return workspace
