"""The video with the result drawn on it."""

from __future__ import annotations

from pathlib import Path

from engine.export.job import Export
from engine.media.encode import REVIEW
from engine.render.overlay import draw_overlay


def write(export: Export, target: Path) -> None:
    export.write_video(
        target, lambda time_s, frame: draw_overlay(frame, time_s, export.location, export.style), REVIEW
    )
