"""A luma matte: FFV1 in Matroska, which keeps every level."""

from __future__ import annotations

from pathlib import Path

from engine.export.job import Export
from engine.media.encode import LOSSLESS_GREY, write_video


def write(export: Export, target: Path) -> None:
    frames = ((time_s, export.matte_at(time_s)) for time_s, _ in export.each_frame())
    write_video(target, frames, fps=export.clip.fps, start_s=export.clip.start_s, encoding=LOSSLESS_GREY)
