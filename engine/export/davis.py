"""DAVIS annotations: an indexed PNG for each frame, whose values are source ids."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

from engine.export.job import Export
from engine.export.pictures import write_pictures

MASKS = "Annotations/Full-Resolution"
# The PASCAL VOC palette deals an index's bits out to red, green and blue, from their top bits down.
PALETTE = bytes(
    sum((index >> (3 * place + channel) & 1) << (7 - place) for place in range(3))
    for index in range(256)
    for channel in range(3)
)


def write(export: Export, target: Path) -> None:
    pictures = ((f"{number:05}.png", _labels(export, time_s)) for time_s, number in export.each_frame())
    write_pictures(target, f"{MASKS}/{export.stem}", pictures, export.clip)


def _labels(export: Export, time_s: float) -> Image.Image:
    labels = np.zeros(export.size_px[::-1], np.uint8)
    for source in reversed(export.location.sources):  # where masks overlap, the main source wins
        labels[export.mask_at(time_s, source)] = min(source.id, 254)
    picture = Image.fromarray(labels)
    picture.putpalette(PALETTE)
    return picture
