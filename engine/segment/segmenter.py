"""What the rough and the fine segmenter both do, each on one RGB frame and with bool masks of its size."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from engine.segment.back_projection import ColourModel
from engine.segment.template import Template
from engine.strokes import Stroke


@dataclass(frozen=True, eq=False)
class Part:
    """Where a source's sound is made on one frame, and the (N, 4) heads of the other people there."""

    box: np.ndarray
    is_head: bool
    other_heads: np.ndarray

    @property
    def heads(self) -> np.ndarray:
        own = self.is_head and np.isfinite(self.box).all()
        return np.vstack([self.box, self.other_heads]) if own else self.other_heads


@dataclass(frozen=True, eq=False)
class ReferenceFrame:
    """A frame on which an object's mask is known."""

    rgb: np.ndarray
    mask: np.ndarray

    @cached_property
    def colours(self) -> ColourModel:
        return ColourModel.of(self.rgb, self.mask)

    @cached_property
    def template(self) -> Template:
        return Template.of(self.rgb, self.mask)


class Segmenter(Protocol):
    def grow(self, rgb: np.ndarray, part: Part) -> np.ndarray:
        """The object that a sounding part belongs to."""

    def select(self, rgb: np.ndarray, stroke: Stroke, part: Part) -> np.ndarray:
        """The object under a stroke, as far as its `extent` says. `part` is that of the stroke's source."""

    def patch(self, rgb: np.ndarray, mask: np.ndarray, stroke: Stroke, marks: np.ndarray) -> np.ndarray:
        """The pixels that a stroke adds or removes. `marks` are the `stroke_marks` of its frame."""

    def transfer(
        self, rgb: np.ndarray, reference: ReferenceFrame, shift: np.ndarray, scale: float
    ) -> np.ndarray:
        """The reference's object on another frame of its shot.

        Its sounding part has since moved by `shift`, in normalized coordinates, and grown by `scale`.
        """

    def prepare(self, rgb: np.ndarray) -> None:
        """Do ahead of time what any stroke on this frame will need."""
