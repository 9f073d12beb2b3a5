"""AVSBench masks: for each second, a black and white PNG of the sources that sound in it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
from PIL import Image

from engine.errors import AnalysisError
from engine.export.job import Export
from engine.export.pictures import write_pictures
from engine.files import safe_name
from engine.progress import reported

MASKS = "gt_masks/test"
SIZE_PX = (224, 224)  # whatever the video's shape: the loaders do not resize
SAMPLED_AT_S = 15 / 16  # into each second, as the data set's own frames are


def write(export: Export, target: Path) -> None:
    """With a category in the layout of the single-source set (S4), and without one in that of MS3."""
    if not export.location.found:
        raise AnalysisError(
            f"No source was found in {export.clip.name}, and black masks would pass for ground truth: "
            "mark the source with strokes."
        )
    category = f"{safe_name(export.category)}/" if export.category else ""
    write_pictures(target, f"{MASKS}/{category}{export.stem}", _pictures(export), export.clip)


def _pictures(export: Export) -> Iterator[tuple[str, Image.Image]]:
    clip = export.clip
    seconds = range(math.ceil(clip.start_s - SAMPLED_AT_S), math.ceil(clip.end_s - SAMPLED_AT_S))
    for time_s, second in reported(((s + SAMPLED_AT_S, s) for s in seconds), clip, export.progress):
        sounding = (
            source
            for source in export.location.sources
            if any(start_s < second + 1 and end_s > second for start_s, end_s in source.spans_s)
        )
        covered = cv2.resize(export.union_at(time_s, sounding), SIZE_PX, interpolation=cv2.INTER_AREA)
        mask = cv2.threshold(covered, 127, 255, cv2.THRESH_BINARY)[1]
        yield f"{export.stem}_{second + 1}.png", Image.fromarray(mask)
