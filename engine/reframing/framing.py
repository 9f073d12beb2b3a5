"""What the user asks of an auto-reframe."""

from __future__ import annotations

import re
from dataclasses import dataclass

from engine.errors import InputError

WIDEST = 10.0
SIDES_PX = (16, 8192)


@dataclass(frozen=True)
class Framing:
    """The shape of the reframed video, and how it frames people.

    Attributes
    ----------
    aspect : such as "9:16", which it is unless `size` says otherwise.
    size : such as "1080x1920" or (1080, 1920). Without one, the window's pixels are not scaled.
    tight : head and shoulders, in place of the largest window that fits.
    stack : during a quick exchange, show both people, each in half of the frame.
    """

    aspect: str | float | None = None
    size: str | tuple[int, int] | None = None
    tight: bool = False
    stack: bool = False

    def __post_init__(self) -> None:
        shape = self.shape
        if self.aspect is not None and abs(parse_aspect(self.aspect) / shape - 1) > 0.01:
            raise InputError(f"The size {self.size} does not have the aspect {self.aspect}: give only one.")

    @property
    def size_px(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        found = re.fullmatch(r"[ (\[]*(\d{1,5}) *[xX×:,*] *(\d{1,5})[ )\]]*", str(self.size))
        width, height = map(int, found.groups()) if found else (0, 0)
        if not all(SIDES_PX[0] <= side <= SIDES_PX[1] and side % 2 == 0 for side in (width, height)):
            raise InputError(
                f"The size {self.size!r} is not a width and a height such as 1080x1920, "
                f"both even and from {SIDES_PX[0]} to {SIDES_PX[1]}."
            )
        return width, height

    @property
    def shape(self) -> float:
        """Width over height."""
        if size_px := self.size_px:
            return parse_aspect(f"{size_px[0]}:{size_px[1]}")
        return parse_aspect("9:16" if self.aspect is None else self.aspect)


def parse_aspect(aspect: str | float) -> float:
    """Width over height, from "9:16", "9x16", "9/16", "2.39:1" or a number."""
    before, _, after = re.sub("[xX×/]", ":", str(aspect)).replace(",", ".").partition(":")
    try:
        width, height = float(before), float(after or 1)
    except ValueError:
        width = height = 0.0
    if not (height > 0 and 1 / WIDEST <= width / height <= WIDEST):
        raise InputError(f"The aspect {aspect!r} is not a shape such as 9:16, between 1:10 and 10:1.")
    return width / height


DEFAULT_FRAMING = Framing()
