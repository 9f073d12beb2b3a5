"""A luma matte: ProRes 422 in MOV for an editor's program, or FFV1 if the target is Matroska."""

from __future__ import annotations

from pathlib import Path

from engine.export.frames import exported_zero_s, write_frames
from engine.export.job import Export
from engine.media.encodings import LOSSLESS_GREY, PRORES, Encoding


def write(export: Export, target: Path, encoding: Encoding = PRORES) -> None:
    clip = export.clip
    frames = ((time_s, export.matte_at(time_s, frame).alpha) for time_s, frame in clip.frames())
    encoding = LOSSLESS_GREY if target.suffix.lower() == ".mkv" else encoding
    write_frames(target, clip, frames, (), encoding, export.progress, exported_zero_s(clip))
