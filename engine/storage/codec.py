"""Dataclasses to and from a zip archive of one JSON document and NumPy arrays.

Reading builds only the types that the caller asks for, so a file cannot run code or choose a class.
"""

from __future__ import annotations

import dataclasses
import io
import json
import zlib
from collections.abc import Callable, Hashable
from functools import cache
from itertools import pairwise
from tokenize import TokenError
from typing import Any, TypeVar, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

T = TypeVar("T")

DOCUMENT = "content.json"
DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
    OSError,
    TokenError,
)
"""What zipfile, json, NumPy and pydantic raise between them when an archive is not as it was written."""


def write_value(archive: ZipFile, value: object, compression: int = ZIP_DEFLATED) -> None:
    """Store a dataclass of plain values, arrays, tuples of bytes and further such dataclasses."""
    members: dict[int, str] = {}

    def member_for(item: Any) -> str:
        if id(item) not in members:  # sources and heat share their times
            members[id(item)] = name = f"arrays/{len(members)}"
            if isinstance(item, np.ndarray):
                _write_array(archive, name, item, compression)
            else:
                _write_chunks(archive, name, item)
        return members[id(item)]

    def plain(item: Any) -> object:
        match item:
            case np.ndarray():
                return {"$array": member_for(item)}
            case (bytes(), *_):
                return {"$chunks": member_for(item)}
            case np.generic():
                return item.item()
            case BaseModel():
                return item.model_dump(mode="json")
            case dict():
                return {key: plain(each) for key, each in item.items()}
            case tuple() | list():
                return [plain(each) for each in item]
            case _ if dataclasses.is_dataclass(item):
                return {field.name: plain(getattr(item, field.name)) for field in dataclasses.fields(item)}
        return item

    archive.writestr(DOCUMENT, json.dumps(plain(value)), ZIP_DEFLATED)


def read_value(archive: ZipFile, kind: type[T], upgrade: Callable[[Any], Any] = lambda same: same) -> T:
    """What `write_value` stored, checked against `kind`'s annotations. Raises one of `DAMAGE` otherwise."""
    array_at = cache(lambda name: _read_array(archive, name))
    chunks_at = cache(lambda name: _read_chunks(archive, name))

    def resolve(node: dict[str, Any]) -> object:
        match node:
            case {"$array": str(name)}:
                return array_at(name)
            case {"$chunks": str(name)}:
                return chunks_at(name)
        return node

    document = json.loads(archive.read(DOCUMENT), object_hook=resolve)
    values: list[T] = _adapter(cast(Hashable, kind)).validate_python([upgrade(document)])
    return values[0]


@cache
def _adapter(kind: Any) -> TypeAdapter:
    # pydantic takes no config for a bare dataclass, but hands a list's config down to it.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))


def _write_array(archive: ZipFile, name: str, array: np.ndarray, compression: int = ZIP_DEFLATED) -> None:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version=(1, 0), allow_pickle=False)
    archive.writestr(f"{name}.npy", buffer.getbuffer(), compression, compresslevel=1)


def _read_array(archive: ZipFile, name: str) -> np.ndarray:
    # np.load would set aside whatever memory the header claims before it reads a byte.
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "biufc":
            raise ValueError(f"{name} does not hold numbers")
        return np.frombuffer(bytearray(member.read()), dtype).reshape(
            shape, order="F" if fortran_order else "C"
        )


def _write_chunks(archive: ZipFile, name: str, chunks: tuple[bytes, ...]) -> None:
    _write_array(archive, name, np.cumsum([0, *map(len, chunks)], dtype=np.int64))
    with archive.open(f"{name}.bin", "w", force_zip64=True) as member:
        member.writelines(chunks)


def _read_chunks(archive: ZipFile, name: str) -> tuple[bytes, ...]:
    edges = _read_array(archive, name)
    if np.any(np.diff(edges) <= 0) or edges[-1] != archive.getinfo(f"{name}.bin").file_size:
        raise ValueError(f"{name} does not match its index")
    with archive.open(f"{name}.bin") as member:
        return tuple(member.read(end - start) for start, end in pairwise(edges.tolist()))
