"""Files such as users bring, made from generated scenes."""

import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

STROKES = {
    "strokes": [
        {"time": 1.2, "label": "source", "points": np.linspace((0.1, 0.1), (0.15, 0.12), 14).tolist()}
    ]
}


def write_strokes(path):
    path.write_text(json.dumps(STROKES))
    return path


def write_masks(scene, folder, step=25):
    """The truth of every `step`-th frame as DAVIS names it, in `folder` and in a zip beside it. The zip."""
    folder.mkdir(parents=True)
    for index in range(0, len(scene.times_s), step):
        Image.fromarray(scene.masks_at(scene.times_s[index]).any(axis=0)).save(folder / f"{index:05}.png")
    return Path(shutil.make_archive(folder, "zip", folder))
