"""A folder with one video and what was made of it. Workspaces, shares and the gallery all hold these."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.files import UNFINISHED, safe_name, whole_or_nothing
from engine.media import Clip
from engine.media.opening import with_audio
from engine.storage.folder import WorkFolder
from engine.storage.work import Work

_GALLERY_COPY = "gallery-"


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
    def recording(self) -> Path | None:
        """A separate recorder's file. Each upload has a folder of its own, so its path names its content."""
        return next(self.folder.glob("recording/*/*"), None)

    def add_recording(self, name: str, upload: Path, clip: Clip) -> str:
        """Take an upload in place of any earlier one, and give its name. Run it as a job."""
        try:
            with whole_or_nothing(self.folder / "recording") as draft:
                (draft / upload.name).mkdir(parents=True)
                with_audio(clip, upload.rename(draft / upload.name / safe_name(name)))  # or it is refused
        finally:
            upload.unlink(missing_ok=True)
        return safe_name(name)

    def remove_recording(self) -> None:
        shutil.rmtree(self.folder / "recording", ignore_errors=True)

    @property
    def is_spare_copy(self) -> bool:
        """A copy of a gallery's clip to which its visitor has added nothing."""
        added = WorkFolder(self.folder).edited or (self.folder / "notes.json").exists()
        return self.id.startswith(_GALLERY_COPY) and not added

    def work(self) -> Work | None:
        return WorkFolder(self.folder).read()

    def save(self, work: Work) -> None:
        WorkFolder(self.folder).write(work)

    def place_for_video(self, name: str) -> Path:
        """Where a new project's video goes. It keeps its name, so that messages and downloads have it."""
        (self.folder / "video").mkdir(parents=True, exist_ok=True)
        return self.folder / "video" / safe_name(name)

    def copy_to(self, folder: Path) -> None:
        _ = self.video  # raises if there is nothing left to copy
        shutil.copytree(
            self.folder, folder, copy_function=link_or_copy, ignore=shutil.ignore_patterns(f"{UNFINISHED}*")
        )


def gallery_copy_id(entry_id: str, fingerprint: str) -> str:
    """It changes when the host replaces the entry's clip."""
    return f"{_GALLERY_COPY}{entry_id}.{fingerprint[:12]}"


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
