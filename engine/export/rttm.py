"""RTTM: a line for each span in which a source sounds."""

from __future__ import annotations

import re
from pathlib import Path

from engine.export.job import Export, text_file


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        for start_s, end_s, source in export.spans():
            span, name = f"{start_s:.3f} {end_s - start_s:.3f}", _word(source.name) or f"source_{source.id}"
            file.write(f"SPEAKER {_word(export.stem)} 1 {span} <NA> <NA> {name} <NA> <NA>\n")


def _word(text: str) -> str:
    """Fields are split at spaces, and readers built on CSV parsers join them again between quotes."""
    return re.sub(r'[\s"\x00-\x1f]+', "_", text.strip())
