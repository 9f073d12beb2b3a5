"""Grey pictures over time, kept compressed so that an hour of them fits in memory."""

from __future__ import annotations

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np


def nearest_index(times_s: np.ndarray, time_s: float) -> int:
    """The index of the time nearest to `time_s` among ascending times."""
    after = min(int(np.searchsorted(times_s, time_s)), len(times_s) - 1)
    before = max(after - 1, 0)
    return before if time_s - times_s[before] <= times_s[after] - time_s else after


def nearest_indices(times_s: np.ndarray, wanted_s: np.ndarray) -> np.ndarray:
    """As `nearest_index`, for many times."""
    return np.searchsorted((times_s[1:] + times_s[:-1]) / 2, wanted_s)


class Maps(ABC):
    """T maps of H×W uint8, each covering the whole upright picture. `np.asarray` gives all of them."""

    times_s: np.ndarray

    @abstractmethod
    def __getitem__(self, index: int) -> np.ndarray: ...

    def __len__(self) -> int:
        return len(self.times_s)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(list(self), dtype or np.uint8)

    def at(self, time_s: float) -> np.ndarray:
        """The map nearest in time."""
        return self[nearest_index(self.times_s, time_s)]


@dataclass(frozen=True, eq=False)
class MapSequence(Maps):
    """Maps that are held in memory."""

    times_s: np.ndarray = field(repr=False)
    height: int
    width: int
    packed: tuple[bytes, ...] = field(repr=False)

    def __post_init__(self) -> None:
        if self.times_s.shape != (len(self.packed),):
            raise ValueError(f"{len(self.packed)} maps need as many times, not {self.times_s.shape}")

    @classmethod
    def of(cls, times_s: np.ndarray, maps: Iterable[np.ndarray]) -> MapSequence:
        """Pack maps, which may be made one at a time."""
        packed, shape = [], (0, 0)
        for image in maps:
            shape = image.shape
            packed.append(zlib.compress(np.ascontiguousarray(image, np.uint8).data, 1))
        return cls(np.asarray(times_s, float), shape[0], shape[1], tuple(packed))

    @classmethod
    def joined(cls, parts: list[MapSequence]) -> MapSequence:
        """One sequence from parts of one size that follow each other in time."""
        times_s = np.concatenate([part.times_s for part in parts])
        return cls(times_s, parts[0].height, parts[0].width, tuple(p for part in parts for p in part.packed))

    def __getitem__(self, index: int) -> np.ndarray:
        pixels = zlib.decompressobj().decompress(self.packed[index], self.height * self.width)
        return np.frombuffer(pixels, np.uint8).reshape(self.height, self.width)
