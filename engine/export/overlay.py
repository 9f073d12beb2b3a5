"""The video with the result drawn on it."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from engine.export.frames import exported_zero_s, write_with_sound
from engine.export.job import Export
from engine.media.encodings import REVIEW
from engine.media.pixels import Yuv
from engine.render.overlay import draw_on, draw_overlay
from engine.render.surface import RGB_TO_BT709, Surface


def write(export: Export, target: Path) -> None:
    def drawn(time_s: float, frame: np.ndarray | Yuv) -> tuple[float, np.ndarray | Yuv]:
        if not isinstance(frame, Yuv):
            return time_s, draw_overlay(frame, time_s, export.location, export.style)
        draw_on(Surface(frame, RGB_TO_BT709), time_s, export.location, export.style)
        return time_s, frame

    frames = (drawn(*timed) for timed in export.clip.native_frames())
    write_with_sound(
        target, export.clip, frames, REVIEW, export.progress, zero_s=exported_zero_s(export.clip)
    )
