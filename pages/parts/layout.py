"""The pieces that every page is laid out from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.render.diagnostics import how_it_works
from engine.render.html import panel_html
from engine.results import Location
from engine.server import Job
from pages.parts import jobs
from pages.parts.desk import Desk
from pages.parts.markup import Row, answer_html, card_html, notice_html, table_html
from pages.parts.presentation import Panel
from pages.parts.question import Question
from pages.parts.sentences import length_text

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


def show_insides(location: Location, key: str) -> None:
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


def result_panel(desk: Desk, job: Job | None, title: str = "") -> Panel:
    """A panel with the job's result, or with as much of it as there is."""
    if job is None:
        return Panel(title=title)
    if job.state == "done":
        note = "" if job.result().found else "No visible source"
        return Panel(title=title, note=note, layer=desk.layer(job.result()))
    if job.finished or (partial := job.update.partial) is None:
        return Panel(title=title, note="No result" if job.finished else "Working…")
    note = f"The first {length_text(partial.heat.times_s[-1] - desk.clip.start_s)}; the rest is on its way"
    return Panel(title=title, note=note, layer=desk.layer(partial))


def answer(
    desk: Desk, question: Question | None, doing: str, slot: str | None = None
) -> tuple[Job | None, Any]:
    """Ask, with the preview made alongside, and show the progress.

    The result, once it is there, is an `Offset` for sync, and else a `Location` with the visitor's names.
    """
    if question is None:
        return None, None
    desk.previews()
    job = desk.ask(question, slot)
    result = jobs.outcome(job, doing)
    if not isinstance(result, Location):
        return job, result
    if question.task == "sync" and result.offset:
        return job, replace(result.offset, notes=result.notes)
    return job, desk.named(result)
