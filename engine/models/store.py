"""Finds a model: in the user's folder, then in the hub's cache, then on the hub."""

import hashlib
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from engine.models import hub
from engine.models.catalog import Model, ModelFile
from engine.progress import Progress, ignore

RETRY_AFTER_S = 24 * 3600


@dataclass(frozen=True)
class Lookup:
    """A model's `folder`, whose files have the pinned checksums; or None, and `problem` with its remedy."""

    model: Model
    folder: Path | None = None
    problem: str = ""
    by_hand: str = ""  # how to install it without the hub

    @property
    def path(self) -> Path | None:
        """The file of weights."""
        return self.folder / self.model.files[0].name if self.folder else None

    @property
    def checksum(self) -> str | None:
        """For a cache key, which must change when the model arrives."""
        return self.model.files[0].sha256 if self.folder else None

    @property
    def notes(self) -> tuple[str, ...]:
        """The line for a result that was made without the model."""
        return () if self.folder else (f"{self.model.fallback}, because {self.problem}.",)


def find(model: Model, progress: Progress = ignore, *, download: bool = True, retry: bool = False) -> Lookup:
    """Where the model is, downloading it if need be. A missing model is an answer, not an error.

    After a failed download the hub is left alone for a day, unless `retry` is set.
    """
    if model.needs_torch and not has_torch():
        return Lookup(model, problem='the extra "models" is not installed: run `pip install ".[models]"`')
    if folder := _on_disk(model):
        return Lookup(model, folder)
    if hub.is_offline():
        return _missing(model, "is not on disk and HF_HUB_OFFLINE is set")
    if not download:
        return _missing(model, "has not been downloaded")
    if retry or not _failed_lately(model):
        hub.download(model, progress)
        if folder := _on_disk(model):
            return Lookup(model, folder)
        with suppress(OSError):
            _failure_marker(model).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _failure_marker(model).touch()
    return _missing(model, "could not be downloaded")


def has_torch() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def _users_folder(model: Model) -> Path | None:
    named = os.environ.get("SOUNDSIGHT_MODELS_DIR")
    return Path(named, model.subfolder).expanduser() if named else None


def _on_disk(model: Model) -> Path | None:
    own = _users_folder(model)
    if own and _holds(own, model):
        return own
    return next((folder for folder in hub.cached_folders(model) if _holds(folder, model)), None)


def _holds(folder: Path, model: Model) -> bool:
    try:
        return all(_matches(folder / file.name, file) for file in model.files)
    except OSError:
        return False


def _matches(path: Path, file: ModelFile) -> bool:
    stat = path.stat()
    return stat.st_size == file.size_bytes and _sha256(path, stat.st_mtime_ns) == file.sha256


@cache
def _sha256(path: Path, modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _missing(model: Model, why: str) -> Lookup:
    own = _users_folder(model)
    if own and all(os.path.isfile(own / file.name) for file in model.files):  # noqa: PTH113 (never raises)
        why = "has the wrong checksum in SOUNDSIGHT_MODELS_DIR"
    place = "/".join(filter(None, ["SOUNDSIGHT_MODELS_DIR", model.subfolder]))
    names = " and ".join(file.name for file in model.files)
    return Lookup(
        model,
        problem=f"{model.name} {why}: run `soundsight models`",
        by_hand=f"Without a network, put {names} from {model.repository} in {place}.",
    )


def _failure_marker(model: Model) -> Path:
    folder = os.environ.get("SOUNDSIGHT_CACHE_DIR") or user_cache_path("soundsight")
    return Path(folder, model.repository.replace("/", "--") + ".unavailable")


def _failed_lately(model: Model) -> bool:
    try:
        return time.time() - _failure_marker(model).stat().st_mtime < RETRY_AFTER_S
    except OSError:
        return False
