"""A picture that is blank but for one window, as a matte or a cut-out is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Inset:
    """Grey or RGBA `pixels` in the rows and columns `window` of a picture of (height, width) `shape`."""

    pixels: np.ndarray
    window: Window
    shape: tuple[int, ...]

    def within(self, outer: Window) -> np.ndarray:
        """The picture in a window that holds this one."""
        (rows, columns), (height, width) = outer, self.pixels.shape[:2]
        size = rows.stop - rows.start, columns.stop - columns.start
        part = np.zeros((*size, *self.pixels.shape[2:]), np.uint8)
        top, left = self.window[0].start - rows.start, self.window[1].start - columns.start
        part[top : top + height, left : left + width] = self.pixels
        return part

    def whole(self) -> np.ndarray:
        return self.within((slice(0, self.shape[0]), slice(0, self.shape[1])))
