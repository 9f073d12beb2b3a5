"""Which files a folder, or a list of files, stands for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from engine.errors import InputError
from engine.files import cause_of

VIDEO_SUFFIXES = frozenset(
    {".3g2", ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".m2t", ".m2ts", ".m4v", ".mkv", ".mod", ".mov"}
    | {".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt", ".ts", ".vob", ".webm", ".wmv"}
)


def find_videos(inputs: Iterable[Path], skip: Path | None = None) -> list[Path]:
    """Each file once, where a folder gives its videos at any depth, but no hidden ones and none in `skip`.

    A folder without videos stays in the list, so that it is reported like any input that is no video.
    """
    videos: dict[str, Path] = {}
    for path in inputs:
        for video in list(_videos_under(path, skip)) or [path]:
            videos.setdefault(absolute(video), video)
    return list(videos.values())


def expand_lists(inputs: Iterable[Path]) -> Iterator[Path]:
    """The inputs, with each .txt file replaced by the paths on its lines."""
    for path in inputs:
        yield from _listed_in(path) if path.suffix.lower() == ".txt" else [path]


def absolute(video: Path) -> str:
    """The same for every way to spell a path. A link to a file keeps its own name."""
    return str(Path(os.path.realpath(video.parent), video.name))


def _videos_under(folder: Path, skip: Path | None) -> Iterator[Path]:
    skipped = skip and absolute(skip)
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if n[0] != "." and absolute(Path(parent, n)) != skipped)
        for name in sorted(names):
            if name[0] != "." and Path(name).suffix.lower() in VIDEO_SUFFIXES:
                yield Path(parent, name)


def _listed_in(listing: Path) -> Iterator[Path]:
    """A relative path starts from the list's folder or, if the file is not there, from the current one."""
    try:
        text = listing.read_text("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise InputError(f"{listing.name} cannot be read: {cause_of(error)}.") from None
    if "\0" in text:
        raise InputError(f"{listing.name} is not UTF-8 text: save it as UTF-8.")
    if not text.strip():
        raise InputError(f"{listing.name} lists no file.")
    for line in text.split("\n"):
        if name := line.strip().strip('"'):
            yield listing.parent / name if os.path.lexists(listing.parent / name) else Path(name)
