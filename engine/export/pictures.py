"""A clip's sequence of PNG masks, in a data set's folder or in a zip."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from engine.errors import OutputError
from engine.files import whole_or_nothing
from engine.media import Clip

_MARK = "soundsight clip"  # a PNG text key; its value is the clip's fingerprint


def write_pictures(
    target: Path, folder: str, pictures: Iterable[tuple[str, Image.Image]], clip: Clip
) -> None:
    """Write (name, picture) pairs into `folder` within `target`. The rest of `target` is left alone.

    Only an earlier export of the same clip is replaced: anything else may be a data set's ground truth.
    """
    zipped, text = target.suffix.lower() == ".zip", PngInfo()
    replaced = target if zipped else target / folder
    if replaced.exists() and not _is_export_of(clip, _members(replaced) if zipped else _files(replaced)):
        raise OutputError(
            f"{replaced} holds files that soundsight did not export from this {clip.name}: "
            "move it away, or export to another place."
        )
    text.add_text(_MARK, clip.fingerprint)
    with whole_or_nothing(replaced) as draft:
        if zipped:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, picture in pictures:
                    with archive.open(f"{folder}/{name}", "w") as entry:
                        picture.save(entry, "PNG", compress_level=1, pnginfo=text)
        else:
            draft.mkdir()
            for name, picture in pictures:
                picture.save(draft / name, "PNG", compress_level=1, pnginfo=text)


def _is_export_of(clip: Clip, files: Iterator[IO[bytes]]) -> bool:
    try:
        return all(PngImageFile(file).info.get(_MARK) == clip.fingerprint for file in files)
    except (OSError, SyntaxError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


def _files(folder: Path) -> Iterator[IO[bytes]]:
    for path in folder.iterdir():
        if not path.name.startswith("."):  # file managers leave their own
            with path.open("rb") as file:
                yield file


def _members(path: Path) -> Iterator[IO[bytes]]:
    if path.stat().st_size:  # a caller's temporary file is empty
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.open, archive.namelist())
