"""The parts of a Matroska header that FFmpeg flattens or PyAV cannot reach, read and written as EBML.

The element names and numbers are those of RFC 8794 and RFC 9559.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

SEGMENT, SEEK_HEAD, SEEK, SEEK_ID, SEEK_POSITION = 0x18538067, 0x114D9B74, 0x4DBB, 0x53AB, 0x53AC
TRACKS, TRACK_ENTRY, VIDEO = 0x1654AE6B, 0xAE, 0xE0
CHAPTERS, CLUSTER, VOID, CRC_32 = 0x1043A770, 0x1F43B675, 0xEC, 0xBF
PIXEL_CROP = (0x54CC, 0x54BB, 0x54DD, 0x54AA)  # left, top, right, bottom
LARGEST_BYTES = 1 << 24  # of a header element: a larger size is damage

Element = tuple[int, bytes]


@dataclass(frozen=True)
class Header:
    """What to carry into a copy of a file.

    Attributes
    ----------
    videos : the Video element of each video track, which holds its display size and cropping.
    chapters : the Chapters element, with its editions, nesting and languages; empty if there is none.
    """

    videos: tuple[bytes, ...]
    chapters: bytes

    @classmethod
    def read(cls, file: BinaryIO) -> Header:
        found: dict[int, bytes] = {}
        for id, _, size in _segment(file):
            if id in (TRACKS, CHAPTERS) and size < LARGEST_BYTES:
                found.setdefault(id, file.read(size))
        entries = (dict(_children(entry)) for _, entry in _children(found.get(TRACKS, b"")))
        return cls(tuple(entry[VIDEO] for entry in entries if VIDEO in entry), found.get(CHAPTERS, b""))

    def crop_px(self, video: int) -> tuple[int, ...]:
        """The pixels that a player hides at the left, top, right and bottom."""
        fields = dict(_children(self.videos[video]))
        return tuple(int.from_bytes(fields.get(id, b"")) for id in PIXEL_CROP)

    @property
    def room_bytes(self) -> int:
        """The padding that a copy's header needs for `write_into`."""
        return sum(map(len, self.videos)) + len(self.chapters) + 1024

    def write_into(self, path: Path) -> None:
        """Put these elements in place of a padded copy's own. Its clusters stay where they are."""
        with path.open("r+b") as file:
            parts, places, start, end = dict[int, bytes](), dict[int, int](), None, None
            for id, position, size in _segment(file):
                start = position if start is None else start
                if id == CLUSTER:
                    end = end or position
                elif end:
                    places[id] = position - start
                elif id not in (SEEK_HEAD, VOID):
                    parts[id] = file.read(size)
            if start is None or end is None:
                return
            parts[TRACKS] = self._with_videos(parts[TRACKS])
            parts |= {CHAPTERS: self.chapters} if self.chapters else {}
            # Sizes and positions take a fixed width, so the index is as long before they are known as after.
            head_bytes, body = len(_seek_head(dict.fromkeys(parts, 0) | places)), b""
            for id, data in parts.items():
                places[id] = head_bytes + len(body)
                body += _joined([(id, data)])
            padding = bytes(end - start - head_bytes - len(body) - len(_joined([(VOID, b"")])))
            file.seek(start)
            file.write(_seek_head(places) + body + _joined([(VOID, padding)]))

    def _with_videos(self, tracks: bytes) -> bytes:
        videos, entries = list(self.videos), []
        for _, entry in _children(tracks):
            fields = [
                (id, videos.pop(0) if id == VIDEO and videos else data) for id, data in _children(entry)
            ]
            entries.append((TRACK_ENTRY, _joined(fields)))
        return _joined(entries)


def _seek_head(places: dict[int, int]) -> bytes:
    seeks = (
        _joined([(SEEK_ID, id.to_bytes(4)), (SEEK_POSITION, at.to_bytes(8))]) for id, at in places.items()
    )
    return _joined([(SEEK_HEAD, _joined((SEEK, seek) for seek in seeks))])


def _segment(file: BinaryIO) -> Iterator[tuple[int, int, int]]:
    for id, _, _ in _walk(file):
        if id == SEGMENT:
            yield from _walk(file)
            return


def _children(data: bytes) -> list[Element]:
    """Without padding, and without the checksum, which a change would make wrong."""
    file = io.BytesIO(data)
    return [(id, file.read(size)) for id, _, size in _walk(file) if id not in (VOID, CRC_32)]


def _walk(file: BinaryIO) -> Iterator[tuple[int, int, int]]:
    """The id, position and data size of each element from here on, with the file at the start of its data."""
    position, end = file.tell(), file.seek(0, io.SEEK_END)
    while position < end:
        file.seek(position)
        id, size = _variable_integer(file), _variable_integer(file)
        if not (id and size):
            return
        data_at, size = file.tell(), size ^ (1 << size.bit_length() - 1)  # less the bit that marks its width
        yield id, position, size
        position = data_at + size


def _variable_integer(file: BinaryIO) -> int:
    """Its leading zeros count its further bytes. 0 at the file's end, or at damage."""
    first = file.read(1)
    return int.from_bytes(first + file.read(8 - first[0].bit_length())) if first.strip(b"\0") else 0


def _joined(elements: Iterable[Element]) -> bytes:
    """Each size takes eight bytes."""
    return b"".join(
        id.to_bytes((id.bit_length() + 7) // 8) + (1 << 56 | len(data)).to_bytes(8) + data
        for id, data in elements
    )
