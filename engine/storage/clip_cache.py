"""The cache for one clip's masks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from engine.media import Clip
from engine.results import MapSequence
from engine.storage.cache import Cache, cached, current_cache, use_cache


@dataclass(frozen=True)
class ClipCache:
    """The cache that was in use when masks were bound, which may be long before they are read."""

    clip: Clip
    cache: Cache

    @classmethod
    def of(cls, clip: Clip) -> ClipCache:
        return cls(clip, current_cache())

    def __call__(self, question: object, compute: Callable[[], MapSequence]) -> MapSequence:
        with use_cache(self.cache):
            return cached(self.clip, question, compute)
