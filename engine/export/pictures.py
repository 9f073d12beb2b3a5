"""A sequence of PNGs, in a folder or a zip."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from engine.files import whole_or_nothing


def write_pictures(target: Path, folder: str, pictures: Iterable[tuple[str, Image.Image]]) -> None:
    """Write (name, picture) pairs into `folder` within `target`. The rest of `target` is left alone."""
    if target.suffix.lower() == ".zip":
        with whole_or_nothing(target) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, picture in pictures:
                with archive.open(f"{folder}/{name}", "w") as entry:
                    picture.save(entry, "PNG", compress_level=1)
        return
    with whole_or_nothing(target / folder) as draft:
        draft.mkdir()
        for name, picture in pictures:
            picture.save(draft / name, "PNG", compress_level=1)
