"""A user's corrections: lines drawn on a frame that say "this is the source" or "this is not"."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.errors import InputError, LimitError
from engine.text import json_list

MOST_BYTES = 8_000_000
MOST_STROKES = 2_000
MOST_POINTS = 20_000  # in one stroke
MOST_SOURCES = 99
_OVERSHOOT = 0.25  # how far past the picture's edge a dragged brush may end up, as a share of the picture
_SUBPIXEL_BITS = 4
_LONGEST_CLICK = 0.02

Extent = Literal["part", "object", "player"]
Share = Annotated[float, Field(ge=0, le=1)]


class Stroke(BaseModel):
    """Points joined into a line on the frame at `time` seconds."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    time: float = Field(ge=0)
    label: Literal["source", "background"]
    points: tuple[tuple[Share, Share], ...] = Field(min_length=1, max_length=MOST_POINTS)
    width: float = Field(0.02, gt=0, le=1, description="The brush's diameter, as a share of the width.")
    source: int = Field(
        1, ge=1, le=MOST_SOURCES, description="The id of the source that is corrected, or a new id."
    )
    extent: Extent | None = Field(
        default=None, description="How much a click selects; by default the object."
    )

    @property
    def is_click(self) -> bool:
        """A dot, or a line no longer than the brush is wide, as a finger leaves."""
        return bool(np.ptp(self.points, axis=0).max() <= min(self.width, _LONGEST_CLICK))


_WANTED = {
    "time": "a time in seconds, such as 1.2",
    "label": 'the label "source" or "background"',
    "points": f"1 to {MOST_POINTS:,} points as [x, y] in normalized coordinates, from 0 to 1, not in pixels",
    "width": "a width as a fraction of the picture's, above 0 and at most 1",
    "source": f"a source from 1 to {MOST_SOURCES}",
    "extent": 'the extent "part", "object" or "player"',
}


def read_strokes(path: str | os.PathLike[str]) -> tuple[Stroke, ...]:
    """The strokes in a JSON file."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            return parse_strokes(file.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {str(error.strerror).lower()}.") from None


def parse_strokes(content: bytes | str, name: str = "The strokes file") -> tuple[Stroke, ...]:
    """The strokes in JSON: `{"strokes": [...]}` or the bare list. `name` is what messages call it."""
    if len(content) > MOST_BYTES:
        raise LimitError(f"{name} is larger than the {MOST_BYTES // 10**6} MB that strokes may take.")
    entries = json_list(content, "strokes", name, MOST_STROKES)
    return tuple(_stroke(entry, f"Stroke {number} in {name}") for number, entry in enumerate(entries, 1))


def strokes_json(strokes: Iterable[Stroke]) -> str:
    """The text of a strokes file, with one stroke on each line."""
    lines = ",\n".join(f"  {stroke.model_dump_json(exclude_none=True)}" for stroke in strokes)
    return f'{{"strokes": [\n{lines}\n]}}\n'


def stroke_mask(stroke: Stroke, size_px: tuple[int, int]) -> np.ndarray:
    """(H, W) bool: the pixels under a stroke in a picture of that (width, height); never none."""
    points = np.minimum(np.multiply(stroke.points, size_px), np.subtract(size_px, 1e-6))
    mask = np.zeros(size_px[::-1], np.uint8)
    fixed = ((points[[0, *range(len(points))]] - 0.5) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
    cv2.polylines(mask, [fixed], False, 1, max(1, round(stroke.width * size_px[0])), shift=_SUBPIXEL_BITS)
    mask[points[:, 1].astype(int), points[:, 0].astype(int)] = 1
    return mask.view(bool)


def stroke_marks(strokes: Iterable[Stroke], size_px: tuple[int, int]) -> np.ndarray:
    """(H, W) int8: 1 under source strokes, −1 under background strokes, else 0. The later stroke wins."""
    marks = np.zeros(size_px[::-1], np.int8)
    for stroke in strokes:
        marks[stroke_mask(stroke, size_px)] = 1 if stroke.label == "source" else -1
    return marks


def _stroke(entry: Any, where: str) -> Stroke:
    if not isinstance(entry, dict):
        raise InputError(f"{where} should be an object with a time, a label and points.")
    # Other programs may add fields of their own, but a slip of the keys must not pass for one.
    for key in entry.keys() - _WANTED.keys():
        if meant := difflib.get_close_matches(key, _WANTED.keys() - entry.keys(), 1, 0.8):
            raise InputError(f"{where} has the field {key!r}: did you mean {meant[0]!r}?")
    fields = {key: entry[key] for key in _WANTED if key in entry}
    for key in ("label", "extent"):
        if isinstance(word := fields.get(key), str):
            fields[key] = word.strip().lower()
    if isinstance(points := fields.get("points"), list):
        fields["points"] = [_point(point) for point in points]
    try:
        return Stroke.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        given = "" if first["type"] == "missing" else f"; it has {str(first['input'])[:30]!r}"
        raise InputError(f"{where} needs {_WANTED[str(first['loc'][0])]}{given}.") from None


def _point(point: Any) -> Any:
    pair = [point.get("x"), point.get("y")] if isinstance(point, dict) else point
    if not isinstance(pair, list):
        return pair
    return [
        min(max(share, 0), 1) if type(share) is float and -_OVERSHOOT <= share <= 1 + _OVERSHOOT else share
        for share in pair
    ]
