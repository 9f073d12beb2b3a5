"""AVA-ActiveSpeaker predictions. Every row has the one label that the format allows; the score tells."""

from __future__ import annotations

import csv
from pathlib import Path

from engine.export.job import Export, text_file
from engine.files import spreadsheet_safe


def write(export: Export, target: Path) -> None:
    video = spreadsheet_safe(export.stem)
    with text_file(target) as file:
        csv.writer(file).writerows(
            (
                video,
                f"{seen.time_s:.3f}",
                *(f"{share:.4f}" for share in seen.box),
                "SPEAKING_AUDIBLE",
                f"{video}:{seen.source.id}",
                f"{seen.activity:.3f}",
            )
            for seen in export.frame_boxes()
        )
