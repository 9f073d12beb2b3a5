"""References and predictions from a file or folder, whichever kind it is, for one clip or for many."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from engine.errors import InputError
from engine.evaluation.boxes import BoxTable
from engine.evaluation.mattes import read_matte, read_npz
from engine.evaluation.pictures import MOST_FILES, Pictures, check_count
from engine.evaluation.prediction import Prediction
from engine.evaluation.reference import Reference
from engine.files import cause_of
from engine.media import Clip
from engine.results import MapSequence
from engine.sources.edit_files import parse_rttm, rttm_word
from engine.text import read_text

FilePath = str | os.PathLike[str]

_TABLES = (".csv", ".tsv", ".txt")
_MATTES = (".mkv", ".mp4", ".mov", ".webm", ".avi", ".m4v")
REFERENCE_SUFFIXES = (".zip", *_TABLES, *_MATTES, ".npz", ".rttm")
_OWN_OUTPUTS = ("heat.npz", "sources.rttm")  # these lie in a folder that has the video's stem


def read_reference(path: FilePath, clip: Clip, *, name: str | None = None) -> Reference:
    """Read a folder or zip of PNG masks, a matte video, a table of boxes, NumPy arrays or RTTM.

    `name` is what messages call the file. Raises a `SoundsightError` that names any mismatch with the clip.
    """
    return Annotations(path, name).reference(clip, alone=True)


def read_prediction(path: FilePath, clip: Clip, *, name: str | None = None) -> Prediction:
    """As `read_reference`, but grey levels are kept as probabilities."""
    return Annotations(path, name).prediction(clip, alone=True)


class Annotations:
    """A file or folder of references or predictions. It is listed or parsed once, however many clips it has.

    A clip's part is found by the video's stem. If the clip is `alone`, what has no name is taken for its own.
    """

    def __init__(self, path: FilePath, name: str | None = None) -> None:
        self._path = Path(path)
        self._name = name or self._path.name or str(path)
        if not self._path.exists():
            raise InputError(f"{self._name} does not exist.")
        suffixes = (Path(self._name).suffix.lower(), self._path.suffix.lower())
        self._kind = (
            "" if self._path.is_dir() else next((s for s in suffixes if s in REFERENCE_SUFFIXES), None)
        )
        if self._kind is None:
            raise InputError(
                f"{self._name} is not a reference or a prediction: give a folder or zip of PNGs, "
                "a matte video, a CSV of boxes, NumPy's .npz or RTTM."
            )

    def reference(self, clip: Clip, *, alone: bool) -> Reference:
        return self._read(clip, alone, soft=False)

    def prediction(self, clip: Clip, *, alone: bool) -> Prediction:
        read = self._read(clip, alone, soft=True)
        return Prediction(read.origin, read.masks, read.speakers)

    def _read(self, clip: Clip, alone: bool, soft: bool) -> Reference:
        """With `soft`, the masks hold probabilities in place of labels."""
        name, stem = self._name, Path(clip.name).stem
        is_own = alone or Path(name).stem == stem
        try:
            if self._kind in ("", ".zip"):
                return self._read_among(clip, stem, is_own, soft)
            if self._kind == ".rttm":
                text = read_text(self._path, name=name)
                if is_own or re.search(rf"\s{re.escape(rttm_word(stem))}(\.\w+)?\s", text):
                    return Reference(name, speakers=parse_rttm(text, name, clip.name))
            elif self._kind in _TABLES:
                if is_own or self._table.names_videos:
                    masks = self._table.masks(clip)
                    return Reference(
                        name, MapSequence.of(masks.times_s, (255 * m for m in masks)) if soft else masks
                    )
            elif is_own:
                read = read_npz if self._kind == ".npz" else read_matte
                return Reference(name, read(self._path, clip, name, soft))
        except OSError as error:
            raise InputError(f"{self._name} cannot be read: {cause_of(error)}.") from None
        raise InputError(f"{self._name} has nothing that is named {stem}.")

    def _read_among(self, clip: Clip, stem: str, is_own: bool, soft: bool) -> Reference:
        """A folder may have both maps and RTTM for a clip, but only one of each."""
        files = [each for each in self._files.get(stem, ()) if not (self._path / each).samefile(clip.path)]
        turns = [each for each in files if each.lower().endswith(".rttm")]
        others = [each for each in files if each not in turns]
        sequences = self._pictures.named(stem)
        if is_own and not (sequences or others) and len(self._pictures.sequences) == 1:
            sequences = self._pictures.sequences
        for rivals in (turns, [*others, *(str(each.folder) for each in sequences)]):
            if len(rivals) > 1:
                raise InputError(
                    f"Both {rivals[0]} and {rivals[1]} in {self._name} could be for {clip.name}."
                )
        if not (files or sequences):
            if not (self._pictures.sequences or self._files):
                raise InputError(
                    f"{self._name} holds no PNG masks named like 00000.png (DAVIS) or clip_1.png (AVSBench)."
                )
            raise InputError(f"{self._name} has nothing that is named {stem}, such as a folder of PNGs.")
        parts = {each: Annotations(self._path / each, each)._read(clip, True, soft) for each in files}
        maps = parts[others[0]] if others else Reference(self._name)
        maps = self._pictures.read(sequences[0], clip, soft=soft) if sequences else maps
        return replace(maps, origin=self._name, speakers=parts[turns[0]].speakers if turns else ())

    @cached_property
    def _table(self) -> BoxTable:
        return BoxTable(self._path, self._name)

    @cached_property
    def _pictures(self) -> Pictures:
        if self._kind == ".zip":
            return Pictures.in_zip(self._path, self._name)
        return Pictures(self._path, self._name, self._members)

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """The files of a known kind, by the stem of the video that they are named after."""
        named = defaultdict(list)
        for member in map(PurePosixPath, self._members):
            if member.suffix.lower() in REFERENCE_SUFFIXES:
                stem = member.parent.name if member.name in _OWN_OUTPUTS else member.stem
                named[stem or self._path.absolute().name].append(str(member))
        return named

    @cached_property
    def _members(self) -> list[str]:
        members = list(islice(_files_under(self._path), MOST_FILES + 1))
        check_count(len(members), self._name)
        return sorted(members)


def _files_under(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        within = Path(parent).relative_to(folder)
        yield from ((within / name).as_posix() for name in names if not name.startswith("."))
