"""Read a text file that another program wrote."""

from __future__ import annotations

import codecs
import os
from pathlib import Path

from engine.errors import InputError, LimitError
from engine.files import cause_of

LARGEST_MB = 16


def read_text(path: str | os.PathLike[str]) -> str:
    """The file's text, as from `decoded_text`."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            return decoded_text(file.read(LARGEST_MB * 10**6 + 1), path.name)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {cause_of(error)}.") from None


def decoded_text(content: bytes, name: str) -> str:
    """UTF-8 or UTF-16, with every line ending in \\n. `name` is what messages call it.

    Bytes of an older code page are kept as surrogates, which `errors="surrogateescape"` writes back.
    """
    if len(content) > LARGEST_MB * 10**6:
        raise LimitError(f"{name} is larger than the limit of {LARGEST_MB} MB.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        text = content.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise InputError(f"{name} is not a text file: save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
