"""Each frame cut into regions of like colour and motion."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.sparse import csc_array
from skimage.segmentation import quickshift

from engine.media import Clip
from engine.methods.cca.flow import FlowField, motion_fields
from engine.methods.cca.settings import FeatureSettings
from engine.methods.paper_footage import PaperFootage
from engine.progress import ignore
from engine.results.maps import nearest_index
from engine.vision.dense_flow import magnitude

COLOUR_RANGE = 100  # QuickShift's settings are meant for Lab, whose lightness runs to 100


@dataclass(frozen=True, eq=False)
class Regions:
    """One frame's R regions.

    Attributes
    ----------
    labels : (H, W) from 0 to R − 1.
    means : (R, up to 11) of x, y, colour, velocity's colour and acceleration's colour.
    areas_px : (R,)
    motion_px : (kinds, R) the sum over each region of the size of each kind of motion in use.
    """

    labels: np.ndarray
    means: np.ndarray
    areas_px: np.ndarray
    motion_px: np.ndarray


def motion_kinds(settings: FeatureSettings) -> tuple[str, ...]:
    return ("velocity", "acceleration") if settings.features == "both" else (settings.features,)


def cut(frame: np.ndarray, fields: Mapping[str, FlowField], index: int, settings: FeatureSettings) -> Regions:
    """Over-segment the RGB frame whose motion is at `index` in `fields`."""
    used = [fields[kind] for kind in motion_kinds(settings)]
    layers = [frame / np.float32(255)] if settings.colour else []
    pixels = cv2.merge([*layers, *(field.colours(index, settings.saturation) for field in used)])
    labels = quickshift(
        pixels * COLOUR_RANGE,
        ratio=settings.quickshift_ratio,
        kernel_size=settings.quickshift_sigma_px,
        max_dist=settings.quickshift_distance,
        convert2lab=False,
        rng=0,
    )
    count = labels.size
    members = csc_array((np.ones(count, np.float32), labels.ravel(), np.arange(count + 1)))  # (R, pixels)
    areas_px = np.bincount(labels.ravel())
    places = _places(labels.shape) * np.float32(settings.position_weight)
    sums = np.hstack([members @ places, members @ pixels.reshape(count, -1)])
    return Regions(
        labels.astype(np.min_scalar_type(len(areas_px))),
        (sums / areas_px[:, None]).astype(np.float32),
        areas_px,
        np.array([members @ magnitude(field.flow_px(index)).ravel() for field in used]),
    )


@lru_cache(maxsize=2)
def _places(shape: tuple[int, int]) -> np.ndarray:
    """(pixels, 2) the x and y of each pixel, as shares of the longer side."""
    return np.ascontiguousarray(np.indices(shape, np.float32)[::-1].reshape(2, -1).T / max(shape))


def frame_regions(clip: Clip, time_s: float, settings: FeatureSettings | None = None) -> np.ndarray:
    """(H, W) labels of the regions at one time, at the work size. Motion is scaled over nearby frames."""
    settings = settings or FeatureSettings()
    footage = PaperFootage.of(clip, settings.picture_pixels)
    reach_s = 3 / footage.rate_hz
    time_s = min(max(time_s, clip.start_s), clip.end_s)
    near = clip.between(max(clip.start_s, time_s - reach_s), min(clip.end_s, time_s + reach_s))
    frames = list(near.even_frames(footage.rate_hz, footage.size_px))
    index = nearest_index(near.start_s + np.arange(len(frames)) / footage.rate_hz, time_s)
    frames += frames[-1:] * (3 - len(frames))
    return cut(frames[index], motion_fields(frames, ignore), index, settings).labels.astype(int)
