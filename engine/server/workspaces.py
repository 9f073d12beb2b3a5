"""Each visitor's own folder, which only their token opens."""

from __future__ import annotations

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from engine.errors import InputError, LimitError
from engine.files import whole_or_nothing, write_json
from engine.server.disk import delete, folder_name, sizes_in, sweep
from engine.server.project import Project, link_or_copy
from engine.server.settings import HostSettings
from engine.storage.saved import open_work, unpack_video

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

    @property
    def expires_at(self) -> datetime:
        """When its files are deleted unless it is used again."""
        used_s = self.folder.stat().st_mtime if self.folder.exists() else time.time()
        return datetime.fromtimestamp(used_s, UTC) + timedelta(hours=self.settings.keep_hours)

    def touch(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(self.folder)

    def read_state(self) -> dict[str, Any]:
        """What `write_state` last kept: the little that a reloaded tab needs."""
        with suppress(FileNotFoundError):
            return json.loads((self.folder / "state.json").read_bytes())
        return {}

    def write_state(self, state: dict[str, Any]) -> None:
        write_json(self.folder / "state.json", state)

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
            raise LimitError(
                f"The server's {settings.disk_mb:,g} MB for uploads are in use: try again later."
            )

    def add_video(self, name: str, upload: Path) -> Project:
        """Move an uploaded file into a new project. It is not read: open it in a job."""
        with self._new_project() as (draft, project):
            shutil.move(upload, draft.place_for_video(name))
        return project

    def add_copy(self, original: Project) -> Project:
        """The visitor's own copy of a gallery's or a share's project."""
        with self._new_project() as (draft, project):
            original.copy_to(draft.folder)
        return project

    def add_saved(self, name: str, upload: Path, current: Project | None = None) -> Project:
        """Turn uploaded saved work into a new project, and delete the upload. Run it as a job.

        Work that was saved without its clip takes the video of `current`.
        """
        try:
            work = open_work(upload, name=name, largest_mb=self.settings.job_memory_mb / 3)
            with self._new_project() as (draft, project):
                if not unpack_video(upload, draft.place_for_video(work.clip.name), name=name):
                    if current is None:
                        raise InputError(f"{name} was saved without its clip: upload {work.clip.name} first.")
                    link_or_copy(current.video, draft.place_for_video(current.name))
                work.open_clip(draft.video, self.settings.limits)
                draft.save(work)
            return project
        finally:
            upload.unlink(missing_ok=True)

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

    @contextmanager
    def _new_project(self) -> Iterator[tuple[Project, Project]]:
        """A draft to fill, and the project that it becomes."""
        self.touch()
        project = Project(self.folder / "projects" / secrets.token_hex(8))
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
        if workspace.expires_at <= datetime.now(UTC):
            delete(workspace.folder)
        workspace.touch()
        return workspace
