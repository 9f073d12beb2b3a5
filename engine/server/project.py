"""A folder with one video and what was made of it. Workspaces, shares and the gallery all hold these."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.files import UNFINISHED, safe_name
from engine.storage.saved import SUFFIX, read_own_work, write_own_work
from engine.storage.work import Work


@dataclass(frozen=True)
class Project:
    """Its files are replaced whole and never changed in place, so copies can share them on disk."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def video(self) -> Path:
        video = next((self.folder / "video").glob("[!.]*"), None)
        if video is None:
            raise InputError("This clip has been deleted from the server: choose it again.")
        return video

    @property
    def name(self) -> str:
        return self.video.name

    @property
    def outputs(self) -> Path:
        """The folder for previews and exports."""
        return self.folder / "outputs"

    @property
    def _work_file(self) -> Path:
        return self.folder / f"work{SUFFIX}"

    def work(self) -> Work | None:
        return read_own_work(self._work_file) if self._work_file.exists() else None

    def save(self, work: Work) -> None:
        write_own_work(work, self._work_file)

    def place_for_video(self, name: str) -> Path:
        """Where a new project's video goes. It keeps its name, so that messages and downloads have it."""
        (self.folder / "video").mkdir(parents=True, exist_ok=True)
        return self.folder / "video" / safe_name(name)

    def copy_to(self, folder: Path) -> None:
        _ = self.video  # raises if there is nothing left to copy
        shutil.copytree(
            self.folder, folder, copy_function=link_or_copy, ignore=shutil.ignore_patterns(f"{UNFINISHED}*")
        )


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
