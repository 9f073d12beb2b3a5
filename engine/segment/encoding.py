"""A picture as the networks see it. What they made of the latest pictures is kept."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.segment.extent import Patches
from engine.segment.geometry import size_of
from engine.segment.prompts import Prompt, Proposal

if TYPE_CHECKING:
    from engine.segment.networks import Dino, Sam

DETAILED_PX = 1024
QUICK_PX = 512  # a quarter of the cost. One point gives ragged masks here, but a box gives nearly the same
_PICTURES_KEPT = 10


@dataclass
class _Picture:
    rgb: np.ndarray
    dino: Dino
    embeddings: dict[Sam, Any] = field(default_factory=dict)

    @cached_property
    def patches(self) -> Patches:
        return self.dino.patches(self.rgb)

    def embedding(self, sam: Sam) -> Any:
        if sam not in self.embeddings:
            self.embeddings[sam] = sam.embed(self.rgb)
        return self.embeddings[sam]


@dataclass(frozen=True)
class Encoded:
    _picture: _Picture
    _sam: Sam

    @property
    def size_px(self) -> tuple[int, int]:
        return size_of(self._picture.rgb)

    @property
    def patches(self) -> Patches:
        return self._picture.patches

    def prepare(self) -> None:
        _ = self._picture.embedding(self._sam), self.patches

    def propose(self, prompts: Sequence[Prompt], hint: np.ndarray | None = None) -> list[Proposal]:
        """Three for each prompt, of which the first is the most inclusive. `hint` is logits to start from."""
        logits, scores = self._sam.decode(self._picture.embedding(self._sam), prompts, hint)
        return [Proposal(*each, self.size_px) for each in zip(logits, scores.tolist(), strict=True)]


class Encoders:
    def __init__(self, dino: Dino, detailed: Sam, quick: Sam) -> None:
        self._dino, self._detailed, self._quick = dino, detailed, quick
        self._latest: dict[bytes, _Picture] = {}

    def detailed(self, rgb: np.ndarray) -> Encoded:
        return Encoded(self._picture(rgb), self._detailed)

    def quick(self, rgb: np.ndarray) -> Encoded:
        return Encoded(self._picture(rgb), self._quick)

    def _picture(self, rgb: np.ndarray) -> _Picture:
        key = hashlib.sha256(repr(rgb.shape).encode() + rgb.tobytes()).digest()
        picture = self._latest.pop(key, None) or _Picture(rgb, self._dino)
        self._latest = dict([*self._latest.items(), (key, picture)][-_PICTURES_KEPT:])
        return picture
