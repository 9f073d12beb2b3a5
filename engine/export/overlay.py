"""The video with the result drawn on it."""

from __future__ import annotations

from pathlib import Path

from engine.export.frames import write_with_sound
from engine.export.job import Export
from engine.media.encode import FINE
from engine.render.overlay import draw_overlay


def write(export: Export, target: Path) -> None:
    frames = (
        (time_s, draw_overlay(frame, time_s, export.location, export.style))
        for time_s, frame in export.clip.frames()
    )
    write_with_sound(target, export.clip, frames, FINE, export.progress)
