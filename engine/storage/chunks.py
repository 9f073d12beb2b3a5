"""The vision stage's output on disk, so that a second pass, or another sound, decodes no picture again."""

from __future__ import annotations

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO
from zipfile import ZIP_STORED, ZipFile

from engine.errors import OutputError
from engine.files import cause_of
from engine.media import Clip
from engine.models import Lookup
from engine.parallel import pipelined
from engine.progress import Progress
from engine.storage.cache import cache_key, current_cache
from engine.storage.codec import DAMAGE, read_value, write_value
from engine.vision.chunks import Chunk, extracting
from engine.vision.detection import face_detector

_SIZE_BYTES = 8
_END = b"the end."  # in place of a size, so that a file that is cut between two records is not taken as whole


@dataclass(frozen=True)
class _Record:
    """With the damage that decoding has met so far."""

    chunk: Chunk
    clip_name: str
    notes: tuple[str, ...]


class StoredChunks:
    """A clip's chunks, to be gone through any number of times. Only one is in memory at once."""

    def __init__(self, clip: Clip, face_model: Lookup, progress: Progress) -> None:
        self._clip, self._face_model, self._progress = clip, face_model, progress
        self._cache, self._only, self._opened = current_cache(), list[Chunk](), ExitStack()
        self._file: IO[bytes] | None = None
        self._started: Iterator[Chunk] | None = None

    def __enter__(self) -> StoredChunks:
        with self._opened:  # undone if a step fails
            self._opened.enter_context(pipelined())
            if self._cache.size_mb > 0 and (file := self._cache.open(self._key)):
                self._file = self._opened.enter_context(file)
            else:
                self._started = self._start()
            entered = self._opened.pop_all()
        self._opened = entered
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._opened.close()

    def __iter__(self) -> Iterator[Chunk]:
        if self._only:
            return iter(self._only)
        return self._read(self._file) if self._file else self._extracted()

    @property
    def _key(self) -> str:
        return cache_key(self._clip, "vision", self._face_model.checksum)

    def _start(self) -> Iterator[Chunk]:
        detector = face_detector(self._face_model.path)
        return self._opened.enter_context(extracting(self._clip, detector, self._progress))

    def _extracted(self) -> Iterator[Chunk]:
        clip, count, chunks, self._started = self._clip, 0, self._started or self._start(), None
        file = self._opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        for chunk in chunks:
            record = io.BytesIO()
            with ZipFile(record, "w") as archive:
                write_value(archive, _Record(chunk, clip.name, tuple(clip.notes)), ZIP_STORED)
            _append(file, record.tell().to_bytes(_SIZE_BYTES) + record.getbuffer())
            count += 1
            yield chunk
        _append(file, _END)
        self._file, self._only = file, [chunk] * (count == 1)
        if file.tell() < self._cache.size_mb * 1e6 / 2:
            file.seek(0)
            self._cache.keep(self._key, lambda target: shutil.copyfileobj(file, target))

    def _read(self, file: IO[bytes]) -> Iterator[Chunk]:
        clip, count = self._clip, 0
        file.seek(0)
        with suppress(*DAMAGE):
            while (size := file.read(_SIZE_BYTES)) != _END:
                with ZipFile(io.BytesIO(file.read(min(int.from_bytes(size), 10**9)))) as archive:
                    record = read_value(archive, _Record)
                notes = (note.replace(record.clip_name, clip.name) for note in record.notes)
                clip.notes.extend(note for note in notes if note not in clip.notes)
                count += 1
                yield record.chunk
            return
        yield from islice(self._extracted(), count, None)  # the cache's copy is damaged from here on


def _append(file: IO[bytes], content: bytes) -> None:
    try:
        file.write(content)
        file.flush()
    except OSError as error:
        raise OutputError(f"The temporary folder cannot hold the analysis: {cause_of(error)}.") from error
