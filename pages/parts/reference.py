"""The masks that results are scored against: choosing them, and showing the scores."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from engine.evaluation import Outline, Reference, Scores, reference_from_outlines, score
from engine.render.charts import hit_ratio, precision_recall
from engine.results import Location
from pages.parts import jobs, tasks
from pages.parts.components import upload_button
from pages.parts.desk import Desk
from pages.parts.easel import Brush, Drawn, easel, wipe
from pages.parts.layers import content_key
from pages.parts.markup import card_html
from pages.parts.presentation import Panel, Reel, Shape
from pages.parts.sentences import counted

if TYPE_CHECKING:
    import plotly.graph_objects as go

_COLOUR = "#F0E442"


def scores_of(desk: Desk, locations: Mapping[str, Location], slot: str) -> dict[str, Scores]:
    """Each result's scores by its title, once all are there. Until then their progress is shown."""
    _take_new_reference(desk)
    if (reference := desk.reference) is None:
        return {}
    scores, truth_key = {}, hash((reference.masks.times_s.tobytes(), reference.masks.packed))
    for k, (title, location) in enumerate(locations.items()):
        key = desk.key(truth_key, content_key(location))
        job = jobs.ask(f"{slot}-score-{k}", key, partial(score, reference, location))
        if scored := jobs.outcome(job, f"Scoring result {k + 1}", cancellable=False):
            scores[title] = scored
    return scores if len(scores) == len(locations) else {}


def score_table(scores: Mapping[str, Scores]) -> list[dict[str, str | float]]:
    return [{"Result": title, **each.figures()} for title, each in scores.items()]


def score_charts(scores: Mapping[str, Scores]) -> dict[str, go.Figure]:
    return (
        {"Precision and recall": precision_recall(scores), "Hit ratio": hit_ratio(scores)} if scores else {}
    )


def reference_menu(desk: Desk, reel: Reel) -> None:
    """Upload a reference, or draw one."""
    if desk.reference is None:
        st.caption("Scores and charts need a reference: masks or boxes that say where the source really is.")
    if not (menu := st.expander("Upload or draw a reference", key="reference", on_change="rerun")).open:
        return

    with menu:
        if desk.reference:
            st.html(card_html("", f"In use: {desk.reference.origin}, on {len(desk.reference.masks)} frames."))
        if upload := upload_button("Upload a zip of PNG masks, a matte video or a table of boxes", "masks"):
            _replace_reference(desk, partial(tasks.read_uploaded_reference, *upload, desk.clip))
            st.rerun()
        _drawing(desk, reel)


def _drawing(desk: Desk, reel: Reel) -> None:
    def add(drawn: Drawn) -> None:
        if len(drawn.points) >= 3:
            desk.note(outlines=(*desk.notes.outlines, Outline(drawn.time_s, drawn.points)))

    def undo() -> None:
        desk.note(outlines=desk.notes.outlines[:-1])
        wipe()

    outlines = tuple(outline for outline in desk.notes.outlines if desk.clip.covers(outline.time_s))
    read = partial(reference_from_outlines, outlines, desk.clip, origin="what you drew")
    st.caption("Or draw around whatever sounds, on a few frames.")
    with st.container(horizontal=True):
        tool = st.segmented_control(
            "Tool", ("Box", "Outline"), default="Box", required=True, label_visibility="collapsed"
        )
        st.button("Undo", icon=":material/undo:", on_click=undo, disabled=not outlines)
        label = f"Score against {counted(len(outlines), 'shape').lower()}"
        st.button(
            label, type="primary", on_click=_replace_reference, args=(desk, read), disabled=not outlines
        )
    shapes = tuple(
        Shape(time_s=each.time_s, points=each.points, colour=_COLOUR, closed=True) for each in outlines
    )
    plain = reel.but(panels=(Panel(),), shapes=shapes, adjustable=False)
    easel(
        plain, desk.project.outputs, Brush("rect" if tool == "Box" else "freedraw", _COLOUR), add, leads=False
    )


def _replace_reference(desk: Desk, read: Callable[[], Reference]) -> None:
    jobs.ask("reference", secrets.token_hex(8), partial(tasks.keep_reference, desk.project, desk.clip, read))


def _take_new_reference(desk: Desk) -> None:
    if (job := jobs.held("reference")) and (work := jobs.outcome(job, "Reading the reference")):
        desk.work = work
        jobs.drop("reference")
