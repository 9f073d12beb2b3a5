"""The table on disk, and the journal beside it from which a killed run resumes."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple, fields
from pathlib import Path

from engine.errors import InputError, OutputError
from engine.files import cause_of, spreadsheet_safe, to_json, whole_or_nothing
from engine.screening.inputs import absolute
from engine.screening.row import Question, Row

Stamp = list[int] | None


def stamp_of(video: Path) -> Stamp:
    """Changes when the file does."""
    with suppress(OSError):
        stat = video.stat()
        return [stat.st_size, stat.st_mtime_ns]
    return None


class Table:
    """CSV, or JSON Lines if the name ends in .jsonl. Rows are on disk as soon as they are added.

    The journal is the record: the table is rewritten from it, so a line that a kill cut short does no harm.
    Deleting the table starts afresh.
    """

    def __init__(self, path: Path, question: Question, *, fresh: bool = False) -> None:
        self._path = path
        self._journal = path.with_name(f".{path.name}.journal")
        self._question = to_json(asdict(question))
        self._entries: dict[str, tuple[Stamp, Row]] = {}
        if not fresh and path.exists():
            self._read_journal()
        self.rewrite()

    def row_for(self, video: Path) -> Row | None:
        """Its row, unless the file has changed since."""
        stamp, row = self._entries.get(absolute(video), (None, None))
        return row if stamp == stamp_of(video) else None

    def add(self, video: Path, stamp: Stamp, row: Row) -> None:
        key = absolute(video)
        self._entries[key] = (stamp, row)
        try:
            for path, text in (
                (self._journal, _journal_line(key, stamp, row)),
                (self._path, self._lines([row])),
            ):
                with path.open("ab") as file:
                    file.write(_encoded(text))
        except OSError as error:
            raise OutputError(f"{self._path.name} cannot be written: {cause_of(error)}.") from error

    def rewrite(self) -> None:
        """Write the journal and the table anew: one line per file, in the order of their paths."""
        entries = sorted(self._entries.items())
        journal = self._question + "\n" + "".join(_journal_line(key, *entry) for key, entry in entries)
        table = self._lines((row for _, (_, row) in entries), header=True)
        for path, text in ((self._journal, journal), (self._path, table)):
            with whole_or_nothing(path) as draft:
                draft.write_bytes(_encoded(text))

    def _read_journal(self) -> None:
        lines = self._journal.read_text("utf-8", "replace").splitlines() if self._journal.exists() else []
        if lines[:1] != [self._question]:
            cause = "was made with other settings" if lines else "has no journal to resume from"
            raise InputError(f"{self._path} {cause}: give another --out, or --fresh to replace it.")
        for line in lines[1:]:
            with suppress(ValueError, TypeError):  # the line that a kill cut short
                key, stamp, values = json.loads(line)
                self._entries[key] = (stamp, Row(**values))

    def _lines(self, rows: Iterable[Row], header: bool = False) -> str:
        if self._path.suffix == ".jsonl":
            return "".join(to_json(asdict(row)) + "\n" for row in rows)
        text = io.StringIO()
        writer = csv.writer(text)
        if header:
            writer.writerow(field.name for field in fields(Row))
        writer.writerows(map(_cell, astuple(row)) for row in rows)
        return text.getvalue()


def _journal_line(key: str, stamp: Stamp, row: Row) -> str:
    return to_json([key, stamp, asdict(row)]) + "\n"


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return spreadsheet_safe(value) if isinstance(value, str) else value


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
