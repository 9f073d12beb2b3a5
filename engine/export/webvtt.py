"""WebVTT: a cue with the source's name for each span in which it sounds."""

from __future__ import annotations

import html
from pathlib import Path

from engine.export.job import Export, text_file


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        file.write("WEBVTT\n")
        for start_s, end_s, source in export.spans():
            name = html.escape(" ".join(source.name.split()), quote=False) or f"Source {source.id}"
            file.write(f"\n{_timestamp(start_s)} --> {_timestamp(end_s)}\n<v {name}>{name}\n")


def _timestamp(time_s: float) -> str:
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
