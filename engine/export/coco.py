"""COCO JSON: an image for each frame, a category for each source, and compressed run-length masks."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from engine.export.job import Export, text_file
from engine.files import to_json


def write(export: Export, target: Path) -> None:
    width, height = export.size_px
    write_lists(
        target,
        f"Sound sources in {export.clip.name}",
        categories=[{"id": s.id, "name": s.name, "supercategory": "source"} for s in export.location.sources],
        images=(
            {"id": n + 1, "file_name": f"{n:05}.jpg", "width": width, "height": height, "time": round(t, 6)}
            for t, n in export.frames
        ),
        annotations=_annotations(export),
    )


def write_lists(target: Path, description: str, **lists: Iterable[dict[str, object]]) -> None:
    """The lists in the order given, one entry at a time."""
    with text_file(target) as file:
        file.write('{"info": ' + to_json({"description": description}) + ', "licenses": []')
        for key, entries in lists.items():
            file.write(f',\n"{key}": [')
            file.writelines(f"{',' if k else ''}\n{to_json(entry)}" for k, entry in enumerate(entries))
            file.write("]")
        file.write("}\n")


def _annotations(export: Export) -> Iterator[dict[str, object]]:
    ids = itertools.count(1)
    for time_s, number in export.each_frame():
        for source in export.location.sources:
            mask = export.mask_at(time_s, source).view(np.uint8)
            if area := cv2.countNonZero(mask):
                yield {
                    "id": next(ids),
                    "image_id": number + 1,
                    "category_id": source.id,
                    "segmentation": {"size": mask.shape, "counts": run_length_text(mask)},
                    "area": area,
                    "bbox": cv2.boundingRect(mask),
                    "iscrowd": 0,
                    "sounding": source.sounds_at(time_s),
                }


def run_length_text(mask: np.ndarray) -> str:
    """COCO's compressed counts of an H×W uint8 mask of zeros and ones."""
    pixels = cv2.transpose(mask).ravel()
    changes = np.flatnonzero(pixels[1:] != pixels[:-1]) + 1
    runs = np.diff([0] * (1 + int(pixels[0])) + changes.tolist() + [pixels.size])  # zeros come first
    runs[3:] -= runs[1:-2].copy()  # from the fourth on, each is told as a change from the last of its colour
    letters = bytearray()
    for run in runs.tolist():
        while not -16 <= run < 16:  # five bits to a letter, lowest first; a sixth says that more follow
            letters.append(48 + 32 + run % 32)
            run //= 32
        letters.append(48 + run % 32)
    return letters.decode()
