"""Output folders that know what soundsight wrote in them, so that nothing else is ever replaced."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from engine.errors import InputError, OutputError
from engine.files import cause_of, check_writable, to_json, write_json
from engine.screening.inputs import absolute

RECORD = ".soundsight.json"
EARLIER = "earlier"


class OutputFolder:
    """Where a command writes about one `subject`, such as a video's fingerprint.

    A file is replaced only if soundsight wrote it about the same subject and nobody has changed it since.
    Any other is first moved into `earlier/`, and `notes` says so. `inputs` are neither replaced nor moved.
    """

    def __init__(self, path: Path, subject: str, inputs: Sequence[Path] = ()) -> None:
        self.path = path
        self.notes: list[str] = []
        self._subject = subject
        self._inputs = inputs
        self._targets: dict[str, list[Any] | None] = {}  # each one's stamp when it was last looked at

    def target(self, name: str) -> Path:
        """The path to write the file or folder `name` at."""
        if self.is_input(name):
            raise InputError(f"{self.path / name} is an input and is never overwritten: give another --out.")
        self._record()  # so that a kill leaves at most one file unrecorded
        if self.is_foreign(name):
            self.set_aside(name)
        self._targets.setdefault(name, self._stamp(name))
        return self.path / name

    def is_input(self, name: str) -> bool:
        path = self.path / name
        return path.exists() and any(each.resolve().is_relative_to(path.resolve()) for each in self._inputs)

    def is_foreign(self, name: str) -> bool:
        """Whether something has that name which is not an untouched output about this subject."""
        return self._stamp(name) not in (None, read_record(self.path)["files"].get(name))

    def set_aside(self, name: str) -> None:
        place = next(path for path in numbered(self.path / EARLIER) if not (path / name).exists())
        try:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).rename(place / name)
        except OSError as error:
            raise OutputError(f"{self.path / name} cannot be moved aside: {cause_of(error)}.") from error
        self.notes.append(f"The {name} that was there is now in {place}.")

    def __enter__(self) -> OutputFolder:
        check_writable(self.path)
        return self

    def __exit__(self, *_: object) -> None:
        self._record()

    def _record(self) -> None:
        stamps = {name: self._stamp(name) for name in self._targets}
        if written := {name: stamp for name, stamp in stamps.items() if stamp != self._targets[name]}:
            record = read_record(self.path)
            write_json(self.path / RECORD, record | {"files": record["files"] | written})
            self._targets = stamps

    def _stamp(self, name: str) -> list[Any] | None:
        with suppress(OSError):
            status = (self.path / name).lstat()
            return [self._subject, status.st_size, status.st_mtime_ns]
        return None


@contextmanager
def video_folder(
    wanted: Path, given: Path, fingerprint: str, inputs: Sequence[Path] = ()
) -> Iterator[OutputFolder]:
    """The folder `wanted`, or the first with the stem of `given` that no other video has.

    A folder stays with a video that is moved. It also stays with a path whose video is replaced, as by a new
    render, so that a script finds the new results where it looks; the old ones are set aside.
    """
    owner = {"video": absolute(given), "fingerprint": fingerprint}
    path = next(
        each for each in chain([wanted], numbered(wanted.with_name(_stem(given)))) if _claim(each, owner)
    )
    try:
        with OutputFolder(path, fingerprint, [given, *inputs]) as folder:
            record = read_record(path)
            if record.get("fingerprint") != fingerprint:
                outdated = [
                    n for n, stamp in record["files"].items() if stamp[0] == record.get("fingerprint")
                ]
                for name in outdated:
                    if (path / name).exists() and not folder.is_input(name):
                        folder.set_aside(name)
                write_json(path / RECORD, record | owner)
            yield folder
    finally:
        with suppress(OSError):
            if [each.name for each in path.iterdir()] == [RECORD]:
                (path / RECORD).unlink()
                path.rmdir()


def folders_for(videos: Sequence[Path], out: Path) -> dict[Path, Path]:
    """The folder that each video wants: `out/<stem>`, with -2, -3, … where a stem is taken."""

    def key(path: Path) -> str:  # as file systems that ignore case and accents' spelling compare names
        return unicodedata.normalize("NFC", path.name).casefold()

    folders = {video: out / _stem(video) for video in videos}
    reserved, given = set(map(key, folders.values())), set()
    for video, folder in folders.items():
        if key(folder) in given:
            folder = folders[video] = next(free for free in numbered(folder) if key(free) not in reserved)
        given.add(key(folder))
        reserved.add(key(folder))
    return folders


def numbered(path: Path) -> Iterator[Path]:
    """`path`, then the same with -2, -3, …"""
    return chain([path], (path.with_name(f"{path.name}-{number}") for number in count(2)))


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's `video` and its `fingerprint`, if it has one, and the stamps of the `files` in it."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        record = json.loads((folder / RECORD).read_bytes())
        return record | {"files": dict(record["files"])}
    return {"files": {}}


def _claim(folder: Path, owner: dict[str, str]) -> bool:
    if folder.exists() and not folder.is_dir():
        return False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / RECORD).open("x", encoding="utf-8") as file:  # of two runs at once, only one can
            file.write(to_json(owner | {"files": {}}))
    except FileExistsError:
        record = read_record(folder)
        if record["files"] and "video" not in record:  # only commands on many videos have written here
            return True
        return any(record.get(key) == value for key, value in owner.items())
    except OSError as error:
        raise OutputError(f"Nothing can be written in {folder}: {cause_of(error)}.") from error
    return True


def _stem(video: Path) -> str:
    return video.stem if video.stem.strip(".") else "video"
