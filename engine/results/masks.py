"""A source's masks before anyone has asked for them."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol, get_args

import cv2
import numpy as np

from engine.errors import InputError
from engine.results.maps import Maps, MapSequence

Quality = Literal["fine", "rough"]
QUALITIES: tuple[Quality, ...] = get_args(Quality)


class MaskMaker(Protocol):
    """The segment stage, for one clip and the sources in it."""

    @property
    def size_px(self) -> tuple[int, int]: ...

    @property
    def quality(self) -> Quality: ...

    @property
    def notes(self) -> tuple[str, ...]: ...

    def packed(self, source_id: int, index: int) -> bytes:
        """One frame's mask, as `MapSequence` holds it."""


@dataclass(frozen=True, eq=False)
class Member:
    """One of the objects in a joined source, with the fields that it had as a source."""

    masks: MapSequence | LazyMasks = field(repr=False)
    boxes: np.ndarray = field(repr=False)
    activity: np.ndarray = field(repr=False)
    kind: Literal["face", "object"]


@dataclass(frozen=True, eq=False)
class LazyMasks(Maps):
    """Masks that are made from the source's boxes, a few seconds at a time, as they are read.

    A method gives `LazyMasks(times_s)`, and `engine.with_masks` binds that to the clip. The binding is
    pickled, but never stored: it holds a path.

    Attributes
    ----------
    pinned : the masks on the frames that have strokes. The other frames of their shots follow them.
    own : the masks of a method that makes its own, which stand in the shots without strokes.
    members : for a joined source, the objects whose masks are united in the shots without strokes.
    made : every frame's mask, from `engine.make_masks`. With them, the clip is no longer needed.
    made_as : their quality; None if they only stand in until the clip is at hand.
    asked : the quality that the user asked for, if any.
    """

    times_s: np.ndarray = field(repr=False)
    pinned: MapSequence | None = None
    own: MapSequence | None = None
    members: tuple[Member, ...] = ()
    made: MapSequence | None = None
    made_as: Quality | None = None
    asked: Quality | None = None
    _binding: ClassVar[tuple[MaskMaker, int] | None] = None

    def bound(self, maker: MaskMaker, source_id: int) -> LazyMasks:
        masks = copy(self)
        object.__setattr__(masks, "_binding", (maker, source_id))
        return masks

    @property
    def maker(self) -> MaskMaker | None:
        return self._binding[0] if self._binding else None

    @property
    def width(self) -> int:
        return self.made.width if self.made else self._required()[0].size_px[0]

    @property
    def height(self) -> int:
        return self.made.height if self.made else self._required()[0].size_px[1]

    @property
    def notes(self) -> tuple[str, ...]:
        """Why the masks are rough, if fine ones were asked for."""
        return self.maker.notes if self.maker else ()

    @property
    def packed(self) -> tuple[bytes, ...]:
        return tuple(map(self.packed_at, range(len(self))))

    def __getitem__(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        packed = self.packed_at(index)
        return MapSequence(self.times_s[[index]], self.height, self.width, (packed,))[0]

    def packed_at(self, index: int) -> bytes:
        if self.made:
            return self.made.packed[index]
        maker, source_id = self._required()
        return maker.packed(source_id, index)

    def _required(self) -> tuple[MaskMaker, int]:
        if self._binding is None:
            raise InputError("These masks are made from the clip: call engine.with_masks(video, location).")
        return self._binding


def oval_masks(times_s: np.ndarray, boxes: np.ndarray, size_px: tuple[int, int]) -> MapSequence:
    """The oval in each box, which stands in for a mask where the clip is not at hand."""

    def oval(box: np.ndarray) -> np.ndarray:
        mask = np.zeros(size_px[::-1], np.uint8)
        if np.isfinite(box).all():
            corners_px = box.reshape(2, 2) * size_px
            cv2.ellipse(mask, (corners_px.mean(axis=0) - 0.5, corners_px[1] - corners_px[0], 0), 255, -1)
        return mask

    return MapSequence.of(times_s, map(oval, boxes))
