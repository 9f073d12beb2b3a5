"""The Correct page's tools."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from engine.results import Location
from engine.server.drawing import erased, source_under
from engine.server.presentation import Annotation
from engine.server.sentences import distinct
from engine.server.session import ClipSession
from engine.strokes import Extent, Stroke
from pages.parts.canvas import Brush, Drawn, clear_canvas
from pages.parts.layout import undo_buttons
from pages.parts.tab import bound

Label = Literal["source", "background"]

_COLOURS = {"source": "#19C37D", "background": "#EF4444"}
_SIGNS = {"source": "+", "background": "−"}
_EXTENTS = {"part": "A part", "object": "The object", "player": "Player with instrument"}
_LABELS: dict[Label, str] = {"source": "\\+ Source", "background": "− Background"}


@dataclass(frozen=True)
class Pen:
    """A `source` of 0 stands for whichever one the stroke lies on."""

    label: Label
    tool: str
    source: int
    width_px: int

    @property
    def brush(self) -> Brush:
        colour = "#FFFFFF80" if self.tool == "Erase" else _COLOURS[self.label]
        return Brush("point" if self.tool == "Points" else "freedraw", colour, self.width_px)

    def draw(self, session: ClipSession, location: Location | None, drawn: Drawn) -> None:
        """A click with Points lengthens the line that the same pen began on the same frame."""
        line = st.session_state.pop("line", None)
        session.refresh()
        strokes = session.work.strokes
        opposite: Label = "background" if self.label == "source" else "source"
        label = opposite if drawn.right_click else self.label
        new = Stroke(time=drawn.time_s, label=label, points=drawn.points, width=drawn.width, source=1)
        if self.tool == "Erase":
            session.edit(strokes=erased(strokes, new, session.clip))
            return clear_canvas()
        last = strokes[-1] if strokes else None
        if last and line == (self, last) and (last.time, last.label) == (new.time, label):
            strokes, new = strokes[:-1], last.model_copy(update={"points": last.points + new.points})
        else:
            new = new.model_copy(update={"source": self.source or source_under(new, location)})
        session.edit(strokes=(*strokes, new))
        if self.tool == "Points" and not drawn.right_click:
            st.session_state.line = self, new
        return None


def stroke_tools(session: ClipSession, location: Location | None, bar: Any) -> Pen:
    """What is needed while drawing goes into `bar`, right above the picture."""
    shared: dict[str, Any] = {"required": True, "persist_state": "session", "label_visibility": "collapsed"}
    label = bar.segmented_control(
        "Draw", list(_LABELS), default="source", format_func=_LABELS.__getitem__, key="pen-label", **shared
    )
    tool = bar.segmented_control(
        "Tool", ("Brush", "Points", "Erase"), default="Brush", key="pen-tool", **shared
    )
    with bar:
        undo_buttons(session, "strokes", then=clear_canvas)
    if tool == "Points":
        bar.button(
            "New line", on_click=st.session_state.pop, args=("line", None), help="Points are joined up."
        )
    _extent_control(session)
    width_px = st.slider("Brush size (px)", 2, 60, 14, 2, key="pen-width", persist_state="session")
    return Pen(label, tool, _source_box(session, location), width_px)


def _extent_control(session: ClipSession) -> None:
    """Steps between the things that the last stroke can mean, if it is a click."""
    *earlier, last = session.work.strokes or (None,)
    if last is None or not (last.is_click and last.label == "source" and session.work.clip.covers(last)):
        return
    adds = any(each and (each.source, each.time) == (last.source, last.time) for each in earlier)

    def step(extent: Extent) -> None:
        session.edit(strokes=(*earlier, last.model_copy(update={"extent": extent})))
        st.rerun()

    options = {"options": list(_EXTENTS), "format_func": _EXTENTS.__getitem__}
    bound(st.radio, "The last click selects", last.extent or ("part" if adds else "object"), step, **options)


def _source_box(session: ClipSession, location: Location | None) -> int:
    names = {stroke.source: f"Source {stroke.source}" for stroke in session.work.strokes}
    names |= {source.id: source.name for source in (location.sources if location else ())}
    new_id = max((*names, *session.work.names, *session.work.source_tracks), default=0) + 1
    names = distinct({0: "The source I draw on", **dict(sorted(names.items())), new_id: "A new source"})
    chosen = st.session_state.get(last := f"pen-source-{session.project.id}")
    index = list(names).index(chosen) if chosen in names else 0
    st.session_state[last] = st.selectbox(
        "For", list(names), index, names.__getitem__, key=session.key(names)
    )
    return st.session_state[last]


def annotations_of(strokes: Iterable[Stroke]) -> tuple[Annotation, ...]:
    """Each has a sign as well as a colour, since green and red look alike to many."""
    return tuple(
        Annotation(
            time_s=each.time,
            points=each.points,
            colour=_COLOURS[each.label],
            width=each.width,
            label=_SIGNS[each.label],
        )
        for each in strokes
    )
