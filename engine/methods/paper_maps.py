"""From a published method's raw maps to its result: smoothed, normalised and thresholded."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from engine.audio.level import loudness
from engine.gaussian import REACH_SIGMAS, gaussian_over_time
from engine.media import Clip
from engine.methods.paper_settings import PAPER_PIXELS
from engine.results import Location, MapSequence, Source
from engine.results.diagnostics import Diagnostics
from engine.results.location import INSIDE
from engine.results.spans import spans_where

_BLOCK_FRAMES = 64


def paper_location(
    method: str,
    clip: Clip,
    heat: MapSequence,
    sources: tuple[Source, ...],
    diagnostics: Diagnostics,
    *notes: str,
) -> Location:
    """A result whose `found` is true whatever the clip holds, with a note that says so."""
    always = f"{method} always reports a source, even when nothing visible makes the sound."
    return Location(
        method, heat, sources, loudness=loudness(clip), diagnostics=diagnostics, notes=(always, *notes)
    )


def smoothed(maps: Iterable[np.ndarray], sigma_frames: float, sigma_px: float) -> Iterator[np.ndarray]:
    """Maps under Gaussians in time and space, a few at a time. `sigma_px` is at a size of 320×240."""
    reach = math.ceil(REACH_SIGMAS * sigma_frames)
    held: list[np.ndarray] = []

    given = 0  # how many of those held are only there as the past of the others
    for image in maps:
        held.append(blurred(image, sigma_px))
        if len(held) == _BLOCK_FRAMES + 2 * reach:
            yield from gaussian_over_time(np.array(held), sigma_frames)[given : len(held) - reach]
            del held[:_BLOCK_FRAMES]
            given = reach
    if held:
        yield from gaussian_over_time(np.array(held), sigma_frames)[given:]


def blurred(image: np.ndarray, sigma_px: float) -> np.ndarray:
    """One map as float32, smoothed in space alone."""
    image = np.asarray(image, np.float32)
    sigma = sigma_px * math.sqrt(image.size / PAPER_PIXELS)
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT) if sigma else image


def to_heat(times_s: Iterable[float], maps: Iterable[np.ndarray]) -> MapSequence:
    """Pack maps that are nowhere negative, with 255 for the highest value in any. Spare times are ignored."""
    waiting = []  # each map scaled to its own peak and packed, until the clip's peak is known
    for time_s, image in zip(times_s, maps, strict=False):
        peak = float(image.max())
        levels = cv2.convertScaleAbs(image, alpha=255 / peak if peak > 1e-30 else 0)
        waiting.append((peak, MapSequence.of(np.array([time_s]), [levels])))
    highest = max(peak for peak, _ in waiting) or 1.0
    return MapSequence.of(
        np.concatenate([one.times_s for _, one in waiting]),
        (cv2.convertScaleAbs(one[0], alpha=peak / highest) for peak, one in waiting),
    )


def source_from_heat(heat: MapSequence, *, id: int = 1, threshold: float = 0.5) -> Source:
    """The pixels above the threshold as one source, which sounds whenever there are any."""
    level = math.floor(255 * threshold)
    ramp = np.interp(np.arange(256), [0, level + 0.5, 255], [0, INSIDE, 255])
    soft = np.where(np.arange(256) > level, np.ceil(ramp), np.floor(ramp)).astype(np.uint8)
    boxes, activity = np.full((len(heat), 4), np.nan), np.zeros(len(heat))

    def masks() -> Iterator[np.ndarray]:
        for index, image in enumerate(heat):
            x, y, width, height = cv2.boundingRect((image > level).view(np.uint8))
            if width:
                boxes[index] = np.divide((x, y, x + width, y + height), (heat.width, heat.height) * 2)
            activity[index] = image.max() / 255
            yield cv2.LUT(image, soft)

    packed = MapSequence.of(heat.times_s, masks())
    return Source(
        id, f"Source {id}", packed, boxes, activity, spans_where(heat.times_s, ~np.isnan(boxes[:, 0]))
    )
