"""The truth that a result is scored against, however it was given."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from engine.errors import InputError
from engine.media import Clip
from engine.results import MapSequence
from engine.sources.edits import Speaker

VOID = 255
SCORING_PIXELS = 854 * 480
MOST_PIXELS = 8192 * 4320
AVSBENCH_LAG_S = 1 / 16  # a mask shows the picture this long before its second ends
ASPECT_TOLERANCE = 0.02
STRETCH_TOLERANCE = 0.15  # a model's sides are often rounded to a multiple of 16 or 32


def no_maps() -> MapSequence:
    return MapSequence.of(np.zeros(0), ())


@dataclass(frozen=True, eq=False)
class Reference:
    """Masks of what sounds, for some or all frames; who speaks when; or both.

    Attributes
    ----------
    origin : where they came from, in words.
    masks : 0 is background, 1 to 254 are objects, and 255 is left out of the scores.
    per_second : as in AVSBench, a mask shows what sounds at any time in its second, not only on its frame.
    """

    origin: str
    masks: MapSequence = field(default_factory=no_maps)
    speakers: tuple[Speaker, ...] = ()
    per_second: bool = False


def reference_from_masks(
    times_s: Iterable[float], masks: Iterable[np.ndarray], *, origin: str = "arrays"
) -> Reference:
    """A reference from (H, W) masks at ascending times. All take the first one's scoring size.

    A mask is boolean, or uint8 in which 0 is background, 1 to 254 are objects and 255 is void.
    """
    size_px: tuple[int, int] | None = None

    def scaled(mask: np.ndarray) -> np.ndarray:
        nonlocal size_px
        if mask.ndim != 2 or not mask.size:
            raise InputError(f"Each mask in {origin} must be H×W, not {mask.shape}.")
        size_px = size_px or scoring_size(mask.shape[1], mask.shape[0])
        return cv2.resize(mask.astype(np.uint8), size_px, interpolation=cv2.INTER_NEAREST_EXACT)

    return Reference(origin, timed_maps(times_s, map(scaled, masks), origin))


def timed_maps(times_s: Iterable[float], maps: Iterable[np.ndarray], origin: str) -> MapSequence:
    """Raises `InputError` unless there are maps, with one time for each, ascending."""
    times_s = np.fromiter(times_s, float)
    parts = [MapSequence.of(np.zeros(1), [image]) for image in maps]
    if not 0 < len(parts) == len(times_s) or not (np.diff(times_s) >= 0).all():
        raise InputError(f"{origin} has {len(parts)} maps, which need as many times in ascending order.")
    return replace(MapSequence.joined(parts), times_s=times_s)


def scoring_size(width: int, height: int) -> tuple[int, int]:
    """The (width, height) at which masks of that size are kept and scored."""
    scale = min(1.0, math.sqrt(SCORING_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def check_shape(name: str, width: int, height: int, clip: Clip, *, stretched: bool = False) -> None:
    """Raise `InputError` unless a picture of that size is the clip's, scaled or `stretched` for a model."""
    tolerance = (STRETCH_TOLERANCE if stretched else ASPECT_TOLERANCE) + 1 / width + 1 / height
    is_off = abs(math.log(width * clip.height / (height * clip.width))) > tolerance
    if is_off and not (stretched and width == height):
        raise InputError(
            f"{name} is {width}×{height}, which is not the shape of {clip.name} "
            f"({clip.width}×{clip.height} when upright): it must cover the whole picture."
        )


def file_frame_times(clip: Clip) -> np.ndarray:
    """The time of each frame of the whole file, which is how references number them."""
    return clip.between(0, clip.length_s).frame_times()
