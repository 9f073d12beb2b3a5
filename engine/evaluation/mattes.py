"""Maps from one file: a matte video, or NumPy arrays."""

from __future__ import annotations

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from engine.errors import InputError, LimitError
from engine.evaluation.pictures import DAMAGED, MOST_FILES
from engine.evaluation.pixels import labels_as_certain
from engine.evaluation.prediction import prediction_from_maps
from engine.evaluation.reference import MOST_PIXELS, check_shape, scoring_size
from engine.media import Clip, open_clip
from engine.results import MapSequence
from engine.results.location import INSIDE

MATTE_SLACK_S = 0.5
MOST_GREY_SHARE = 0.3


def read_matte(path: Path, clip: Clip, name: str, soft: bool) -> MapSequence:
    """A video that is white where the source is, on the clip's own clock."""
    matte = open_clip(path, name=name, picture_only=True)
    check_shape(name, matte.width, matte.height, clip, stretched=soft)
    # A matte that was made from a range of the clip starts at that range's start.
    of_range = abs(matte.duration_s - clip.duration_s) < abs(matte.duration_s - clip.length_s)
    expected_s, shift_s = (clip.duration_s, clip.start_s) if of_range else (clip.length_s, 0.0)
    if abs(matte.duration_s - expected_s) > MATTE_SLACK_S:
        raise InputError(
            f"{name} is {matte.duration_s:.1f} s long and {clip.name} is {expected_s:.1f} s: "
            "a matte must be as long as its clip."
        )
    if soft and np.ptp(matte.frame_at(matte.duration_s / 2, (64, 64)), axis=-1).mean() > 4:
        raise InputError(f"{name} is in colour: a prediction is white on the source and black elsewhere.")
    parts, grey_shares = [], []
    for time_s, grey in matte.frames(scoring_size(matte.width, matte.height), "gray"):
        parts.append(MapSequence.of(np.array([time_s + shift_s]), [grey if soft else grey >= INSIDE]))
        grey_shares.append(np.mean((grey[::4, ::4] > 32) & (grey[::4, ::4] < 224)))
    if not soft and np.mean(grey_shares) > MOST_GREY_SHARE:
        raise InputError(f"{name} is not a matte: it should be white on the source and black elsewhere.")
    return MapSequence.joined(parts)


def read_npz(path: Path, clip: Clip, name: str, soft: bool) -> MapSequence:
    """`times` in seconds and T×H×W `heat` or `masks`, as in heat.npz. One map is in memory at a time."""
    try:
        with zipfile.ZipFile(path) as archive:
            member = next((each for each in ("heat.npy", "masks.npy") if each in archive.namelist()), None)
            if member is None or "times.npy" not in archive.namelist():
                raise InputError(f"{name} needs the arrays times, and heat or masks.")
            with archive.open("times.npy") as file:
                times_s = np.fromiter(_first_axis(file, 1, name), float)
            if not ((times_s >= 0) & (times_s <= clip.length_s + MATTE_SLACK_S)).all():
                raise InputError(
                    f"{name} has times outside {clip.name}, which is {clip.length_s:.2f} s long."
                )
            with archive.open(member) as file:
                maps = prediction_from_maps(times_s, _first_axis(file, 3, name), origin=name).maps
    except (*DAMAGED, TokenError, TypeError):  # NumPy parses an array's header as Python
        raise InputError(f"{name} is damaged, or is not a NumPy archive.") from None
    check_shape(name, maps.width, maps.height, clip, stretched=soft)
    maps = labels_as_certain(maps)
    return maps if soft else MapSequence.of(maps.times_s, (image >= INSIDE for image in maps))


def _first_axis(file: IO[bytes], dimensions: int, name: str) -> Iterator[np.ndarray]:
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("later versions are for arrays of records")
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    if len(shape) != dimensions or is_fortran or dtype.kind not in "biuf":
        raise InputError(f"{name} needs T times and T×H×W numbers in C order, not {shape} of {dtype}.")
    if shape[0] > MOST_FILES or math.prod(shape[1:]) > MOST_PIXELS:
        raise LimitError(f"{name} is past the limit of {MOST_FILES:,} maps of 8K.")
    for _ in range(shape[0]):
        yield np.frombuffer(file.read(math.prod(shape[1:]) * dtype.itemsize), dtype).reshape(shape[1:])
