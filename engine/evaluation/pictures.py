"""PNG masks in a folder or a zip, named as DAVIS or AVSBench name them."""

from __future__ import annotations

import math
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from engine.errors import InputError, LimitError
from engine.evaluation.pixels import labels_as_certain, labels_of, levels_of
from engine.evaluation.prediction import prediction_from_maps
from engine.evaluation.reference import (
    AVSBENCH_LAG_S,
    MOST_PIXELS,
    Reference,
    check_shape,
    file_frame_times,
    reference_from_masks,
)
from engine.media import Clip

MOST_FILES = 500_000
MOST_MASK_BYTES = 64 * 2**20
MOST_UNPACKED_BYTES = 4 * 2**30
AVSBENCH_SIZE = (224, 224)  # whatever the video's shape
SEMANTIC_FOLDERS = ("labels_rgb", "labels_semantic")  # AVSBench-semantic has the same masks in both

_NAME = re.compile(r"(?P<prefix>.*?)(?P<number>\d{1,9})", re.ASCII)
DAMAGED = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass
class Sequence:
    """The files in one folder whose names differ only in a number at the end."""

    folder: PurePosixPath
    prefix: str
    members: dict[int, str] = field(default_factory=dict)
    fault: str = ""

    @property
    def names(self) -> set[str]:
        """The stems of the videos that it may be named after."""
        folder = self.folder.parent if self.folder.name in SEMANTIC_FOLDERS else self.folder
        return {folder.name, self.prefix.removesuffix("_")}


