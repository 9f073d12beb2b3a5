"""Draw a result on a frame. Nothing here reads or writes a file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import cv2
import numpy as np

from engine.errors import InputError
from engine.render.overlay_boxes import draw_boxes, draw_name, line_width_px
from engine.render.palette import HEAT_STOPS, rgb_of, source_rgb
from engine.results import Location

View = Literal["heat", "mask", "outline", "spotlight", "boxes"]
VIEWS: tuple[View, ...] = get_args(View)

QUIET_STRENGTH = 0.45  # a source is drawn fainter while it is silent
_LEVELS = np.arange(256, dtype=np.uint8)
_STOPS = np.array([rgb_of(colour) for colour in HEAT_STOPS], np.uint8)
HEAT_COLOURS = cv2.resize(_STOPS[:, None], (1, 256))


@dataclass(frozen=True)
class OverlayStyle:
    """How a result is drawn.

    Attributes
    ----------
    threshold : from 0 to 1, the level of the heat or of a soft mask from which it is shown.
    opacity : from 0 to 1, how strongly colours cover the picture, or the spotlight darkens the rest.
    """

    view: View = "mask"
    threshold: float = 0.5
    opacity: float = 0.6

    def __post_init__(self) -> None:
        if self.view not in VIEWS:
            raise InputError(f"There is no view called {self.view!r}: choose from {', '.join(VIEWS)}.")
        if not (0 <= self.threshold <= 1 and 0 <= self.opacity <= 1):
            raise InputError("The threshold and the opacity must lie between 0 and 1.")

    @property
    def level(self) -> float:
        """A soft mask's pixels above this level are inside."""
        return min(255 * self.threshold, 254)


DEFAULT_STYLE = OverlayStyle()


def draw_overlay(frame: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> np.ndarray:
    """A copy of an H×W×3 RGB frame of any size, with the result at `time_s` drawn on it.

    Every view but `heat` draws the sources, so it leaves the picture as it is when there are none.
    """
    canvas = frame.copy()
    _PAINTERS[style.view](canvas, time_s, location, style)
    return canvas


def _heat(canvas: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> None:
    heat = _fitted(location.heat.at(time_s), canvas)
    alpha = _fade_in(heat, style.threshold, 0.25, style.opacity)
    window = _window(alpha)
    if window:
        _blend(canvas[window], cv2.applyColorMap(heat[window], HEAT_COLOURS), alpha[window])


def _mask(canvas: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> None:
    for source in location.sources:
        soft, colour = _fitted(source.masks.at(time_s), canvas), source_rgb(source.id)
        sounding = source.sounds_at(time_s)
        strength = 0.75 * style.opacity * (1 if sounding else QUIET_STRENGTH)
        alpha = _fade_in(soft, style.threshold, 0.05, strength)
        window = _window(alpha)
        if window:
            paint = np.empty_like(canvas[window])
            cv2.rectangle(paint, (0, 0), paint.shape[1::-1], colour, cv2.FILLED)
            _blend(canvas[window], paint, alpha[window])
            cv2.polylines(canvas, _edges(soft, style), True, colour, line_width_px(canvas), cv2.LINE_AA)
        if len(location.sources) > 1:
            draw_name(canvas, time_s, source)


def _outline(canvas: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> None:
    for source in location.sources:
        edges = _edges(_fitted(source.masks.at(time_s), canvas), style)
        width_px = line_width_px(canvas) * (2 if source.sounds_at(time_s) else 1)
        # A dark rim keeps the line visible on a backdrop of its own colour.
        cv2.polylines(canvas, edges, True, (20, 20, 20), width_px + 2, cv2.LINE_AA)
        cv2.polylines(canvas, edges, True, source_rgb(source.id), width_px, cv2.LINE_AA)


def _spotlight(canvas: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> None:
    if not location.sources:
        return
    lit = [
        _fade_in(source.masks.at(time_s), style.threshold, 0.05, 1 if source.sounds_at(time_s) else 0.6)
        for source in location.sources
    ]
    light = np.maximum.reduce(lit)
    halo = cv2.GaussianBlur(light, (0, 0), max(light.shape) / 80)
    light = np.maximum(light, cv2.convertScaleAbs(halo, alpha=1.2))
    darkness = 1 - (1 - style.opacity) ** 1.5
    gain = _fitted(cv2.convertScaleAbs(light, alpha=darkness, beta=255 * (1 - darkness)), canvas)
    cv2.multiply(canvas, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), canvas, 1 / 255)


def _boxes(canvas: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> None:
    draw_boxes(canvas, time_s, location.sources)


_PAINTERS: dict[View, Callable[[np.ndarray, float, Location, OverlayStyle], None]] = {
    "heat": _heat,
    "mask": _mask,
    "outline": _outline,
    "spotlight": _spotlight,
    "boxes": _boxes,
}


def _fitted(levels: np.ndarray, canvas: np.ndarray) -> np.ndarray:
    return cv2.resize(levels, canvas.shape[1::-1])


def _fade_in(levels: np.ndarray, threshold: float, width: float, strength: float) -> np.ndarray:
    """uint8 opacity that rises from nothing to `strength` over a band of levels around the threshold."""
    lowest = max(threshold - width / 2, 0)
    return cv2.LUT(
        levels, (255 * strength * np.clip((_LEVELS / 255 - lowest) / width, 0, 1)).astype(np.uint8)
    )


def _window(alpha: np.ndarray) -> tuple[slice, slice] | None:
    x, y, width, height = cv2.boundingRect(alpha)
    return (slice(y, y + height), slice(x, x + width)) if width else None


def _blend(canvas: np.ndarray, paint: np.ndarray, alpha: np.ndarray) -> None:
    weight = alpha * np.float32(1 / 255)
    canvas[:] = cv2.blendLinear(paint, canvas, weight, 1 - weight)


def _edges(soft: np.ndarray, style: OverlayStyle) -> list[np.ndarray]:
    inside = (soft > style.level).view(np.uint8)
    return cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
