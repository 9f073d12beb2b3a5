"""The strokes file that `soundsight correct --strokes` reads."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from engine.files import whole_or_nothing
from engine.strokes import Stroke, strokes_json


def write_strokes(strokes: Iterable[Stroke], target: Path) -> None:
    with whole_or_nothing(target) as draft:
        draft.write_text(strokes_json(strokes), "utf-8")
