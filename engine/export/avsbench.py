"""AVSBench masks: for each second, a black and white PNG of the sources that sound in it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from engine.export.frames import reported
from engine.export.job import Export
from engine.export.pictures import write_pictures

SAMPLED_AT_S = 15 / 16  # into each second, as the data set's own frames are


def write(export: Export, target: Path) -> None:
    write_pictures(target, f"gt_masks/test/{export.stem}", _pictures(export))


def _pictures(export: Export) -> Iterator[tuple[str, Image.Image]]:
    clip = export.clip
    seconds = range(math.ceil(clip.start_s - SAMPLED_AT_S), math.ceil(clip.end_s - SAMPLED_AT_S))
    for time_s, second in reported(((s + SAMPLED_AT_S, s) for s in seconds), clip, export.progress):
        sounding = (
            source
            for source in export.location.sources
            if any(start_s < second + 1 and end_s > second for start_s, end_s in source.spans_s)
        )
        yield f"{export.stem}_{second + 1}.png", Image.fromarray(export.union_at(time_s, sounding))
