"""Labelled boxes, each with the trail of its centre."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from engine.render.palette import INK, source_rgb
from engine.render.surface import Surface
from engine.results import Source

TRAIL_S = 1.0
LABEL_LETTERS = 32


def draw_boxes(surface: Surface, time_s: float, sources: Sequence[Source]) -> None:
    """A source that sounds has a thick box and a filled label."""
    for source in sources:
        box = source.box_at(time_s)
        if box is None:
            continue
        colour, sounding = source_rgb(source.id), source.sounds_at(time_s)
        (x0, y0), (x1, y1) = (np.reshape(box, (2, 2)) * surface.size_px).round() + 0.5
        _draw_trail(surface, time_s, source)
        outline_px = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
        surface.lines([outline_px], colour, surface.line_width_px * (2 if sounding else 1), closed=True)
        draw_name(surface, time_s, source)


def draw_name(surface: Surface, time_s: float, source: Source) -> None:
    """Above its box, if it is in the picture."""
    if box := source.box_at(time_s):
        text = "".join(filter(str.isprintable, source.name))[:LABEL_LETTERS] or str(source.id)
        colours = (INK, source_rgb(source.id)) if source.sounds_at(time_s) else (source_rgb(source.id), INK)
        surface.label(text, surface.size_px * box[:2], *colours)


def _draw_trail(surface: Surface, time_s: float, source: Source) -> None:
    """It widens towards the present, in three steps."""
    first, last = np.searchsorted(source.times_s, [time_s - TRAIL_S, time_s], side="right")
    centres_px = source.boxes[first:last].reshape(-1, 2, 2).mean(axis=1) * surface.size_px
    steps = np.array(list(itertools.pairwise(centres_px))).reshape(-1, 2, 2)
    for age, part in enumerate(np.array_split(steps, 3)):
        seen = part[np.isfinite(part).all(axis=(1, 2))]
        surface.lines(list(seen), source_rgb(source.id), 1 + age * surface.line_width_px, closed=False)
