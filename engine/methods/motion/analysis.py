"""The flow's size, smoothed as `cca` smooths its map."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from engine.audio.level import loudness_internals
from engine.media import Clip
from engine.methods.paper_footage import Footage
from engine.methods.paper_maps import smoothed, source_from_heat, to_heat
from engine.methods.paper_settings import MapSettings
from engine.progress import Progress, between
from engine.results import Location
from engine.vision.dense_flow import flow_between, magnitude


def locate(clip: Clip, settings: MapSettings, progress: Progress) -> Location:
    """Mark what moves fastest. Raises `AnalysisError` on a still picture."""
    footage = Footage.of(clip, settings.picture_pixels)
    internals = {"speed": np.zeros(footage.size_px[::-1], np.float32), **loudness_internals(clip)}

    def speeds() -> Iterator[np.ndarray]:
        before = None
        for frame in footage.frames(between(progress, 0, 0.9), "Measuring motion", fewest=2):
            grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
            if before is None:
                internals["picture"] = frame
            else:
                speed = magnitude(flow_between(before, grey))
                internals["speed"] += speed
                yield speed
            before = grey
        yield speed  # the last frame has no next one

    heat = to_heat(footage.times_s(), smoothed(speeds(), settings.sigma_frames, settings.sigma_px))
    source = source_from_heat(heat, threshold=settings.mask_threshold)
    return Location("motion", heat, (source,), internals=internals)
