"""Saved work: one versioned zip file of JSON and arrays, with the clip inside or without."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from engine.errors import InputError, LimitError
from engine.files import SAVED_WORK_SUFFIX, cause_of, whole_or_nothing
from engine.results import Location
from engine.segment.binding import made
from engine.storage.checks import check_work
from engine.storage.codec import DAMAGE, DOCUMENT, read_value, write_value
from engine.storage.version_1 import upgrade_work
from engine.storage.work import Work

SUFFIX = SAVED_WORK_SUFFIX
VERSION = 2
LARGEST_MB = 4000
"""What the results in a file may unpack to: they are held in memory. An hour's locate takes far less."""

_MARK = "format.json"
_VIDEO = "video"
_FORMAT = "soundsight saved work"
_LARGEST_DOCUMENT_MB = 16  # JSON takes some twenty times its size once it is parsed
_MOST_MEMBERS = 10_000

FilePath = str | os.PathLike[str]


def save_work(work: Work, target: FilePath, *, video: FilePath | None = None) -> Path:
    """Write `work` to one file: with the clip's own file if `video` is given, else with no picture of it."""
    # The file must show its masks without the clip, or the models.
    analyses = (
        replace(each, result=made(each.result)) if isinstance(each.result, Location) else each
        for each in work.analyses
    )
    work = replace(work, analyses=tuple(analyses))
    _write(work.without_pictures() if video is None else work, Path(target), video)
    return Path(target)


def open_work(path: FilePath, *, name: str | None = None, largest_mb: float = LARGEST_MB) -> Work:
    """Read saved work. `name` is what messages call the file.

    Raises `InputError` if the file is damaged, of another kind or from a newer soundsight,
    and `LimitError` if it would unpack to more than `largest_mb`.
    """
    with _opened(Path(path), name, largest_mb) as archive:
        work = _read(archive)
        check_work(work)
        return work


def write_own_work(work: Work, target: Path) -> None:
    """As `save_work`, for a file that stays beside its clip, and so keeps its pictures of it."""
    _write(work, target, None)


def _write(work: Work, target: Path, video: FilePath | None) -> None:
    with whole_or_nothing(target) as draft, ZipFile(draft, "w", strict_timestamps=False) as archive:
        archive.writestr(_MARK, json.dumps({"format": _FORMAT, "version": VERSION}))
        write_value(archive, work)
        if video is not None:
            archive.write(video, _VIDEO)


def read_own_work(path: Path) -> Work:
    """As `open_work`, for a file that this program wrote: its maps are not unpacked to be checked."""
    with _opened(path, None, LARGEST_MB) as archive:
        return _read(archive)


def unpack_video(path: FilePath, target: Path, *, name: str | None = None) -> bool:
    """Copy the clip inside saved work to `target`. False if the file holds no clip."""
    with _opened(Path(path), name, LARGEST_MB) as archive:
        if _VIDEO not in archive.namelist():
            return False
        with archive.open(_VIDEO) as member, whole_or_nothing(target) as draft, draft.open("wb") as copy:
            shutil.copyfileobj(member, copy)
        return True


def _read(archive: ZipFile) -> Work:
    if _mark(archive)["version"] == 1:
        return read_value(archive, Work, upgrade_work).with_choices_inferred()
    return read_value(archive, Work)


def _mark(archive: ZipFile) -> dict[str, Any]:
    with archive.open(_MARK) as member:
        return json.loads(member.read(1000))


@contextmanager
def _opened(path: Path, name: str | None, largest_mb: float) -> Iterator[ZipFile]:
    name = name or path.name
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {cause_of(error)}.") from None
    with file:
        foreign = InputError(f"{name} is not soundsight's saved work.")
        if file.read(2) != b"PK":
            raise foreign
        try:
            with ZipFile(file) as archive:
                if _MARK not in archive.namelist():
                    raise foreign
                _check_version(archive, name)
                _check_sizes(archive, name, largest_mb, path.stat().st_size)
                yield archive
        except DAMAGE as error:
            raise InputError(f"{name} is damaged or cut short: save the work again.") from error


def _check_version(archive: ZipFile, name: str) -> None:
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise ValueError("zipfile unpacks other kinds of compression without a bound")
    mark = _mark(archive)
    if mark["format"] != _FORMAT or mark["version"] < 1:
        raise ValueError("no such format")
    if mark["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer soundsight (file version {mark['version']}; this one reads "
            f"{VERSION}): upgrade soundsight to open it."
        )


def _check_sizes(archive: ZipFile, name: str, largest_mb: float, file_bytes: int) -> None:
    members = archive.infolist()
    if len(members) > _MOST_MEMBERS:
        raise LimitError(f"{name} has {len(members):,} parts, and the limit is {_MOST_MEMBERS:,}.")
    video_bytes = sum(member.file_size for member in members if member.filename == _VIDEO)
    sizes_and_limits_mb = {
        "results": ((sum(member.file_size for member in members) - video_bytes) / 1e6, largest_mb),
        "strokes and settings": (archive.getinfo(DOCUMENT).file_size / 1e6, _LARGEST_DOCUMENT_MB),
        "video": (video_bytes / 1e6, file_bytes / 1e6),  # it is stored as it is
    }
    for part, (size_mb, limit_mb) in sizes_and_limits_mb.items():
        if size_mb > limit_mb:
            raise LimitError(
                f"{name} would unpack to {size_mb:,.0f} MB of {part}, and the limit is {limit_mb:,.0f} MB."
            )
