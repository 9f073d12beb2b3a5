"""MOTChallenge boxes. Frames, ids and pixels count from 1."""

from __future__ import annotations

from pathlib import Path

from engine.export.job import Export, text_file


def write(export: Export, target: Path) -> None:
    with text_file(target) as file:
        for seen in export.frame_boxes():
            x0, y0, x1, y1 = seen.box * (2 * export.size_px)
            box = f"{x0 + 1:.2f},{y0 + 1:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
            file.write(f"{seen.frame + 1},{seen.source.id},{box},1,-1,-1,-1\n")
