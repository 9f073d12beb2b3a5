"""Draw a result on a frame. Nothing here reads or writes a file."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import cv2
import numpy as np

from engine.errors import InputError
from engine.render.overlay_boxes import draw_boxes, draw_name
from engine.render.palette import HEAT_STOPS, INK, rgb_of, source_rgb
from engine.render.surface import RGB_TO_RGB, Surface
from engine.results import Location

View = Literal["heat", "mask", "outline", "spotlight", "boxes"]
VIEWS: tuple[View, ...] = get_args(View)

LONGEST_MAP_PX = 960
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
    def level(self) -> int:
        """A soft mask's pixels above this level are inside."""
        return min(int(255 * self.threshold), 254)


DEFAULT_STYLE = OverlayStyle()


def draw_overlay(frame: np.ndarray, time_s: float, location: Location, style: OverlayStyle) -> np.ndarray:
    """A copy of an H×W×3 RGB frame of any size, with the result at `time_s` drawn on it.

    Every view but `heat` draws the sources, so it leaves the picture as it is when there are none.
    """
    planes = cv2.split(frame)
    draw_on(Surface(planes, RGB_TO_RGB), time_s, location, style)
    return cv2.merge(planes)


def draw_on(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    """As `draw_overlay`, in place."""
    _PAINTERS[style.view](surface, time_s, location, style)


def _heat(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    heat = _to_draw(location.heat.at(time_s), surface)
    surface.blend(_fade_in(heat, style.threshold, 0.25, style.opacity), cv2.applyColorMap(heat, HEAT_COLOURS))


def _mask(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    for source in location.sources:
        soft, colour = _to_draw(source.masks.at(time_s), surface), source_rgb(source.id)
        strength = 0.75 * style.opacity * (1 if source.sounds_at(time_s) else QUIET_STRENGTH)
        surface.blend(_fade_in(soft, style.threshold, 0.05, strength), colour)
        surface.lines(_edges_px(soft, style, surface), colour, surface.line_width_px, closed=True)
        if len(location.sources) > 1:
            draw_name(surface, time_s, source)


def _outline(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    for source in location.sources:
        edges_px = _edges_px(_to_draw(source.masks.at(time_s), surface), style, surface)
        width_px = surface.line_width_px * (2 if source.sounds_at(time_s) else 1)
        # A dark rim keeps the line visible on a background of its own colour.
        surface.lines(edges_px, INK, width_px + 2, closed=True)
        surface.lines(edges_px, source_rgb(source.id), width_px, closed=True)


def _spotlight(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    if not location.sources:
        return
    lit = [
        _fade_in(
            _to_draw(source.masks.at(time_s), surface),
            style.threshold,
            0.05,
            1 if source.sounds_at(time_s) else 0.6,
        )
        for source in location.sources
    ]
    light = np.maximum.reduce(lit)
    halo = cv2.blur(light, (max(light.shape) // 24 | 1,) * 2)
    light = np.maximum(light, cv2.convertScaleAbs(halo, alpha=1.2))
    surface.blend(cv2.convertScaleAbs(~light, alpha=1 - (1 - style.opacity) ** 1.5), (0, 0, 0))


def _boxes(surface: Surface, time_s: float, location: Location, style: OverlayStyle) -> None:
    draw_boxes(surface, time_s, location.sources)


_PAINTERS: dict[View, Callable[[Surface, float, Location, OverlayStyle], None]] = {
    "heat": _heat,
    "mask": _mask,
    "outline": _outline,
    "spotlight": _spotlight,
    "boxes": _boxes,
}


def _to_draw(levels: np.ndarray, surface: Surface) -> np.ndarray:
    """A map at the surface's size, or at a fraction of a large one's, which looks the same."""
    return cv2.resize(
        levels, (surface.size_px // math.ceil(surface.size_px.max() / LONGEST_MAP_PX)).clip(1).tolist()
    )


def _fade_in(levels: np.ndarray, threshold: float, width: float, strength: float) -> np.ndarray:
    """uint8 opacity that rises from nothing to `strength` over a band of levels around the threshold."""
    lowest = max(threshold - width / 2, 0)
    return cv2.LUT(
        levels, (255 * strength * np.clip((_LEVELS / 255 - lowest) / width, 0, 1)).astype(np.uint8)
    )


def _edges_px(soft: np.ndarray, style: OverlayStyle, surface: Surface) -> list[np.ndarray]:
    contours = cv2.findContours((soft > style.level).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]
    scale = surface.size_px / soft.shape[::-1]
    return [(cv2.approxPolyDP(each, 0.8, True)[:, 0] + 0.5) * scale for each in contours]
