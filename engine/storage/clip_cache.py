"""The cache for one clip's masks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from engine.errors import MediaError
from engine.media import Clip
from engine.results import MapSequence
from engine.storage.cache import Cache, cached, current_cache, use_cache


@dataclass(frozen=True)
class ClipCache:
    """The cache that was in use when masks were bound, which may be long before they are read."""

    clip: Clip
    cache: Cache
    file_version: tuple[int, int] | None

    @classmethod
    def of(cls, clip: Clip) -> ClipCache:
        return cls(clip, current_cache(), _version_of(clip))

    def __call__(self, question: object, compute: Callable[[], MapSequence]) -> MapSequence:
        if _version_of(self.clip) != self.file_version:
            raise MediaError(
                f"{self.clip.name} was changed or removed before its masks were made: open it again."
            )
        with use_cache(self.cache):
            return cached(self.clip, question, compute)


def _version_of(clip: Clip) -> tuple[int, int] | None:
    try:
        status = clip.path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
