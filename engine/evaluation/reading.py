"""A reference from a file or folder, whichever kind it is."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.evaluation.pictures import read_folder, read_zip
from engine.evaluation.reference import Reference, check_shape, scoring_size
from engine.evaluation.table import read_table
from engine.media import Clip, open_clip
from engine.results import MapSequence
from engine.results.location import INSIDE

MATTE_SLACK_S = 0.5
MOST_GREY_SHARE = 0.3


def read_matte(path: Path, clip: Clip, name: str) -> Reference:
    """A video that is white where the source is, on the clip's own clock."""
    matte = open_clip(path, name=name, picture_only=True)
    check_shape(name, matte.width, matte.height, clip)
    # A matte that was made from a range of the clip starts at that range's start.
    of_range = abs(matte.duration_s - clip.duration_s) < abs(matte.duration_s - clip.length_s)
    expected_s, shift_s = (clip.duration_s, clip.start_s) if of_range else (clip.length_s, 0.0)
    if abs(matte.duration_s - expected_s) > MATTE_SLACK_S:
        raise InputError(
            f"{name} is {matte.duration_s:.1f} s long and {clip.name} is {expected_s:.1f} s: "
            "a matte must be as long as its clip."
        )
    frames = matte.frames(scoring_size(matte.width, matte.height), "gray")
    parts, grey_shares = [], []
    for time_s, grey in frames:
        parts.append(MapSequence.of(np.array([time_s + shift_s]), [grey >= INSIDE]))
        grey_shares.append(np.mean((grey[::4, ::4] > 32) & (grey[::4, ::4] < 224)))
    if np.mean(grey_shares) > MOST_GREY_SHARE:
        raise InputError(f"{name} is not a matte: it should be white on the source and black elsewhere.")
    return Reference(name, MapSequence.joined(parts))


_READERS: dict[str, Callable[[Path, Clip, str], Reference]] = {
    ".zip": read_zip,
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_table),
    **dict.fromkeys((".mkv", ".mp4", ".mov", ".webm", ".avi", ".m4v"), read_matte),
}
REFERENCE_SUFFIXES = tuple(_READERS)


def read_reference(path: str | os.PathLike[str], clip: Clip, *, name: str | None = None) -> Reference:
    """Read a folder or zip of PNG masks, a matte video or a table of boxes.

    `name` is what messages call the file. Raises a `SoundsightError` that names any mismatch with the clip.
    """
    path = Path(path)
    name = name or path.name or str(path)
    if not path.exists():
        raise InputError(f"The reference {name} does not exist.")
    suffix = Path(name).suffix.lower()
    reader = read_folder if path.is_dir() else _READERS.get(suffix) or _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{name} is not a reference: give a folder or zip of PNGs, a matte video, or a CSV of boxes."
        )
    try:
        return reader(path, clip, name)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {(error.strerror or 'it is damaged').lower()}.") from None


def read_reference_among(references: Path, clip: Clip, *, alone: bool) -> Reference:
    """A clip's reference from a folder or zip of many: the one that has the clip's stem as its name.

    If the clip is `alone`, and nothing has its name, `references` itself is taken for its reference.
    """
    stem = Path(clip.name).stem
    named = [
        path
        for path in sorted(references.rglob(f"{glob.escape(stem)}*"))
        if _is_reference_named(stem, path) and not path.samefile(clip.path)
    ]
    if len(named) > 1:
        first, second = (path.relative_to(references) for path in named[:2])
        raise InputError(f"Both {first} and {second} could be the reference of {clip.name}: keep one.")
    if named or alone or not references.exists():
        return read_reference(named[0] if named else references, clip)
    if references.suffix.lower() == ".zip" and references.is_file():
        return read_zip(references, clip, references.name, by_name=True)
    raise InputError(f"{references} has no reference named {stem}, such as {stem}.csv or a folder of PNGs.")


def _is_reference_named(stem: str, path: Path) -> bool:
    if path.is_dir():
        return path.name == stem and any(path.glob("*.[pP][nN][gG]"))
    return path.stem == stem and path.suffix.lower() in _READERS and path.is_file()
