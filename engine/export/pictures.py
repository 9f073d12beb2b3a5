"""A clip's sequence of PNG masks, in a data set's folder or in a zip."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from engine.errors import OutputError
from engine.files import whole_or_nothing
from engine.media import Clip
from engine.parallel import side_by_side

_AT_ONCE = 8
_MARK = "soundsight clip"  # a PNG text key; its value is the clip's fingerprint


def write_pictures(
    target: Path, folder: str, pictures: Iterator[tuple[str, Image.Image]], clip: Clip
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
                for name, content in _encoded(pictures, text):
                    archive.writestr(f"{folder}/{name}", content)
        else:
            draft.mkdir()
            for name, content in _encoded(pictures, text):
                (draft / name).write_bytes(content)


def _encoded(pictures: Iterator[tuple[str, Image.Image]], text: PngInfo) -> Iterator[tuple[str, bytes]]:
    def encode(picture: Image.Image) -> bytes:
        picture.save(file := io.BytesIO(), "PNG", compress_level=1, compress_type=zlib.Z_RLE, pnginfo=text)
        return file.getvalue()

    while batch := dict(islice(pictures, _AT_ONCE)):
        yield from zip(batch, side_by_side(encode, batch.values()), strict=True)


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
