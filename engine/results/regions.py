"""The answer to "which of these boxes makes the sound?"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class RegionScore:
    """A box, its place in the list given, and how far its timing is above chance, in standard deviations."""

    index: int
    box: Box
    score: float
    p_value: float
    beats_chance: bool


def checked_boxes(boxes: Sequence[Sequence[float]]) -> list[Box]:
    """Raises `InputError` unless each is x0, y0, x1, y1 in normalized coordinates."""
    for box in boxes:
        if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise InputError(
                f"{list(box)} is not a box: give x0, y0, x1, y1 from 0 to 1, with x0 < x1 and y0 < y1."
            )
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes]
