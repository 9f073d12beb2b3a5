"""A Raven selection table: a selection for each event, over all frequencies."""

from __future__ import annotations

import csv
from pathlib import Path

from engine.export.job import Export, text_file
from engine.files import spreadsheet_safe

COLUMNS = (
    "Selection",
    "View",
    "Channel",
    "Begin Time (s)",
    "End Time (s)",
    "Low Freq (Hz)",
    "High Freq (Hz)",
    "Annotation",
)


def write(export: Export, target: Path) -> None:
    nyquist_hz = export.clip.sound_tracks[export.clip.sound_track].rate_hz / 2
    with text_file(target) as file:
        table = csv.writer(file, "excel-tab")
        table.writerow(COLUMNS)
        table.writerows(
            (
                number,
                "Spectrogram 1",
                1,
                f"{start_s:.3f}",
                f"{end_s:.3f}",
                0.0,
                nyquist_hz,
                spreadsheet_safe(lane.label),
            )
            for number, (start_s, end_s, lane) in enumerate(export.events(), 1)
        )
