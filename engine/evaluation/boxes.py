"""A table of boxes, for one clip or for a whole data set."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.evaluation.cells import (
    FILE_HEADINGS,
    VIDEO_HEADINGS,
    VideoNames,
    cell_at,
    column_named,
    table_rows,
)
from engine.evaluation.outlines import Outline, reference_from_outlines
from engine.evaluation.reference import file_frame_times
from engine.media import Clip
from engine.results import MapSequence

OVERHANG = 0.25  # how far, in normalized coordinates, a box may reach past the picture's edge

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
_YES = re.compile(r"'?1([.,]0*)?|true|t|yes|y|on|speaking_audible", re.IGNORECASE)
_NO = re.compile(r"'?0([.,]0*)?|false|f|no|n|off|not_speaking|speaking_not_audible", re.IGNORECASE)
_BLANK = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png")


@dataclass(frozen=True)
class _Layout:
    """Where the time and the box's four numbers stand in a row, and what they mean. -1 is no column."""

    unit: str
    columns: tuple[int, ...]
    sized: bool
    percent: bool
    sounding_column: int
    video_column: int


@dataclass
class _Rows:
    """One video's rows: five numbers for each line, or the first fault in them."""

    lines: array[int] = field(default_factory=lambda: array("i"))
    numbers: array[float] = field(default_factory=lambda: array("d"))
    fault: str = ""
    maybe_thousands: str = ""  # the complaint, should the boxes be in pixels
    has_decimals: bool = False


class BoxTable:
    """The table is read once. A fault in one video's rows does not keep the others from being used."""

    def __init__(self, path: Path, name: str) -> None:
        self._name = name
        self._layout, rows = table_rows(
            path, name, _layout, "time or frame, and x0, y0, x1, y1 or x, y, width, height"
        )
        self._videos: dict[str, _Rows] = defaultdict(_Rows)
        for line, row in rows:
            if any(cells := [cell_at(row, column) for column in self._layout.columns]):
                video = cell_at(row, self._layout.video_column)
                self._add("" if video.lower().endswith(_PICTURE_SUFFIXES) else video, line, row, cells)
        if not self._videos:
            raise InputError(f"{name} has a header but no boxes.")
        if "" in self._videos and len(self._videos) > 1:
            raise InputError(f"Line {self._videos[''].lines[0]} of {name} names no video.")
        self._names = VideoNames(self._videos, name)

    @property
    def names_videos(self) -> bool:
        return "" not in self._videos

    def masks(self, clip: Clip) -> MapSequence:
        """1 inside the clip's boxes, for each time that has a row."""
        video = self._names.find(clip.name, clip.path.parent) if self.names_videos else ""
        if video is None:
            raise InputError(
                f"{self._name} has no row for {clip.name}, only for {next(iter(self._videos))}, …."
            )
        rows = self._videos[video]
        if rows.fault:
            raise InputError(rows.fault)
        numbers = np.array(rows.numbers).reshape(-1, 5)
        times_s, boxes = self._times_s(numbers[:, 0], rows, clip), self._boxes(numbers[:, 1:], rows, clip)
        outlines = (
            Outline(time_s, ()) if np.isnan(box[0]) else Outline.box(time_s, *box)
            for time_s, box in zip(times_s.tolist(), boxes.tolist(), strict=True)
        )
        return reference_from_outlines(outlines, clip).masks

    def _add(self, video: str, line: int, row: list[str], cells: list[str]) -> None:
        rows, where = self._videos[video], f"Line {line} of {self._name}"
        rows.lines.append(line)
        try:
            when = _when(cells[0], self._layout.unit, where)
            if all(cell.lower() in _BLANK for cell in cells[1:]) or not self._sounds(row, where):
                rows.numbers.extend((when, *[np.nan] * 4))
                return
            rows.numbers.extend((when, *(_number(cell, where) for cell in cells[1:])))
        except InputError as error:
            rows.fault = rows.fault or str(error)
        for cell in (cell for cell in cells[1:] if not rows.has_decimals and ("." in cell or "," in cell)):
            rows.has_decimals = not (len(cell) == 5 and _GROUPED.fullmatch(cell))
            rows.maybe_thousands = rows.maybe_thousands or _ambiguous(where, cell)

    def _sounds(self, row: list[str], where: str) -> bool:
        cell = cell_at(row, self._layout.sounding_column)
        if self._layout.sounding_column < 0 or _YES.fullmatch(cell):
            return True
        if _NO.fullmatch(cell):
            return False
        raise InputError(f"{where} has {_quoted(cell)} under sounding: write 1 or 0.")

    def _boxes(self, numbers: np.ndarray, rows: _Rows, clip: Clip) -> np.ndarray:
        """Corners in normalized coordinates. Every box must be in the same unit."""
        boxes = numbers / (100 if self._layout.percent else 1)
        if self._layout.sized:
            boxes[:, 2:] += boxes[:, :2]
        sides = boxes[:, 2:] - boxes[:, :2]
        self._refuse((sides <= 0).any(axis=1), rows, "has a box with no width or height")
        large = (boxes > 1 + OVERHANG).any(axis=1)
        if large.any() and not self._layout.percent:
            if rows.maybe_thousands and not rows.has_decimals:
                raise InputError(rows.maybe_thousands)
            # No box in pixels is this thin, or lies wholly within the first pixel.
            small = (sides < 1).any(axis=1) | (boxes <= 1 + OVERHANG).all(axis=1)
            stray = large if small.sum() >= (large & ~small).sum() else small
            self._refuse(stray & small.any(), rows, "mixes pixels with coordinates from 0 to 1: use one unit")
            boxes /= (clip.width, clip.height) * 2
        outside = ((boxes < -OVERHANG) | (boxes > 1 + OVERHANG)).any(axis=1)
        self._refuse(outside, rows, f"has a box outside the picture, which is {clip.width}×{clip.height}")
        return boxes

    def _times_s(self, when: np.ndarray, rows: _Rows, clip: Clip) -> np.ndarray:
        if self._layout.unit == "frame":
            frame_times_s = file_frame_times(clip)
            last = len(frame_times_s) - 1
            missing = (when < 0) | (when > last) | (when % 1 != 0)
            self._refuse(missing, rows, f"names no frame of {clip.name}, whose frames run from 0 to {last}")
            return frame_times_s[when.astype(int)]
        times_s = when / (1000 if self._layout.unit == "ms" else 1)
        missing = (times_s < 0) | (times_s > clip.length_s)
        self._refuse(missing, rows, f"has a time outside {clip.name}, which is {clip.length_s:.2f} s long")
        return times_s

    def _refuse(self, wrong: np.ndarray | np.bool, rows: _Rows, cause: str) -> None:
        if wrong.any():
            raise InputError(f"Line {rows.lines[int(wrong.argmax())]} of {self._name} {cause}.")


