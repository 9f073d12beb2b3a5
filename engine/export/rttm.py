"""RTTM: a line for each span in which something sounds, on the sound's clock as diarization has it."""

from __future__ import annotations

from pathlib import Path

from engine.export.job import Export, text_file
from engine.sources.edit_files import rttm_word


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        for start_s, end_s, lane in export.spans(as_heard=True):
            span, name = f"{start_s:.3f} {end_s - start_s:.3f}", rttm_word(lane.label)
            file.write(f"SPEAKER {rttm_word(export.stem)} 1 {span} <NA> <NA> {name} <NA> <NA>\n")
