"""A small square video in which one source stands still."""

from __future__ import annotations

import os
from pathlib import Path

import cv2
import numpy as np

from engine.errors import AnalysisError
from engine.export.frames import write_with_sound
from engine.media import Clip
from engine.media.encodings import PREVIEW
from engine.progress import Progress, ignore
from engine.reframing.camera import leaps_in, steadied
from engine.results import Source
from engine.results.maps import nearest_index, nearest_indices

MARGIN = 1.35
TREMOR_S = 0.06  # a box's own jitter is quicker than this
ZOOM_S = 1.0


def write_closeup(
    clip: Clip,
    source: Source,
    path: str | os.PathLike[str],
    *,
    side_px: int = 256,
    progress: Progress = ignore,
) -> Path:
    """Write an MP4 with sound that follows the source's place and size. Its zero is the clip's `start_s`."""
    times_s, seen = clip.frame_times(), np.isfinite(source.boxes[:, 0])
    if not seen.any():
        raise AnalysisError(f"{source.name} is never in the picture.")
    corners = (
        source.boxes[seen][nearest_indices(source.times_s[seen], times_s)].reshape(-1, 2, 2).astype(float)
    )
    centres = corners.mean(axis=1)
    leaps = leaps_in(centres)
    widths = MARGIN * (np.diff(corners, axis=1)[:, 0] * [1, clip.height / clip.width]).max(
        axis=1, keepdims=True
    )
    widths = steadied(np.maximum(widths, 0.02), times_s, ZOOM_S, leaps)
    views = np.hstack([steadied(centres, times_s, TREMOR_S, leaps), widths])
    # Decoded no larger than the close-up needs, which is quicker and leaves the warp nothing to alias.
    scale = min(1.0, side_px / (float(np.median(widths)) * clip.width))
    size_px = clip.size_for(round(clip.width * clip.height * scale**2))

    def close(time_s: float, frame: np.ndarray) -> tuple[float, np.ndarray]:
        x, y, width = views[nearest_index(times_s, time_s)]
        zoom = side_px / (width * size_px[0])
        shift = (side_px - 1) / 2 - zoom * (np.multiply((x, y), size_px) - 0.5)
        return time_s, cv2.warpAffine(frame, np.column_stack([zoom * np.eye(2), shift]), (side_px, side_px))

    return write_with_sound(path, clip, (close(*timed) for timed in clip.frames(size_px)), PREVIEW, progress)
