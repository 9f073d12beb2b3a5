"""A clip's frames on an even clock, each at full size and as a pyramid of smaller pictures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.media import Clip

WORK_PIXELS = 320 * 200
LARGEST_PIXELS = 1920 * 1200  # a larger picture is halved until it fits: its faces have pixels to spare
FASTEST_HZ = 32.0  # what makes a sound shows little above half of this
SHORTEST_SIDE_PX = 64  # the flow needs room for its patches


@dataclass(frozen=True, eq=False)
class Frame:
    """One frame.

    Attributes
    ----------
    chroma : its U and V planes, at half of the full size.
    pyramid : the luma at full size, then halved again and again.
    grey : the luma at the work size, whose sides are multiples of 8.
    """

    chroma: tuple[np.ndarray, np.ndarray]
    pyramid: list[np.ndarray]
    grey: np.ndarray

    def rgb(self, size_px: tuple[int, int]) -> np.ndarray:
        """At an even (width, height)."""
        luma = next((each for each in self.pyramid[::-1] if each.shape[1] >= size_px[0]), self.pyramid[0])
        chroma = [cv2.resize(plane, (size_px[0] // 2, size_px[1] // 2)) for plane in self.chroma]
        return cv2.cvtColorTwoPlane(cv2.resize(luma, size_px), cv2.merge(chroma), cv2.COLOR_YUV2RGB_NV12)

    def coarse_chroma(self) -> np.ndarray:
        """(H/4, W/4, 2) U and V at a quarter of the work size."""
        height, width = self.grey.shape
        planes = [cv2.resize(plane, (width // 4, height // 4)) for plane in self.chroma]
        return cv2.blur(cv2.merge(planes), (3, 3))


def analysis_rate_hz(clip: Clip) -> float:
    return clip.fps / math.ceil(clip.fps / FASTEST_HZ)


def work_size_px(clip: Clip) -> tuple[int, int]:
    # Enlarging a small picture gives its parts more points each, but soon only costs time.
    width, height = clip.size_for(min(WORK_PIXELS, clip.width * clip.height * 3 // 4), 8)
    return max(width, SHORTEST_SIDE_PX), max(height, SHORTEST_SIDE_PX)


def read_frames(clip: Clip) -> Iterator[Frame]:
    pixels, work_px = clip.width * clip.height, work_size_px(clip)
    shrink = 2 ** max(0, math.ceil(math.log(pixels / LARGEST_PIXELS, 4)))
    width, height = (max(2, side // shrink // 2 * 2) for side in (clip.width, clip.height))
    detail_px = 2 * work_px[0], 2 * work_px[1]
    for y, u, v in clip.even_planes(analysis_rate_hz(clip), (width, height), detail_px):
        pyramid = [y]
        while pyramid[-1].shape[1] >= 1.5 * work_px[0] and min(pyramid[-1].shape) >= 4:
            pyramid.append(halved(pyramid[-1]))
        yield Frame((u, v), pyramid, cv2.resize(pyramid[-1], work_px))


def halved(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
