"""Pictures with soft edges that are painted once and then only moved.

Lengths are in picture heights, x to the right and y down. A pose is a 3×3 matrix.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

Colour: TypeAlias = Sequence[float] | np.ndarray
Points: TypeAlias = Sequence[Sequence[float]] | np.ndarray
Window: TypeAlias = tuple[slice, slice]
_SUBPIXEL_BITS = 4


def pose(
    x: float = 0, y: float = 0, angle: float = 0, wide: float = 1, tall: float | None = None
) -> np.ndarray:
    """Scale, then turn clockwise by `angle` radians, then move to (x, y)."""
    tall = wide if tall is None else tall
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[wide * cos, -tall * sin, x], [wide * sin, tall * cos, y], [0, 0, 1]])


def oval(x: float, y: float, half_width: float, half_height: float | None = None) -> np.ndarray:
    """The outline of an ellipse."""
    turn = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    return np.stack([x + half_width * np.cos(turn), y + (half_height or half_width) * np.sin(turn)], 1)


def block(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])


def rounded(corners: Points, passes: int = 3) -> np.ndarray:
    """A polygon with its corners cut again and again, which leaves a smooth outline."""
    points = np.asarray(corners, float)
    for _ in range(passes):
        following = np.roll(points, -1, 0)
        points = np.stack([3 * points + following, points + 3 * following], 1).reshape(-1, 2) / 4
    return points


def mirrored(right_half: Points) -> np.ndarray:
    """A symmetric polygon from its right half, given from top to bottom."""
    half = np.asarray(right_half, float)
    return np.vstack([half, half[::-1] * [-1, 1]])


@dataclass(frozen=True, eq=False)
class Sprite:
    """RGBA pixels, multiplied by their opacity, and the pose that takes them to the sprite's own axes."""

    pixels: np.ndarray
    from_pixels: np.ndarray

    def placed(self, to_picture: np.ndarray, size_px: tuple[int, int]) -> tuple[Window, np.ndarray] | None:
        """The part of a picture that the sprite covers, and its pixels there; None if it covers none."""
        matrix = (to_picture @ self.from_pixels)[:2]
        height, width = self.pixels.shape[:2]
        corners = matrix @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
        x0, y0 = np.maximum(corners.min(1), 0).astype(int).tolist()
        x1, y1 = np.minimum(corners.max(1) + 1, size_px).astype(int).tolist()
        if x1 <= x0 or y1 <= y0:
            return None
        matrix[:, 2] -= x0, y0
        return (slice(y0, y1), slice(x0, x1)), cv2.warpAffine(self.pixels, matrix, (x1 - x0, y1 - y0))

    def paste(self, picture: np.ndarray, to_picture: np.ndarray) -> None:
        """Draw over an RGBA picture, in place."""
        if placed := self.placed(to_picture, (picture.shape[1], picture.shape[0])):
            window, pixels = placed
            clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(pixels, 3)), cv2.COLOR_GRAY2RGBA)
            picture[window] = cv2.add(cv2.multiply(picture[window], clear, scale=1 / 255), pixels)


class Canvas:
    """Paints one sprite within the bounds (x0, y0, x1, y1)."""

    def __init__(self, bounds: tuple[float, float, float, float], px_per_unit: float) -> None:
        self.px_per_unit = px_per_unit
        self.corner = np.array(bounds[:2]) - 2 / px_per_unit
        width, height = ((np.array(bounds[2:]) - self.corner) * px_per_unit + 3).astype(int)
        self.paint = np.zeros((height, width, 4), np.float32)

    def fill(
        self, outline: Points, colour: Colour, *, relief: float = 0, soft: float = 0, opacity: float = 1
    ) -> None:
        """Add a shape. `relief` is how far from its edge it curves away from the light; `soft` blurs it."""
        cover = self._cover(outline, None, soft)
        self._lay(cover * opacity, np.asarray(colour, np.float32) * self._lit(cover, relief))

    def tint(self, outline: Points, colour: Colour, *, soft: float = 0, opacity: float = 1) -> None:
        """Colour what is already painted inside a shape."""
        self._lay(self._cover(outline, None, soft) * opacity, np.asarray(colour), inside=True)

    def line(self, points: Points, colour: Colour, width: float, *, opacity: float = 1) -> None:
        self._lay(self._cover(points, width, 0) * opacity, np.asarray(colour))

    def shade(self, relief: float) -> None:
        """Light everything painted so far as one rounded body."""
        self.paint[..., :3] *= self._lit(self.paint[..., 3:], relief)

    def roughen(self, grain: np.ndarray, amount: float) -> None:
        """Vary the brightness by a texture of mean 0 and deviation 1 that is one unit wide."""
        height, width = self.paint.shape[:2]
        matrix = pose(wide=self.px_per_unit / len(grain))[:2]
        texture = cv2.warpAffine(grain, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        self.paint[..., :3] *= 1 + amount * texture[..., None]

    def sprite(self) -> Sprite:
        opacity = 255 * self.paint[..., 3:]
        pixels = np.dstack([self.paint[..., :3].clip(0, opacity), opacity]).round().astype(np.uint8)
        return Sprite(pixels, pose(self.corner[0], self.corner[1], wide=1 / self.px_per_unit))

    def _cover(self, points: Points, line_width: float | None, soft: float) -> np.ndarray:
        cover = np.zeros(self.paint.shape[:2], np.uint8)
        fixed = [((points - self.corner) * self.px_per_unit * 2**_SUBPIXEL_BITS).round().astype(np.int32)]
        if line_width is None:
            cv2.fillPoly(cover, fixed, 255, cv2.LINE_AA, _SUBPIXEL_BITS)
        else:
            width_px = line_width * self.px_per_unit
            level = 255 * min(width_px, 1)
            cv2.polylines(cover, fixed, False, level, max(1, int(width_px)), cv2.LINE_AA, _SUBPIXEL_BITS)
        share = cover.astype(np.float32) / 255
        return (self._blurred(share, soft) if soft else share)[..., None]

    def _blurred(self, image: np.ndarray, sigma: float) -> np.ndarray:
        side = 2 * round(sigma * self.px_per_unit) + 1
        for _ in range(3):
            image = cv2.blur(image, (side, side), borderType=cv2.BORDER_CONSTANT)
        return image

    def _lit(self, cover: np.ndarray, relief: float) -> np.ndarray | float:
        if not relief:
            return 1.0
        height = self._blurred(np.ascontiguousarray(cover[..., 0]), relief)
        down, across = np.gradient(height * np.float32(relief * self.px_per_unit))
        return (0.6 + 0.42 * height + 0.3 * across + 0.35 * down)[..., None]

    def _lay(self, cover: np.ndarray, colour: np.ndarray, inside: bool = False) -> None:
        opacity = self.paint[..., 3:]
        self.paint[..., :3] += cover * ((colour * opacity if inside else colour) - self.paint[..., :3])
        if not inside:
            opacity += cover * (1 - opacity)
