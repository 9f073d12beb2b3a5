"""A frame to draw on, plane by plane, so that a video's own YUV needs no converting to RGB and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from engine.media.inset import Window

RGB_TO_RGB = np.eye(3, 4)
RGB_TO_BT709 = np.array(
    [[0.1826, 0.6142, 0.0620, 16], [-0.1006, -0.3386, 0.4392, 128], [0.4392, -0.3989, -0.0403, 128]]
)
FONT = cv2.FONT_HERSHEY_SIMPLEX
_SUBPIXEL_BITS = 3

Colour = Sequence[int]


class Surface:
    """Three uint8 planes of any sizes, changed in place. Places are pixels of the first; colours are RGB."""

    def __init__(self, planes: Sequence[np.ndarray], from_rgb: np.ndarray) -> None:
        self.planes, self.from_rgb = planes, from_rgb
        self.size_px = np.array(planes[0].shape[::-1])
        self.line_width_px = max(1, round(self.size_px.max() / 600))

    def blend(self, opacity: np.ndarray, paint: Colour | np.ndarray) -> None:
        """Cover it with a colour or an RGB image, by a uint8 `opacity`. Both images may have any size."""
        if not (rectangle := cv2.boundingRect(opacity))[2]:
            return
        inks = cv2.split(cv2.transform(np.array(paint, np.uint8, ndmin=3), self.from_rgb))
        for plane, ink in zip(self.planes, inks, strict=True):
            window = window_around(rectangle, opacity.shape, plane.shape, 1)
            weight = resized_part(opacity, plane.shape, window)
            kept = cv2.multiply(plane[window], cv2.bitwise_not(weight), scale=1 / 255)
            if ink.size == 1:
                cv2.addWeighted(kept, 1, weight, ink.item() / 255, 0, plane[window])
            else:
                added = cv2.multiply(resized_part(ink, plane.shape, window), weight, scale=1 / 255)
                cv2.add(kept, added, plane[window])

    def lines(self, paths_px: Sequence[np.ndarray], colour: Colour, width_px: float, *, closed: bool) -> None:
        """Each path is (N, 2), with 0 at the picture's edge."""
        for plane, scale, ink in self._inks(colour):
            points = [
                np.round((path * scale - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for path in paths_px
            ]
            cv2.polylines(
                plane, points, closed, ink, max(1, round(width_px * scale)), cv2.LINE_AA, _SUBPIXEL_BITS
            )

    def label(self, text: str, corner_px: np.ndarray, colour: Colour, ground: Colour) -> None:
        """A chip of text that stands on a point, kept inside the picture."""
        font_scale, weight = max(0.4, self.size_px.max() / 1400), self.line_width_px
        (width, height), descent = cv2.getTextSize(text, FONT, font_scale, weight)
        margin = height // 3
        glyphs = np.zeros((height + descent + margin, width + 2 * margin), np.uint8)
        cv2.putText(glyphs, text, (margin, height + margin // 2), FONT, font_scale, 255, weight, cv2.LINE_AA)
        x = max(0, min(corner_px[0], self.size_px[0] - glyphs.shape[1]))
        y = max(0, corner_px[1] - len(glyphs))
        for (plane, scale, ink), (_, _, paper) in zip(self._inks(colour), self._inks(ground), strict=True):
            chip = cv2.resize(glyphs, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            window = plane[int(y * scale) :, int(x * scale) :][: chip.shape[0], : chip.shape[1]]
            window[:] = paper + (ink - paper) / 255 * chip[: window.shape[0], : window.shape[1]]

    def _inks(self, colour: Colour) -> Iterator[tuple[np.ndarray, float, float]]:
        """Each plane, its size against the first, and the colour's level in it."""
        for plane, ink in zip(self.planes, (self.from_rgb @ [*colour, 1]).tolist(), strict=True):
            yield plane, plane.shape[1] / self.size_px[0], ink


def window_around(
    rectangle: Sequence[int], was: tuple[int, ...], shape: tuple[int, ...], margin_px: int
) -> Window:
    """Holds a rectangle of an image, once that is resized from the shape `was`. It is never empty."""
    x, y, width, height = rectangle
    first, last = np.ceil(np.array([[y - 1, x - 1], [y + height + 1, x + width + 1]]) / was * shape)
    top, left, bottom, right = np.clip([first - margin_px, last + margin_px], 0, shape).astype(int).flat
    return slice(top, bottom), slice(left, right)


def resized_part(image: np.ndarray, shape: tuple[int, ...], window: Window) -> np.ndarray:
    """A window of the image resized to `shape`, without the cost of the rest."""
    starts, stops = np.array([(each.start, each.stop) for each in window[::-1]]).T
    scales = np.divide(image.shape, shape)[::-1]
    to_image = np.column_stack([np.diag(scales), (starts + 0.5) * scales - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, (stops - starts).tolist(), None, flags, cv2.BORDER_REPLICATE)
