"""The flow's size, smoothed as `cca` smooths its map."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from engine.media import Clip
from engine.methods.paper_footage import PaperFootage
from engine.methods.paper_maps import paper_location, smoothed, source_from_heat, to_heat
from engine.methods.paper_settings import MapSettings
from engine.progress import Progress, between
from engine.results import Location
from engine.results.diagnostics import MotionDiagnostics
from engine.vision.dense_flow import flow_between, magnitude


def locate(clip: Clip, settings: MapSettings, progress: Progress) -> Location:
    """Mark what moves fastest. Raises `AnalysisError` on a still picture."""
    footage = PaperFootage.of(clip, settings.picture_pixels)
    width, height = footage.size_px
    diagnostics = MotionDiagnostics(
        np.zeros((height, width, 3), np.uint8), np.zeros((height, width), np.float32)
    )

    def speeds() -> Iterator[np.ndarray]:
        before = None
        for frame in footage.frames(between(progress, 0, 0.9), "Measuring motion", fewest=2):
            grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
            if before is None:
                diagnostics.picture[:] = frame
            else:
                speed = magnitude(flow_between(before, grey))
                diagnostics.speed[:] += speed
                yield speed
            before = grey
        yield speed  # the last frame has no next one

    heat = to_heat(footage.times_s(), smoothed(speeds(), settings.sigma_frames, settings.sigma_px))
    source = source_from_heat(heat, threshold=settings.mask_threshold)
    return paper_location("motion", clip, heat, (source,), diagnostics)
