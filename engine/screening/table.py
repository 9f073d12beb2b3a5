"""The table on disk, and the journal beside it from which a killed run resumes."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

from filelock import FileLock

from engine.errors import InputError, OutputError
from engine.files import cause_of, spreadsheet_safe, to_json, whole_or_nothing
from engine.screening.inputs import absolute
from engine.screening.row import Row, ScreenSettings
from engine.version import full_version

Stamp = list[int] | None


def stamp_of(video: Path) -> Stamp:
    """Changes when the file does."""
    with suppress(OSError):
        stat = video.stat()
        return [stat.st_size, stat.st_mtime_ns]
    return None


class Table:
    """CSV, or JSON Lines if the name ends in .jsonl. Rows are on disk as soon as they are added.

    The journal is the record: the table is rewritten from it, so a line that a kill cut short does no harm,
    and several runs can add to one table at once. Deleting the table starts afresh.
    """

    def __init__(self, path: Path, settings: ScreenSettings, *, fresh: bool = False) -> None:
        self._path = path
        self._journal = path.with_name(f".{path.name}.journal")
        self._lock = FileLock(path.with_name(f".{path.name}.lock"))
        self._header = to_json(asdict(settings)) + "\n"
        self._entries: dict[str, tuple[Stamp, Row]] = {}
        with self._locked():
            if not fresh and path.exists():
                self._read_journal()
            self._write()

    def row_for(self, video: Path) -> Row | None:
        """Its row, unless that is an error, is from another version, or the file has changed since."""
        stamp, row = self._entries.get(absolute(video), (None, None))
        is_current = row and not row.error and row.version == full_version() and stamp == stamp_of(video)
        return row if is_current else None

    def outdated(self) -> list[Path]:
        """The files that another version screened, as far as they are still there."""
        return [
            Path(row.file if absolute(Path(row.file)) == key else key)
            for key, (_, row) in self._entries.items()
            if row.version != full_version() and stamp_of(Path(key))
        ]

    def add(self, video: Path, stamp: Stamp, row: Row) -> None:
        key = absolute(video)
        self._entries[key] = (stamp, row)
        with self._locked():
            self._check_header()
            for path, text in (
                (self._journal, "\n" + _journal_line(key, stamp, row)),  # ends a line that was cut short
                (self._path, self._lines([row])),
            ):
                with path.open("ab") as file:
                    file.write(_encoded(text))

    def rewrite(self) -> None:
        """Write the journal and the table anew, with other runs' rows: one per file, sorted by path."""
        with self._locked():
            self._read_journal()
            self._write()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise OutputError(f"{self._path.name} cannot be written: {cause_of(error)}.") from error

    def _write(self) -> None:
        entries = sorted(self._entries.items())
        journal = self._header + "".join(_journal_line(key, *entry) for key, entry in entries)
        table = self._lines((row for _, (_, row) in entries), header=True)
        for path, text in ((self._journal, journal), (self._path, table)):
            with whole_or_nothing(path) as draft:
                draft.write_bytes(_encoded(text))

    def _check_header(self) -> None:
        cause = "has no journal to resume from"
        if self._journal.exists():
            with self._journal.open(encoding="utf-8", errors="replace") as file:
                if file.readline() == self._header:
                    return
            cause = "was made with other settings"
        raise InputError(f"{self._path} {cause}: give another --out, or --fresh to replace it.")

    def _read_journal(self) -> None:
        self._check_header()
        for line in self._journal.read_text("utf-8", "replace").splitlines()[1:]:
            with suppress(ValueError, TypeError):  # an empty line, or one that a kill cut short
                key, stamp, values = json.loads(line)
                self._entries[key] = (stamp, Row(**_migrated(values)))

    def _lines(self, rows: Iterable[Row], header: bool = False) -> str:
        if self._path.suffix == ".jsonl":
            return "".join(to_json(asdict(row)) + "\n" for row in rows)
        text = io.StringIO()
        writer = csv.writer(text)
        if header:
            writer.writerow(field.name for field in fields(Row))
        writer.writerows(map(_cell, astuple(row)) for row in rows)
        return text.getvalue()


def _migrated(values: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 wrote no version, and put a guess where a measurement belongs."""
    if "version" in values:
        return values
    if not values.get("confident"):
        unmeasured = dict.fromkeys(("offset_ms", "earliest_ms", "latest_ms"))
        values = values | unmeasured | {"guess_ms": values.get("offset_ms")}
    return values | {"version": "0.1.0"}


def _journal_line(key: str, stamp: Stamp, row: Row) -> str:
    return to_json([key, stamp, asdict(row)]) + "\n"


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return spreadsheet_safe(value) if isinstance(value, str) else value


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
