"""A table with a row for each single sound."""

from __future__ import annotations

import csv
from pathlib import Path

from engine.export.job import Export, text_file
from engine.files import spreadsheet_safe

COLUMNS = ("source", "name", "onset_s", "offset_s", "duration_s")


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        table.writerows(
            (
                lane.id,
                spreadsheet_safe(lane.label),
                *(f"{each:.3f}" for each in (start_s, end_s, end_s - start_s)),
            )
            for start_s, end_s, lane in export.events()
        )
