"""Drawing on any frame: streamlit-drawable-canvas, laid over the paused player at exactly its size."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st
from streamlit_drawable_canvas import st_canvas

from engine.server.jobs import digest
from engine.server.presentation import PlayerSettings
from engine.server.session import ClipSession
from pages.parts.components import latest, news
from pages.parts.player import play, player_key

Points = tuple[tuple[float, float], ...]
_MARGIN_PX = 48  # app.css cuts this off the top, with the unseen toolbar that would swallow strokes there


@dataclass(frozen=True)
class Brush:
    mode: Literal["freedraw", "point", "rect"]
    colour: str
    width_px: int = 2


@dataclass(frozen=True)
class Drawn:
    """What the visitor has just drawn. `points` and `width` are normalized coordinates."""

    time_s: float
    points: Points
    width: float
    right_click: bool = False


@dataclass
class _CanvasState:
    """A canvas reports all that is on it, sometimes again after it is gone, so each counts what was taken."""

    name: str
    key: str = field(default_factory=lambda: f"fabric-{secrets.token_hex(8)}")
    taken: int = 0


def clear_canvas() -> None:
    """Take what was drawn off the canvas. The player still shows its annotations."""
    st.session_state.clearings = st.session_state.get("clearings", 0) + 1


def paused_at(session: ClipSession) -> float | None:
    """The time of the frame that the canvas last lay over."""
    frame = latest(player_key(session.project, "canvas"), "frame")
    return frame and frame["time_s"]


def canvas(
    player: PlayerSettings,
    session: ClipSession,
    brush: Brush,
    take: Callable[[Drawn], None],
    *,
    leads: bool = True,
) -> None:
    """`take` gets each new drawing, and the page then runs again."""
    frame = latest(key := player_key(session.project, "canvas"), "frame")
    if frame is None:  # the player is new, and so is the canvas that will lie over it
        clear_canvas()
    elif point := news(key, "right_click"):
        take(Drawn(frame["time_s"], (tuple(point),), brush.width_px / frame["width_px"], right_click=True))
        st.rerun()
    with st.container(key="canvas", gap=None):
        known = frame or {"time_s": -1, "width_px": 0}
        play(player, session.project, "canvas", canvas=known, autoplay=False, leads=leads)
        if frame:
            with st.container(key="brush", horizontal_alignment="center"):
                _canvas(frame, brush, take, digest(key, frame, st.session_state.get("clearings")))


def _canvas(frame: dict[str, Any], brush: Brush, take: Callable[[Drawn], None], name: str) -> None:
    if getattr(st.session_state.get("drawing"), "name", None) != name:
        st.session_state.drawing = _CanvasState(name)
    state = st.session_state.drawing

    def take_new(drawing: dict[str, Any]) -> bool:
        fresh, state.taken = drawing["objects"][state.taken :], max(state.taken, len(drawing["objects"]))
        for each in fresh:
            points = _normalized(_points_px(each), frame["width_px"], frame["height_px"])
            take(Drawn(frame["time_s"], points, brush.width_px / frame["width_px"]))
        return bool(fresh)

    dot = brush.mode == "point"
    drawing = st_canvas(
        fill_color=brush.colour if dot else "transparent",
        stroke_color=brush.colour,
        stroke_width=0 if dot else brush.width_px,
        point_display_radius=brush.width_px // 2,
        drawing_mode=brush.mode,
        width=frame["width_px"],
        height=frame["height_px"] + _MARGIN_PX,
        key=state.key,
        on_change=lambda: take_new(st.session_state[state.key]["drawing"]["raw"]),
    )
    if take_new(drawing.json_data):  # the callback's run was cut short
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


def _normalized(points_px: list[tuple[float, float]], width_px: int, height_px: int) -> Points:
    def share(place_px: float, side_px: int) -> float:
        return round(min(max(place_px / side_px, 0), 1), 4)

    return tuple(dict.fromkeys((share(x, width_px), share(y - _MARGIN_PX, height_px)) for x, y in points_px))