class Pictures:
    """The sequences among a folder's or a zip's `members`, listed once for all clips."""

    def __init__(self, path: Path, name: str, members: Iterable[str]) -> None:
        self._path, self._name = path, name
        found: dict[tuple[PurePosixPath, str], Sequence] = {}
        for member in filter(_is_mask, members):
            file = PurePosixPath(member.replace("\\", "/"))
            if match := _NAME.fullmatch(file.stem):
                key = file.parent, match["prefix"]
                sequence = found.get(key) or found.setdefault(key, Sequence(*key))
                if (twin := sequence.members.setdefault(int(match["number"]), member)) != member:
                    sequence.fault = f"{twin} and {member} in {name} have the same number."
        self.sequences = [
            sequence
            for (folder, prefix), sequence in found.items()
            if folder.name != SEMANTIC_FOLDERS[1]
            or (folder.parent / SEMANTIC_FOLDERS[0], prefix) not in found
        ]
        self._by_name: dict[str, list[Sequence]] = defaultdict(list)
        for sequence in self.sequences:
            for each in sequence.names:
                self._by_name[each].append(sequence)

    @classmethod
    def in_zip(cls, path: Path, name: str) -> Pictures:
        try:
            with zipfile.ZipFile(path) as archive:
                entries = archive.infolist()
        except DAMAGED:
            raise InputError(f"{name} is damaged, or is not a zip file.") from None
        # zipfile never yields more than an entry's stated size, so these sums bound the work.
        sizes = [entry.file_size for entry in entries if _is_mask(entry.filename)]
        if sum(sizes) > MOST_UNPACKED_BYTES or max(sizes, default=0) > MOST_MASK_BYTES:
            raise LimitError(
                f"{name} unpacks to more than the limit of {MOST_MASK_BYTES >> 20} MB a mask "
                f"or {MOST_UNPACKED_BYTES >> 30} GB in all."
            )
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{name} needs a password: zip the masks without one.")
        check_count(len(entries), name)
        return cls(path, name, (entry.filename for entry in entries))

    def named(self, stem: str) -> list[Sequence]:
        return self._by_name.get(stem, [])

    def read(self, sequence: Sequence, clip: Clip, *, soft: bool) -> Reference:
        """Labels, or if `soft`, probabilities."""
        if sequence.fault:
            raise InputError(sequence.fault)
        members = [sequence.members[number] for number in sorted(sequence.members)]
        with self._opener() as opened:

            def pixels(member: str) -> np.ndarray:
                label = f"{member} in {self._name}"
                try:
                    with opened(member) as file, PngImageFile(file) as image:
                        if image.width * image.height > MOST_PIXELS:
                            raise LimitError(
                                f"{label} is {image.width}×{image.height}, past the limit of 8K."
                            )
                        return levels_of(image, label) if soft else labels_of(image)
                except DAMAGED:
                    raise InputError(f"{label} is damaged, or is not a PNG picture.") from None

            def checked(member: str) -> np.ndarray:
                values = pixels(member)
                if first_second is None or values.shape != AVSBENCH_SIZE:
                    check_shape(
                        f"{member} in {self._name}", values.shape[1], values.shape[0], clip, stretched=soft
                    )
                return values

            first_second = self._first_second(sequence, pixels(members[0]).shape == AVSBENCH_SIZE, clip)
            times_s = self._times_s(sequence, first_second, clip)
            if soft:
                maps = labels_as_certain(prediction_from_maps(times_s, map(checked, members)).maps)
            else:
                maps = reference_from_masks(times_s, map(checked, members)).masks
        return Reference(self._name, maps, per_second=first_second is not None)

    @contextmanager
    def _opener(self) -> Iterator[Callable[[str], IO[bytes]]]:
        if self._path.is_dir():
            yield lambda member: (self._path / member).open("rb")
        else:
            with zipfile.ZipFile(self._path) as archive:
                yield archive.open

    def _first_second(self, sequence: Sequence, has_avsbench_size: bool, clip: Clip) -> int | None:
        """The number of the first second's mask, or None if the numbers are frames.

        AVSBench-object counts from 1. AVSBench-semantic, and the predictions that either saves, count from 0.
        """
        numbers, prefix = sorted(sequence.members), sequence.prefix
        padded = any(_stem(member) != f"{prefix}{number}" for number, member in sequence.members.items())
        if sequence.folder.name in SEMANTIC_FOLDERS:
            return 0
        if padded or prefix.lower().startswith("frame"):
            return None
        if prefix.endswith("_") and numbers[0] > 0:
            return 1
        seconds = math.ceil(clip.length_s)
        if not (1 < len(numbers) <= seconds + 1 and numbers[-1] == len(numbers) - 1):
            return None
        if has_avsbench_size or len(numbers) >= math.floor(clip.length_s):
            return 0
        raise InputError(
            f"{sequence.members[0]} to {sequence.members[numbers[-1]]} in {self._name} may be the first "
            "frames or the first seconds: name frames from 00000.png on, and seconds from clip_1.png on."
        )

    def _times_s(self, sequence: Sequence, first_second: int | None, clip: Clip) -> np.ndarray:
        numbers = np.array(sorted(sequence.members))
        last = f"{sequence.members[numbers[-1]]} in {self._name}"
        if first_second is None:
            frame_times_s = file_frame_times(clip)
            if numbers[-1] >= len(frame_times_s):
                raise InputError(
                    f"{last} is named for frame {numbers[-1]}, but the frames of {clip.name} run from 0 to "
                    f"{len(frame_times_s) - 1}."
                )
            return frame_times_s[numbers]
        times_s = numbers + 1 - first_second - AVSBENCH_LAG_S
        if times_s[-1] > clip.length_s + 1:
            raise InputError(
                f"{last} is named for second {numbers[-1]}, but {clip.name} is {clip.length_s:.1f} s long: "
                "to number masks by frame, name them 00000.png, 00001.png, …"
            )
        return np.minimum(times_s, clip.length_s - 1 / clip.fps)


def check_count(files: int, name: str) -> None:
    if files > MOST_FILES:
        raise LimitError(f"{name} holds more than the limit of {MOST_FILES:,} files.")


def _is_mask(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() == ".png" and not path.name.startswith(".")  # macOS adds ._ twins


def _stem(member: str) -> str:
    return PurePosixPath(member.replace("\\", "/")).stem
