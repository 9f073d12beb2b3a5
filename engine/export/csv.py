"""A table with a row for each source in each frame that shows it."""

from __future__ import annotations

import csv
from pathlib import Path

from engine.export.job import Export, text_file
from engine.files import spreadsheet_safe

COLUMNS = ("frame", "time_s", "source", "name", "sounding", "activity", "x0", "y0", "x1", "y1")


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        table.writerows(
            (
                seen.frame,
                f"{seen.time_s:.4f}",
                seen.source.id,
                spreadsheet_safe(seen.source.name),
                int(seen.source.sounds_at(seen.time_s)),
                f"{seen.activity:.3f}",
                *(f"{place_px:.1f}" for place_px in seen.box * (2 * export.size_px)),
            )
            for seen in export.frame_boxes()
        )
