"""Walls, views and floors, made from the CC0 and public-domain pictures inside scikit-image's wheel."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from engine.scenes.sprites import Sprite, pose

FLOOR_Y = 0.88
_HORIZON_Y = 0.76
_MARGIN = 0.12
_WALL_COLOURS = ((150, 92, 74), (82, 112, 128), (104, 122, 104), (168, 160, 148), (98, 92, 124))


@cache
def _picture(name: str) -> np.ndarray:
    data = np.frombuffer((files("skimage") / "data" / name).read_bytes(), np.uint8)
    return cv2.imdecode(data, cv2.IMREAD_COLOR_RGB).astype(np.float32)


@cache
def grain() -> np.ndarray:
    """A fine texture of mean 0 and deviation 1."""
    gravel = cv2.GaussianBlur(_picture("gravel.png")[..., 0], (0, 0), 1)
    return (gravel - gravel.mean()) / gravel.std()


def backdrop(random: np.random.Generator, aspect: float, px_per_unit: float, *, floor: bool) -> Sprite:
    """A backdrop that covers the picture and a margin around it."""
    width, height = (round((side + 2 * _MARGIN) * px_per_unit) for side in (aspect, 1))
    if random.random() < 0.6:
        bricks = _picture("brick.png").transpose(1, 0, 2)
        wall = _covering(bricks / bricks.mean(), width, height, random) ** 0.7
        paint = wall * np.array(_WALL_COLOURS[random.integers(len(_WALL_COLOURS))], np.float32)
    else:
        view = cv2.GaussianBlur(_picture("rocket.jpg"), (0, 0), 1.2)
        paint = 1.15 * _covering(view, width, height, random) + 12
    if floor:
        top = round((_HORIZON_Y + _MARGIN) * px_per_unit)
        name, colour = (("grass.png", (84, 122, 62)), ("gravel.png", (132, 124, 112)))[random.integers(2)]
        ground = cv2.resize(
            np.tile(_picture(name), (1, 2, 1)), (width, height - top), interpolation=cv2.INTER_AREA
        )
        nearness = np.linspace(0.65, 1.15, height - top, dtype=np.float32)[:, None, None]
        paint[top:] = (0.45 + 0.55 * ground / ground.mean()) * nearness * np.array(colour, np.float32)
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) for side in (width, height))
    paint *= (1.12 - 0.3 * (x + 0.15) ** 2 - 0.15 * (y[:, None] + 0.2) ** 2)[..., None]
    pixels = cv2.cvtColor(paint.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)
    return Sprite(pixels, pose(-_MARGIN, -_MARGIN, wide=1 / px_per_unit))


def _covering(picture: np.ndarray, width: int, height: int, random: np.random.Generator) -> np.ndarray:
    """A random part of a picture, enlarged to fill that size."""
    scale = min(picture.shape[1] / width, picture.shape[0] / height) * random.uniform(0.85, 1)
    part_width, part_height = int(width * scale), int(height * scale)
    y, x = random.integers(np.array(picture.shape[:2]) - (part_height, part_width) + 1)
    part = picture[y : y + part_height, x : x + part_width][:, :: random.choice([-1, 1])]
    return cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA if scale > 1 else cv2.INTER_LINEAR)
