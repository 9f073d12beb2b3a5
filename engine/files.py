"""Outputs appear whole or not at all."""

from __future__ import annotations

import json
import math
import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import OutputError

UNFINISHED = ".unfinished-"
SAVED_WORK_SUFFIX = ".soundsight"

_SCRATCH = "soundsight-unfinished-"
_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_ABANDONED_AFTER_S = 7 * 86400  # whether a process on another machine still runs cannot be asked


@contextmanager
def whole_or_nothing(target: Path) -> Iterator[Path]:
    """A path to write a file or folder at; it becomes `target` only if the block succeeds.

    An earlier `target` is replaced. Raises `OutputError` if the system refuses, as on a full disk.
    """
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _temporary_folder(target.parent, UNFINISHED) as folder:
            draft = folder / target.name
            yield draft
            if draft.is_dir() and target.is_dir():  # a rename cannot replace a folder that has files
                target.rename(Path(tempfile.mkdtemp(dir=folder)) / target.name)
            draft.replace(target)
    except OSError as error:
        raise OutputError(f"{target.name} cannot be written: {cause_of(error)}.") from error


def check_writable(folder: Path) -> None:
    """Make `folder` if need be. Raises `OutputError` if no file can be made in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _temporary_folder(folder, UNFINISHED):
            pass
    except OSError as error:
        raise OutputError(f"Nothing can be written in {folder}: {cause_of(error)}.") from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder among the system's temporary files. If the process is killed, a later one removes it."""
    with _temporary_folder(Path(tempfile.gettempdir()), _SCRATCH) as folder:
        yield folder


def clear_scratch() -> None:
    """Remove the scratch folders that killed processes left."""
    _clear_abandoned(Path(tempfile.gettempdir()), _SCRATCH)


@contextmanager
def _temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    _clear_abandoned(parent, prefix)
    with tempfile.TemporaryDirectory(prefix=f"{prefix}{_HOST}-{os.getpid()}-", dir=parent) as folder:
        yield Path(folder)


def _clear_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # it is another user's, or has just been finished
            owner = re.match(rf"{_HOST}-(\d{{1,9}})-", folder.name.removeprefix(prefix))
            age_s = time.time() - folder.lstat().st_mtime
            if age_s > _ABANDONED_AFTER_S or (owner and not _is_running(int(owner[1]))):
                shutil.rmtree(folder)


def _is_running(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)


def cause_of(error: OSError) -> str:
    """The system's reason, to end a sentence with. It names no path."""
    return (error.strerror or "the system refused").lower()


def safe_name(name: str) -> str:
    """Someone else's file name, changed only as far as it takes to be one plain file's name on any system."""
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff/\\]", "_", name)
    if os.name == "nt":
        name = re.sub(r'[<>:"|?*]', "_", name)
    path = Path(name.strip().lstrip(".") or "video")
    return path.stem.encode()[:180].decode(errors="ignore") + path.suffix[:12]


def spreadsheet_safe(text: str) -> str:
    """Text for a CSV cell: what a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text


def to_json(value: object) -> str:
    """Strict JSON on one line. Arrays become lists, and NaN becomes null."""
    return json.dumps(_plain(value), allow_nan=False)


def write_json(target: Path, value: object) -> None:
    with whole_or_nothing(target) as draft:
        draft.write_text(to_json(value) + "\n", "utf-8")


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case float():
            return value if math.isfinite(value) else None
        case os.PathLike():
            return os.fspath(value)
    return value
