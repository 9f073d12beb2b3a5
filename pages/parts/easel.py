"""Drawing on any frame: streamlit-drawable-canvas, laid over the paused player at exactly its size."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from streamlit_drawable_canvas import st_canvas

from pages.parts import jobs
from pages.parts.components import latest, news
from pages.parts.player import play, player_key
from pages.parts.presentation import Reel

Points = tuple[tuple[float, float], ...]
EASEL = "easel"


@dataclass(frozen=True)
class Brush:
    mode: Literal["freedraw", "point", "rect"]
    colour: str
    width_px: int = 2


@dataclass(frozen=True)
class Drawn:
    """What the visitor has just drawn. `points` and `width` are shares of the picture."""

    time_s: float
    points: Points
    width: float
    right_click: bool = False


@dataclass
class _Sheet:
    """A canvas reports all that is on it, sometimes again after it is gone, so each counts what was taken."""

    name: str
    key: str = field(default_factory=lambda: f"canvas-{secrets.token_hex(8)}")
    taken: int = 0


def wipe() -> None:
    """Take what was drawn off the canvas. The player still shows the reel's shapes."""
    st.session_state.wipes = st.session_state.get("wipes", 0) + 1


def easel(
    reel: Reel, outputs: Path, brush: Brush, take: Callable[[Drawn], None], *, leads: bool = True
) -> None:
    """`take` gets each new drawing, and the page then runs again."""
    frame = latest(player_key(EASEL), "frame")
    if frame is None:  # the player is new, and so is the canvas that will lie over it
        wipe()
    elif point := news(player_key(EASEL), "right_click"):
        take(Drawn(frame["time_s"], (tuple(point),), brush.width_px / frame["width_px"], right_click=True))
        st.rerun()
    with st.container(key="easel", gap=None):
        play(reel, outputs, EASEL, easel=frame or {"time_s": -1, "width_px": 0}, autoplay=False, leads=leads)
        if frame:
            with st.container(key="brush", horizontal_alignment="center"):
                _canvas(frame, brush, take, jobs.digest(outputs, frame, st.session_state.get("wipes")))


def _canvas(frame: dict[str, Any], brush: Brush, take: Callable[[Drawn], None], name: str) -> None:
    if getattr(st.session_state.get("sheet"), "name", None) != name:
        st.session_state.sheet = _Sheet(name)
    sheet = st.session_state.sheet

    def take_new(drawing: dict[str, Any]) -> bool:
        fresh, sheet.taken = drawing["objects"][sheet.taken :], max(sheet.taken, len(drawing["objects"]))
        for each in fresh:
            points = _in_shares(_points_px(each), frame["width_px"], frame["height_px"])
            take(Drawn(frame["time_s"], points, brush.width_px / frame["width_px"]))
        return bool(fresh)

    dot = brush.mode == "point"
    canvas = st_canvas(
        fill_color=brush.colour if dot else "transparent",
        stroke_color=brush.colour,
        stroke_width=0 if dot else brush.width_px,
        point_display_radius=brush.width_px // 2,
        drawing_mode=brush.mode,
        width=frame["width_px"],
        height=frame["height_px"],
        key=sheet.key,
        on_change=lambda: take_new(st.session_state[sheet.key]["drawing"]["raw"]),
    )
    if take_new(canvas.json_data):  # the callback's run was cut short
        st.rerun()


def _points_px(drawing: dict[str, Any]) -> list[tuple[float, float]]:
    """The points of a Fabric.js object."""
    left, top = drawing["left"], drawing["top"]
    match drawing["type"]:
        case "Circle":
            return [(left + drawing["radius"], top)]
        case "Rect":
            right, bottom = left + drawing["width"], top + drawing["height"]
            return [(left, top), (right, top), (right, bottom), (left, bottom)]
        case _:  # a path, whose curves have the pointer's own places as their first point
            return [(step[1], step[2]) for step in drawing["path"] if len(step) > 2]


def _in_shares(points_px: list[tuple[float, float]], width_px: int, height_px: int) -> Points:
    def share(place_px: float, side_px: int) -> float:
        return round(min(max(place_px / side_px, 0), 1), 4)

    return tuple(dict.fromkeys((share(x, width_px), share(y, height_px)) for x, y in points_px))
