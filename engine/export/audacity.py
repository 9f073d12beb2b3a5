"""An Audacity label track: a region for each event."""

from __future__ import annotations

from pathlib import Path

from engine.export.job import Export, text_file


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        file.writelines(
            f"{start_s:.6f}\t{end_s:.6f}\t{lane.label}\n" for start_s, end_s, lane in export.events()
        )
