"""Tables as a program or a spreadsheet saves them: their rows, and which rows are about which video."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeVar

from engine.errors import InputError, LimitError
from engine.text import read_text

Layout = TypeVar("Layout")

LARGEST_MB = 64
MOST_LINES = 1_000_000
VIDEO_HEADINGS = ("video", "videoid", "videoname", "videofile", "clip", "clipid", "clipname", "sequence")
FILE_HEADINGS = ("file", "filename", "path", "filepath", "videopath")
_HEADER_WITHIN_LINES = 1000


def table_rows(
    path: Path, name: str, find_layout: Callable[[list[str]], Layout | None], needs: str
) -> tuple[Layout, Iterator[tuple[int, list[str]]]]:
    """What `find_layout` makes of the first row that it takes for a header, and the rows below it by line.

    Empty rows, remarks and repeats of the header are left out. `needs` says what the header must name.
    """
    text = read_text(path, name=name, largest_mb=LARGEST_MB)
    if text.count("\n") > MOST_LINES:
        raise LimitError(f"{name} has more than the limit of {MOST_LINES:,} lines: split it by video.")
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    for delimiter in ",;\t| ":
        lines.seek(0)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in islice(reader, _HEADER_WITHIN_LINES):
                if layout := find_layout(row):
                    return layout, _below(row, reader, name)
        except csv.Error:
            continue
    raise InputError(f"{name} has no header that names {needs}: add one, and save the table as CSV.")


def column_named(header: Sequence[str], names: Sequence[str]) -> int:
    """The column of the first of `names` that is a heading, in letters and digits alone; -1 if none is."""
    headings = [re.sub(r"[^a-z0-9]|px\b", "", cell.lower()) for cell in header]
    return next((headings.index(name) for name in names if name in headings), -1)


def cell_at(row: Sequence[str], column: int) -> str:
    return row[column].strip() if 0 <= column < len(row) else ""


class VideoNames:
    """The ways in which a table names its videos: by path, by file name or by stem."""

    def __init__(self, written: Collection[str], table_name: str) -> None:
        self._table_name = table_name
        self._by_name: dict[str, list[str]] = {}
        for each in written:
            self._by_name.setdefault(_comparable(each).name, []).append(each)

    def find(self, file_name: str, folder: Path) -> str | None:
        """How the table writes that video. Raises `InputError` if it could be either of two."""
        own = _comparable(str(folder.absolute() / file_name))
        found = [*self._by_name.get(own.name, ()), *self._by_name.get(own.stem, ())]
        if len(set(found)) > 1:
            found = [each for each in found if _is_within(_comparable(each).parent, own.parent)] or found
        if len(set(found)) > 1:
            raise InputError(f"Both {found[0]} and {found[1]} in {self._table_name} could be {file_name}.")
        return found[0] if found else None


def _comparable(written: str) -> PurePosixPath:
    plain = unicodedata.normalize("NFKC", written).casefold().removeprefix("'").rstrip(". ")
    return PurePosixPath(plain.replace("\\", "/"))


def _is_within(tail: PurePosixPath, folder: PurePosixPath) -> bool:
    return folder.parts[len(folder.parts) - len(tail.parts) :] == tail.parts


def _below(header: list[str], reader: Iterator[list[str]], name: str) -> Iterator[tuple[int, list[str]]]:
    line = reader.line_num  # type: ignore[attr-defined]
    try:
        for row in reader:
            line = reader.line_num  # type: ignore[attr-defined]
            if any(cell.strip() for cell in row) and not row[0].startswith("# ") and row != header:
                if any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(
                        f"Line {line} of {name} has more cells than the header: "
                        "with decimal commas, separate the cells by semicolons."
                    )
                yield line, row
    except csv.Error:
        raise InputError(f"Line {line + 1} of {name} has a quote that is never closed.") from None
