"""The pieces that every page is laid out from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.render.diagnostics import how_it_works
from engine.render.html import panel_html
from engine.results import Location
from engine.server import Job
from engine.server.markup import Row, answer_html, card_html, notice_html, table_html
from engine.server.presentation import Panel
from engine.server.sentences import length_text
from engine.server.session import ClipSession
from engine.storage.request import Request
from engine.storage.work import part_of, renamed
from pages.parts.progress import outcome

if TYPE_CHECKING:
    import plotly.graph_objects as go

_CHART_CONFIG = {"displayModeBar": False}


@dataclass(frozen=True)
class Areas:
    """Made in one order on every run, so that the player keeps its place and plays on."""

    head: DeltaGenerator
    above: DeltaGenerator
    main: DeltaGenerator
    side: DeltaGenerator
    below: DeltaGenerator


def areas() -> Areas:
    head, above = st.container(key="head"), st.container()
    main, side = st.container(key="columns").columns([3.3, 1], gap="medium")
    return Areas(head, above, main, side, st.container())


def show_answer(headline: str, detail: str, notes: Iterable[str] = ()) -> None:
    st.html(answer_html(headline, detail) + "".join(map(notice_html, notes)))


def show_table(rows: Sequence[Row]) -> None:
    if rows:
        st.html(table_html(rows))


def show_charts(charts: Mapping[str, go.Figure]) -> None:
    """Side by side, each under its title. Titles are the app's own text."""
    for column, (title, chart) in zip(
        st.columns(len(charts) or 1, gap="medium"), charts.items(), strict=False
    ):
        column.subheader(title, anchor=False)
        column.plotly_chart(chart, key=f"chart-{title}", config=_CHART_CONFIG)


def show_diagnostics(location: Location, key: str) -> None:
    """How a method came to its result."""
    panels = how_it_works(location)
    if not panels:
        st.caption("This method has no steps to show.")
    for first in range(0, len(panels), 2):
        for column, panel in zip(st.columns(2, gap="medium"), panels[first : first + 2], strict=False):
            if panel.figure is None:
                column.html(panel_html(panel))  # `st.image` would serve it at an address open to anyone
            else:
                column.html(card_html(panel.title, ""))
                column.plotly_chart(panel.figure, key=f"{key}-{panel.title}", config=_CHART_CONFIG)
                column.html(card_html("", panel.caption))


def result_panel(session: ClipSession, job: Job | None, title: str = "", *, edited: bool = True) -> Panel:
    """A panel with the job's result, or with as much of it as there is."""
    if job is None:
        return Panel(title=title)
    if job.state == "done":
        location = session.work.edited(job.result()) if edited else job.result()
        return Panel(
            title=title, note="" if location.found else "No visible source", layer=session.layer(location)
        )
    if job.finished or (partial := job.update.partial) is None:
        return Panel(title=title, note="No result" if job.finished else "Working…")
    done_s = partial.heat.times_s[-1] - session.clip.start_s
    is_whole = done_s > session.clip.duration_s - 1
    note = (
        "Outlines are on their way"
        if is_whole
        else f"The first {length_text(done_s)}; the rest is on its way"
    )
    return Panel(title=title, note=note, layer=session.layer(partial))


def answer(
    session: ClipSession, request: Request | None, doing: str, slot: str | None = None
) -> tuple[Job | None, Any]:
    """Ask, with the preview made alongside, and show the progress.

    The result, once it is there, is an `Offset` for sync, and else a `Location` with the visitor's names.
    It has their edits too, unless it is for a `slot` of Compare, which judges the methods themselves.
    """
    if request is None:
        return None, None
    session.previews(session.shifted_clip if request.task == "sync" else session.clip)
    job = session.ask(request, slot or request.task)
    # The next run stores the result of a job that ends only now, and opens the audio track that it chose.
    result = outcome(job, doing)
    moved = part_of(session.work.clip) != part_of(session.clip)
    if moved or (result is not None and session.work.result(request) is None):
        st.rerun()
    if not isinstance(result, Location):
        return job, result
    return job, renamed(result, session.work.names) if slot else session.work.named(result)


def undo_buttons(session: ClipSession, *names: str, then: Callable[[], None] = lambda: None) -> None:
    """Undo and Redo, with their keys, for what `session.edit` did to these fields of the work."""

    def step(act: Callable[..., None]) -> None:
        act(*names)
        then()

    for act, possible, keys in (
        (session.undo, session.history.can_undo, "Z"),
        (session.redo, session.history.can_redo, "Shift+Z"),
    ):
        name = act.__name__
        shown: dict[str, Any] = {
            "icon": f":material/{name}:",
            "help": f"Ctrl+{keys}",
            "shortcut": f"Mod+{keys}",
        }
        disabled = not possible(session.work, names)
        st.button(name.title(), key=name, on_click=step, args=(act,), disabled=disabled, **shown)
