"""Labelled boxes, each with the trail of its centre."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from engine.render.palette import source_rgb
from engine.results import Source

TRAIL_S = 1.0
LABEL_LETTERS = 32
INK = (20, 20, 20)


def line_width_px(canvas: np.ndarray) -> int:
    return max(1, round(max(canvas.shape) / 600))


def draw_boxes(canvas: np.ndarray, time_s: float, sources: Sequence[Source]) -> None:
    """Draw on an RGB frame in place. A source that sounds has a thick box and a filled label."""
    size_px = np.array(canvas.shape[1::-1])
    for source in sources:
        box = source.box_at(time_s)
        if box is None:
            continue
        colour, sounding = source_rgb(source.id), source.sounds_at(time_s)
        first, last = (np.reshape(box, (2, 2)) * size_px).round().astype(int).tolist()
        _draw_trail(canvas, time_s, source)
        cv2.rectangle(
            canvas, first, last, colour, line_width_px(canvas) * (2 if sounding else 1), cv2.LINE_AA
        )
        draw_name(canvas, time_s, source)


def draw_name(canvas: np.ndarray, time_s: float, source: Source) -> None:
    if box := source.box_at(time_s):
        colour, corner = source_rgb(source.id), np.multiply(box[:2], canvas.shape[1::-1]).round().astype(int)
        ink, ground = (INK, colour) if source.sounds_at(time_s) else (colour, INK)
        _draw_label(canvas, source.name, corner.tolist(), ink, ground)


def _draw_trail(canvas: np.ndarray, time_s: float, source: Source) -> None:
    first, last = np.searchsorted(source.times_s, [time_s - TRAIL_S, time_s], side="right")
    centres = source.boxes[first:last].reshape(-1, 2, 2).mean(axis=1) * canvas.shape[1::-1]
    for step, ends in enumerate(itertools.pairwise(centres)):
        if np.isfinite(ends).all():
            width_px = 1 + round(2 * line_width_px(canvas) * step / len(centres))
            start, end = np.round(ends).astype(int).tolist()
            cv2.line(canvas, start, end, source_rgb(source.id), width_px, cv2.LINE_AA)


def _draw_label(
    canvas: np.ndarray, name: str, corner: list[int], ink: tuple[int, ...], ground: tuple[int, ...]
) -> None:
    text = "".join(filter(str.isprintable, name))[:LABEL_LETTERS]
    font, scale, weight = cv2.FONT_HERSHEY_SIMPLEX, max(0.4, max(canvas.shape) / 1400), line_width_px(canvas)
    (width, height), descent = cv2.getTextSize(text, font, scale, weight)
    margin = height // 3
    width, height = width + 2 * margin, height + descent + margin
    x, y = max(0, min(corner[0], canvas.shape[1] - width)), max(0, corner[1] - height)
    cv2.rectangle(canvas, (x, y), (x + width, y + height), ground, cv2.FILLED)
    cv2.putText(
        canvas, text, (x + margin, y + height - descent - margin // 2), font, scale, ink, weight, cv2.LINE_AA
    )
