"""A reference from PNG masks in a folder or a zip, named as DAVIS or AVSBench name them."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from PIL import PngImagePlugin

from engine.errors import InputError, LimitError
from engine.evaluation.reference import Reference, check_shape, file_frame_times, reference_from_masks
from engine.media import Clip

MOST_FILES = 500_000
MOST_PIXELS = 8192 * 4320
MOST_MASK_BYTES = 64 * 2**20
MOST_UNPACKED_BYTES = 4 * 2**30
AVSBENCH_SIZE = (224, 224)  # whatever the video's shape
AVSBENCH_LAG_S = 1 / 16  # mask k shows the picture this long before second k
DAVIS_FIRST_COLOURS = [0, 0, 0, 128, 0, 0]
MOST_LABELS = 16

_NAME = re.compile(r"(?P<prefix>.*?)(?P<number>\d{1,9})", re.ASCII)
_DAMAGED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def read_folder(folder: Path, clip: Clip, name: str) -> Reference:
    files = [path for path in islice(folder.rglob("*"), MOST_FILES + 1) if path.is_file()]
    members = [path.relative_to(folder).as_posix() for path in files]
    return _read(members, lambda member: (folder / member).open("rb"), clip, name)


def read_zip(path: Path, clip: Clip, name: str, *, by_name: bool = False) -> Reference:
    """A lone sequence is taken for the clip's whatever it is called, unless it must be found `by_name`."""
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGED:
        raise InputError(f"{name} is damaged, or is not a zip file.") from None
    with archive:
        # zipfile never yields more than an entry's stated size, so these sums bound the work.
        sizes = [entry.file_size for entry in archive.infolist() if _is_mask(entry.filename)]
        if sum(sizes) > MOST_UNPACKED_BYTES or max(sizes, default=0) > MOST_MASK_BYTES:
            raise LimitError(
                f"{name} unpacks to more than the limit of {MOST_MASK_BYTES >> 20} MB a mask "
                f"or {MOST_UNPACKED_BYTES >> 30} GB in all."
            )
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise InputError(f"{name} needs a password: zip the masks without one.")
        return _read(archive.namelist(), archive.open, clip, name, by_name)


def _read(
    members: Sequence[str], opened: Callable[[str], IO[bytes]], clip: Clip, name: str, by_name: bool = False
) -> Reference:
    if len(members) > MOST_FILES:
        raise LimitError(f"{name} holds more than the limit of {MOST_FILES:,} files.")
    numbered, by_second = _sequence(members, clip, name, by_name)
    numbers = sorted(numbered)
    if by_second:
        times_s = np.array(numbers) - AVSBENCH_LAG_S
        if times_s[-1] > clip.length_s + 1:
            raise InputError(
                f"{numbered[numbers[-1]]} in {name} is named for second {numbers[-1]}, but {clip.name} is "
                f"{clip.length_s:.1f} s long: to number masks by frame, name them 00000.png, 00001.png, …"
            )
    else:
        frame_times_s = file_frame_times(clip)
        if numbers[-1] >= len(frame_times_s):
            raise InputError(
                f"{numbered[numbers[-1]]} in {name} is named for frame {numbers[-1]}, but the frames of "
                f"{clip.name} run from 0 to {len(frame_times_s) - 1}."
            )
        times_s = frame_times_s[numbers]

    def mask(number: int) -> np.ndarray:
        label = f"{numbered[number]} in {name}"
        try:
            with opened(numbered[number]) as file, PngImagePlugin.PngImageFile(file) as image:
                if image.width * image.height > MOST_PIXELS:
                    raise LimitError(f"{label} is {image.width}×{image.height}, past the limit of 8K.")
                if not (by_second and image.size == AVSBENCH_SIZE):
                    check_shape(label, image.width, image.height, clip)
                return _labels(image)
        except _DAMAGED:
            raise InputError(f"{label} is damaged, or is not a PNG picture.") from None

    return reference_from_masks(times_s, map(mask, numbers), origin=name)


def _is_mask(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() == ".png" and not path.name.startswith(".")  # macOS adds ._ twins


def _sequence(members: Sequence[str], clip: Clip, name: str, by_name: bool) -> tuple[dict[int, str], bool]:
    """The clip's masks by number, and whether the numbers are seconds (AVSBench) or frames."""
    sequences: dict[tuple[PurePosixPath, str], dict[int, str]] = {}
    for member in filter(_is_mask, members):
        path = PurePosixPath(member.replace("\\", "/"))
        if match := _NAME.fullmatch(path.stem):
            numbered = sequences.setdefault((path.parent, match["prefix"]), {})
            if (twin := numbered.setdefault(int(match["number"]), member)) != member:
                raise InputError(f"{twin} and {member} in {name} have the same number.")
    if not sequences:
        raise InputError(f"{name} holds no PNG masks named like 00000.png (DAVIS) or clip_1.png (AVSBench).")
    stem = Path(clip.name).stem
    own = [key for key in sequences if stem in (key[0].name, key[1].removesuffix("_"))]
    keys = list(sequences) if len(sequences) == 1 and not by_name else own
    if not keys:
        raise InputError(f"{name} has no sequence of masks named {stem}: name one after the video.")
    if len(keys) > 1:
        raise InputError(f"{name} holds masks for {stem} in both {keys[0][0]} and {keys[1][0]}: give one.")
    (_, prefix), numbered = keys[0], sequences[keys[0]]
    unpadded = all(Path(member).stem.endswith(f"_{number}") for number, member in numbered.items())
    return numbered, unpadded and 0 not in numbered and prefix.lower() != "frame_"


def _labels(image: PngImagePlugin.PngImageFile) -> np.ndarray:
    """A picture with DAVIS's palette holds labels. In any other, the object is opaque, or else not black."""
    if image.mode == "P" and (image.getpalette() or [])[:6] == DAVIS_FIRST_COLOURS:
        return np.asarray(image)
    if image.mode.startswith("I"):
        return np.asarray(image) > 0
    colours = np.asarray(image.convert("RGBA"))
    if colours[..., 3].min() < 128:
        return colours[..., 3] >= 128
    levels = colours[..., :3].max(axis=-1)
    # A soft edge is cut half way, but a few dark labels (1, 2, …) all count.
    soft = np.count_nonzero(np.bincount(levels.ravel())) > MOST_LABELS
    return levels > (levels.max() // 2 if soft else 0)
