"""The Correct page's tools, and how what is drawn with them becomes strokes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import streamlit as st

from engine.results import Location
from engine.strokes import Stroke, stroke_mask
from pages.parts.aiming import source_under
from pages.parts.desk import Desk
from pages.parts.easel import Brush, Drawn, wipe
from pages.parts.presentation import Shape
from pages.parts.sentences import distinct

Label = Literal["source", "background"]
Strokes = tuple[Stroke, ...]

_COLOURS = {"source": "#19C37D", "background": "#EF4444"}
_SIGNS = {"source": "+", "background": "−"}
_LABELS: dict[Label, str] = {"source": "\\+ Source", "background": "− Not it"}
_TOOLS_HELP = "Points that you click are joined into a line. A right-click puts a dot of the opposite kind."
_ERASER_GRID_PX = 200


@dataclass(frozen=True)
class Pen:
    """A `source` of 0 stands for whichever one the stroke lies on."""

    label: Label
    tool: str
    source: int
    width_px: int

    @property
    def brush(self) -> Brush:
        colour = "transparent" if self.tool == "Erase" else _COLOURS[self.label]
        return Brush("freedraw" if self.tool == "Brush" else "point", colour, self.width_px)


@dataclass
class Sketch:
    """A desk's strokes with their history. `line_pen` is set while clicks lengthen the last stroke."""

    desk: Desk
    past: list[Strokes]
    undone: list[Strokes] = field(default_factory=list)
    line_pen: Pen | None = None
    source: int = 0

    @classmethod
    def of(cls, desk: Desk) -> Sketch:
        """After a reload, the strokes that were kept can still be undone one by one."""
        if getattr(st.session_state.get("sketch"), "desk", None) is not desk:
            strokes = desk.notes.strokes
            st.session_state.sketch = cls(desk, [strokes[:count] for count in range(len(strokes))])
        return st.session_state.sketch

    def take(self, pen: Pen, location: Location | None, drawn: Drawn) -> None:
        strokes = self.desk.notes.strokes
        opposite: Label = "background" if pen.label == "source" else "source"
        label = opposite if drawn.right_click else pen.label
        new = Stroke(time=drawn.time_s, label=label, points=drawn.points, width=drawn.width, source=1)
        new = new.model_copy(update={"source": pen.source or source_under(new, location)})
        if pen.tool == "Erase":
            self._change(tuple(stroke for stroke in strokes if not self._touches(stroke, new)))
            wipe()
        elif strokes and self.line_pen == pen and (strokes[-1].time, strokes[-1].label) == (new.time, label):
            longer = new.model_copy(update={"points": strokes[-1].points + new.points})
            self.desk.note(strokes=(*strokes[:-1], longer))
        else:
            self._change((*strokes, new))
            self.line_pen = pen if pen.tool == "Points" and not drawn.right_click else None

    def undo(self) -> None:
        self._step(self.past, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.past)

    def end_line(self) -> None:
        self.line_pen = None

    def _change(self, strokes: Strokes) -> None:
        if strokes != self.desk.notes.strokes:
            self.undone[:] = [strokes]
            self._step(self.undone, self.past, wiping=False)

    def _step(self, origin: list[Strokes], destination: list[Strokes], *, wiping: bool = True) -> None:
        if origin:
            destination.append(self.desk.notes.strokes)
            self.desk.note(strokes=origin.pop())
            self.end_line()
        if wiping:
            wipe()

    def _touches(self, stroke: Stroke, eraser: Stroke) -> bool:
        clip = self.desk.clip
        size_px = clip.size_for(_ERASER_GRID_PX**2)
        same_frame = abs(stroke.time - eraser.time) < 0.5 / clip.fps
        return same_frame and bool(np.any(stroke_mask(stroke, size_px) & stroke_mask(eraser, size_px)))


def stroke_tools(sketch: Sketch, location: Location | None) -> Pen:
    wide: dict[str, Any] = {"required": True, "width": "stretch", "persist_state": "session"}
    label = st.segmented_control(
        "Draw", list(_LABELS), default="source", format_func=_LABELS.__getitem__, key="pen-label", **wide
    )
    tool = st.segmented_control(
        "Tool", ("Brush", "Points", "Erase"), default="Brush", key="pen-tool", help=_TOOLS_HELP, **wide
    )
    width_px = st.slider("Brush size (px)", 2, 60, 14, 2, key="pen-width", persist_state="session")
    sketch.source = _source_box(sketch, location)
    with st.container(horizontal=True, wrap=False):
        _history_button("undo", "Z", sketch.undo, bool(sketch.past))
        _history_button("redo", "Shift+Z", sketch.redo, bool(sketch.undone))
    if tool == "Points":
        st.button("Start a new line", on_click=sketch.end_line, disabled=not sketch.line_pen, width="stretch")
    return Pen(label, tool, sketch.source, width_px)


def _source_box(sketch: Sketch, location: Location | None) -> int:
    names = {stroke.source: f"Source {stroke.source}" for stroke in sketch.desk.notes.strokes}
    names |= {source.id: source.name for source in (location.sources if location else ())}
    new_id = max(names, default=0) + 1
    names = distinct({0: "The source I draw on", **dict(sorted(names.items())), new_id: "A new source"})
    index = list(names).index(sketch.source) if sketch.source in names else 0
    return st.selectbox("For", list(names), index, names.__getitem__, key=sketch.desk.key(names))


def _history_button(name: str, keys: str, act: Callable[[], None], possible: bool) -> None:
    shown: dict[str, Any] = {"icon": f":material/{name}:", "help": f"Ctrl+{keys}", "width": "stretch"}
    st.button(name.title(), key=name, on_click=act, shortcut=f"Mod+{keys}", disabled=not possible, **shown)


def shapes_of(strokes: Iterable[Stroke]) -> tuple[Shape, ...]:
    """Each has a sign as well as a colour, since green and red look alike to many."""
    return tuple(
        Shape(
            time_s=each.time,
            points=each.points,
            colour=_COLOURS[each.label],
            width=each.width,
            label=_SIGNS[each.label],
        )
        for each in strokes
    )
