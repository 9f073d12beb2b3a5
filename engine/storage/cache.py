"""Results kept on disk by content and question, so that a second question about a clip is nearly free."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar
from zipfile import ZipFile
from zlib import crc32

import cv2
import numpy as np
from platformdirs import user_cache_path

from engine.errors import InputError, OutputError
from engine.files import to_json, whole_or_nothing
from engine.media import Clip
from engine.media.decode import DECODER_VERSION
from engine.results import Location, MapSequence, Offset
from engine.storage.codec import DAMAGE, read_value, write_value
from engine.version import source_digest

Result = TypeVar("Result", bound=Location | Offset | MapSequence)

DEFAULT_SIZE_MB = 2000
_SUFFIX = ".result"
_SLACK = 0.01  # of its size, by which a cache is overfull on average when it is trimmed


@dataclass(frozen=True)
class _Entry:
    clip_name: str
    result: Location | Offset | MapSequence


@dataclass(frozen=True)
class Cache:
    """A folder of results. The least recently used go when it passes `size_mb`; at 0 nothing is kept.

    `borrowed` are further folders to read results from, which are never written to.
    """

    folder: Path
    size_mb: float = DEFAULT_SIZE_MB
    borrowed: tuple[Path, ...] = ()

    @classmethod
    def of_user(cls) -> Cache:
        """The cache that SOUNDSIGHT_CACHE_DIR and SOUNDSIGHT_CACHE_MB describe."""
        folder = os.environ.get("SOUNDSIGHT_CACHE_DIR") or user_cache_path("soundsight") / "results"
        size_mb = os.environ.get("SOUNDSIGHT_CACHE_MB") or DEFAULT_SIZE_MB
        try:
            return cls(Path(folder), float(size_mb))
        except ValueError:
            raise InputError(f"SOUNDSIGHT_CACHE_MB must be a number, not {size_mb!r}.") from None

    def open(self, key: str) -> IO[bytes] | None:
        for folder in (self.folder, *self.borrowed):
            with suppress(OSError):
                file = (folder / (key + _SUFFIX)).open("rb")
                with suppress(OSError):
                    os.utime(self.folder / (key + _SUFFIX))
                return file
        return None

    def keep(self, key: str, write: Callable[[IO[bytes]], None]) -> None:
        # A read-only or full disk costs the next question its speed, but must not cost this one its answer.
        with suppress(OutputError, OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with whole_or_nothing(self.folder / (key + _SUFFIX)) as draft, draft.open("wb") as file:
                write(file)
                share = file.tell() / (_SLACK * self.size_mb * 1e6)
            # Trimming lists the whole folder, and a long clip's masks come in thousands of small files.
            # So each starts it with a chance that is in proportion to its size, drawn from its key.
            if crc32(key.encode()) < share * 2**32:
                self._trim()

    def _trim(self) -> None:
        files = {path: path.stat() for path in self.folder.glob("*" + _SUFFIX)}
        excess = sum(stat.st_size for stat in files.values()) - self.size_mb * 1e6
        for path in sorted(files, key=lambda path: files[path].st_mtime_ns):
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            excess -= files[path].st_size


NO_CACHE = Cache(Path(), size_mb=0)
_chosen: ContextVar[Cache | None] = ContextVar("cache", default=None)


@contextmanager
def use_cache(chosen: Cache) -> Iterator[None]:
    """Within the block, this thread's calls use `chosen` in place of the user's cache."""
    token = _chosen.set(chosen)
    try:
        yield
    finally:
        _chosen.reset(token)


def current_cache() -> Cache:
    return _chosen.get() or Cache.of_user()


def kept(clip: Clip, question: object) -> Any:
    """The answer to `question` (any JSON value) about this clip, or None if the cache has none."""
    store = current_cache()
    if store.size_mb > 0 and (file := store.open(_answer_key(clip, question))):
        with file, suppress(*DAMAGE), ZipFile(file) as archive:
            entry = read_value(archive, _Entry)
            # Notes may name the file.
            if entry.clip_name == clip.name or not getattr(entry.result, "notes", ()):
                return entry.result
    return None


def cached(clip: Clip, question: object, compute: Callable[[], Result]) -> Result:
    """The kept answer to `question`; else `compute()`, which is kept."""
    if (result := kept(clip, question)) is not None:
        return result
    result = compute()

    def write(file: IO[bytes]) -> None:
        with ZipFile(file, "w") as archive:
            write_value(archive, _Entry(clip.name, result))

    if (store := current_cache()).size_mb > 0:
        store.keep(_answer_key(clip, question), write)
    return result


def _answer_key(clip: Clip, question: object) -> str:
    return cache_key(clip, clip.sound_key, clip.spare_tracks, question)


def cache_key(clip: Clip, *inputs: object) -> str:
    """For something that is made from this range of the picture, and from `inputs` (any JSON values)."""
    about = [code_version(), clip.fingerprint, float(clip.start_s), float(clip.end_s), inputs]
    return hashlib.sha256(to_json(about).encode()).hexdigest()


@cache
def code_version() -> str:
    """Changes whenever the engine or the libraries that decode and compute do, so that no result is stale."""
    return " ".join([source_digest(), np.__version__, cv2.__version__, DECODER_VERSION])