def _layout(header: list[str]) -> _Layout | None:
    unit = next((unit for unit, names in _WHEN.items() if column_named(header, names) >= 0), None)
    for sides in (*_CORNERS, _SIZED) if unit else ():
        columns = tuple(column_named(header, names) for names in (_WHEN[str(unit)], *sides))
        if min(columns) >= 0:
            return _Layout(
                str(unit),
                columns,
                sized=sides is _SIZED,
                percent="%" in header[columns[1]],
                sounding_column=column_named(header, ("sounding", "issounding", "speaking", "isspeaking")),
                video_column=column_named(header, (*VIDEO_HEADINGS, *FILE_HEADINGS)),
            )
    return None


def _when(cell: str, unit: str, where: str) -> float:
    if unit == "time" and (clock := _CLOCK.fullmatch(cell)):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + _number(clock[3], where)
    if unit != "time" and _GROUPED.fullmatch(cell):
        raise InputError(_ambiguous(where, cell))
    return _number(cell, where)


def _number(cell: str, where: str) -> float:
    digits = "".join(cell.replace("−", "-").removeprefix("'").split())
    if not _NUMBER.fullmatch(digits):
        raise InputError(f"{where} has {_quoted(cell)} where a number belongs.")
    return float(digits.replace(",", "."))


def _quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "an empty cell"


def _ambiguous(where: str, cell: str) -> str:
    return (
        f"{where} has {cell}, which may be decimals or thousands: save numbers without a thousands separator."
    )
