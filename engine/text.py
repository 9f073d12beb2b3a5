"""Read a text file that another program wrote."""

from __future__ import annotations

import codecs
import json
import os
from pathlib import Path
from typing import Any

from engine.errors import InputError, LimitError
from engine.files import cause_of

LARGEST_MB = 16


def read_text(path: str | os.PathLike[str], *, name: str = "", largest_mb: int = LARGEST_MB) -> str:
    """The file's text, as from `decoded_text`."""
    path, name = Path(path), name or Path(path).name
    try:
        with path.open("rb") as file:
            return decoded_text(file.read(largest_mb * 10**6 + 1), name, largest_mb)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {cause_of(error)}.") from None


def decoded_text(content: bytes, name: str, largest_mb: int = LARGEST_MB) -> str:
    """UTF-8 or UTF-16, with every line ending in \\n. `name` is what messages call it.

    Bytes of an older code page are kept as surrogates, which `errors="surrogateescape"` writes back.
    """
    if len(content) > largest_mb * 10**6:
        raise LimitError(f"{name} is larger than the limit of {largest_mb} MB.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        text = content.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise InputError(f"{name} is not a text file: save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_list(content: bytes | str, key: str, name: str, most: int) -> list[Any]:
    """The entries of `{key: [...]}` or of the bare list. Keys are put in lower case, and nulls left out."""
    try:
        document = json.loads(content, object_pairs_hook=_with_plain_keys)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{name} is not valid JSON at {place}: {error.msg.lower()}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} cannot be read as JSON: save it as UTF-8 text.") from None
    entries = document.get(key) if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise InputError(f'{name} has no list of {key}: it should start with {{"{key}": [.')
    if len(entries) > most:
        raise LimitError(f"{name} has {len(entries):,} {key}, and the limit is {most:,}.")
    return entries


def _with_plain_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs if value is not None}
