"""A reference from a table of boxes, as a program or a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import InputError, LimitError
from engine.evaluation.outlines import Outline, reference_from_outlines
from engine.evaluation.reference import Reference, file_frame_times
from engine.media import Clip

MOST_BYTES = 64 * 2**20
OVERHANG = 0.25  # how far, in shares of the picture, a box may reach past its edge

# Each column's headings, with everything but letters and digits taken out.
_WHEN = {
    "time": ("time", "times", "t", "seconds", "timeseconds", "timesec", "timestamp", "frametimestamp"),
    "ms": ("timems", "ms", "timestampms"),
    "frame": ("frame", "frameno", "framenumber", "frameindex", "frameid"),
}
_LEFT, _TOP = ("x", "left", "x0", "xmin", "bbleft"), ("y", "top", "y0", "ymin", "bbtop")
_CORNERS = (
    (("x0",), ("y0",), ("x1",), ("y1",)),
    (("x1",), ("y1",), ("x2",), ("y2",)),
    (_LEFT, _TOP, ("right", "xmax"), ("bottom", "ymax")),
)
_SIZED = (_LEFT, _TOP, ("w", "width", "bbwidth"), ("h", "height", "bbheight"))
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d+)?)", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_NO = ("0", "false", "no")
_BLANK = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")


@dataclass(frozen=True)
class _Layout:
    """Where the time and the box's four numbers stand in a row, and what they mean."""

    unit: str
    columns: tuple[int, ...]
    sized: bool
    sounding_column: int
    width: int


def read_table(path: Path, clip: Clip, name: str) -> Reference:
    """Boxes are in shares of the picture if no number passes 1 by much, and otherwise in its pixels."""
    if path.stat().st_size > MOST_BYTES:
        raise LimitError(f"{name} is larger than the limit of {MOST_BYTES >> 20} MB for a table.")
    layout, rows = _rows(path.read_text("utf-8-sig", errors="replace"), name)
    if not rows:
        raise InputError(f"{name} has a header but no boxes.")
    lines = list(rows)
    numbers = np.array([_numbers(cells, layout, f"Line {line} of {name}") for line, cells in rows.items()])
    when, boxes = numbers[:, 0], numbers[:, 1:]
    if layout.sized:
        boxes[:, 2:] += boxes[:, :2]
    if np.nanmax(boxes, initial=0) > 1 + OVERHANG:
        _refuse_grouped(rows, name)
        boxes /= (clip.width, clip.height) * 2

    def refuse(wrong: np.ndarray | np.bool, cause: str) -> None:
        if wrong.any():
            raise InputError(f"Line {lines[int(wrong.argmax())]} of {name} {cause}.")

    refuse((boxes[:, 2:] <= boxes[:, :2]).any(axis=1), "has a box with no width or height")
    outside = (boxes < -OVERHANG) | (boxes > 1 + OVERHANG)
    refuse(outside.any(axis=1), f"has a box outside the picture, which is {clip.width}×{clip.height}")
    if layout.unit == "frame":
        frame_times_s = file_frame_times(clip)
        missing = (when < 0) | (when >= len(frame_times_s)) | (when % 1 != 0)
        refuse(missing, f"names no frame of {clip.name}, whose frames run from 0 to {len(frame_times_s) - 1}")
        when = frame_times_s[when.astype(int)]
    times_s = when / (1000 if layout.unit == "ms" else 1)
    missing = (times_s < 0) | (times_s > clip.length_s)
    refuse(missing, f"has a time outside {clip.name}, which is {clip.length_s:.2f} s long")
    outlines = (
        Outline(time_s, ()) if np.isnan(box[0]) else Outline.box(time_s, *box)
        for time_s, box in zip(times_s.tolist(), boxes.tolist(), strict=True)
    )
    return reference_from_outlines(outlines, clip, origin=name)


def _rows(text: str, name: str) -> tuple[_Layout, dict[int, list[str]]]:
    """The header's layout, and the wanted cells of each row below it, by line number."""
    for delimiter in ",;\t| ":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            layout = next(filter(None, map(_layout, reader)), None)
        except csv.Error:
            continue
        if layout is None:
            continue
        rows = {}
        try:
            for row in reader:
                cells = [row[column].strip() if column < len(row) else "" for column in layout.columns]
                if any(cells) and not row[0].startswith("# ") and not _layout(row):
                    if any(cell.strip() for cell in row[layout.width :]):
                        raise InputError(
                            f"Line {reader.line_num} of {name} has more cells than the header: "
                            "with decimal commas, separate the cells by semicolons."
                        )
                    sounding = row[layout.sounding_column] if 0 <= layout.sounding_column < len(row) else ""
                    rows[reader.line_num] = (
                        [cells[0], *[""] * 4] if sounding.strip().lower() in _NO else cells
                    )
        except csv.Error:
            raise InputError(f"Line {reader.line_num} of {name} has a quote that is never closed.") from None
        return layout, rows
    raise InputError(
        f"{name} has no header that names time or frame, and x0, y0, x1, y1 or x, y, width, height: "
        "add one, and save the table as CSV in UTF-8."
    )


def _layout(row: list[str]) -> _Layout | None:
    headings = [re.sub(r"[^a-z0-9]|px\b", "", cell.lower()) for cell in row]

    def column(names: tuple[str, ...]) -> int:
        return next((headings.index(name) for name in names if name in headings), -1)

    unit = next((unit for unit, names in _WHEN.items() if column(names) >= 0), None)
    if unit is not None:
        for sides in (*_CORNERS, _SIZED):
            columns = tuple(map(column, (_WHEN[unit], *sides)))
            if min(columns) >= 0:
                return _Layout(unit, columns, sides is _SIZED, column(("sounding",)), len(row))
    return None


def _numbers(cells: list[str], layout: _Layout, where: str) -> list[float]:
    """The time and the box; a box left blank is NaN, and says that nothing visible sounds then."""

    def number(cell: str) -> float:
        digits = "".join(cell.replace("−", "-").removeprefix("'").split())
        if not _NUMBER.fullmatch(digits):
            raise InputError(
                f"{where} has {repr(cell[:40]) if cell else 'an empty cell'} where a number belongs."
            )
        return float(digits.replace(",", "."))

    if layout.unit == "time" and (clock := _CLOCK.fullmatch(cells[0])):
        when = 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + number(clock[3])
    elif layout.unit != "time" and _GROUPED.fullmatch(cells[0]):
        raise InputError(_ambiguous(where, cells[0]))
    else:
        when = number(cells[0])
    blank = all(cell.lower() in _BLANK for cell in cells[1:])
    return [when, *([np.nan] * 4 if blank else map(number, cells[1:]))]


def _refuse_grouped(rows: dict[int, list[str]], name: str) -> None:
    """Among whole pixels, 1,234 may well be a thousand and more."""
    odd = [(line, cell) for line, cells in rows.items() for cell in cells[1:] if re.search(r"[.,]", cell)]
    if odd and all(_GROUPED.fullmatch(cell) and len(cell) == 5 for _, cell in odd):
        raise InputError(_ambiguous(f"Line {odd[0][0]} of {name}", odd[0][1]))


def _ambiguous(where: str, cell: str) -> str:
    return (
        f"{where} has {cell}, which may be decimals or thousands: save numbers without a thousands separator."
    )
