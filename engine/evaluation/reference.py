"""The truth that a result is scored against, however it was given."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from engine.errors import InputError
from engine.media import Clip
from engine.results import MapSequence

VOID = 255
SCORING_PIXELS = 854 * 480
ASPECT_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Reference:
    """Masks of what sounds, for some or all frames.

    Attributes
    ----------
    origin : where they came from, in words.
    masks : 0 is background, 1 to 254 are objects, and 255 is left out of the scores.
    """

    origin: str
    masks: MapSequence


def reference_from_masks(times_s: Iterable[float], masks: Iterable[np.ndarray], *, origin: str) -> Reference:
    """A reference from (H, W) masks at ascending times. All take the first one's scoring size.

    A mask is boolean, or uint8 in which 0 is background, 1 to 254 are objects and 255 is void.
    """
    size_px: tuple[int, int] | None = None

    def scaled(mask: np.ndarray) -> np.ndarray:
        nonlocal size_px
        size_px = size_px or scoring_size(mask.shape[1], mask.shape[0])
        return cv2.resize(mask.astype(np.uint8), size_px, interpolation=cv2.INTER_NEAREST_EXACT)

    return Reference(origin, MapSequence.of(np.fromiter(times_s, float), map(scaled, masks)))


def scoring_size(width: int, height: int) -> tuple[int, int]:
    """The (width, height) at which masks of that size are kept and scored."""
    scale = min(1.0, math.sqrt(SCORING_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def check_shape(name: str, width: int, height: int, clip: Clip) -> None:
    """Raise `InputError` unless a picture of that size is the clip's, scaled."""
    rounding = 1 / width + 1 / height
    if abs(math.log(width * clip.height / (height * clip.width))) > ASPECT_TOLERANCE + rounding:
        raise InputError(
            f"{name} is {width}×{height}, which is not the shape of {clip.name} "
            f"({clip.width}×{clip.height} when upright): a reference must cover the whole picture."
        )


def file_frame_times(clip: Clip) -> np.ndarray:
    """The time of each frame of the whole file, which is how references number them."""
    return clip.between(0, clip.length_s).frame_times()
