"""The masks that results are scored against: choosing them, and showing the scores."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import streamlit as st

from engine.evaluation import Outline, Scores
from engine.results import Location
from engine.server import tasks
from engine.server.layers import content_key
from engine.server.markup import card_html, notice_html
from engine.server.presentation import Annotation, Panel, PlayerSettings
from engine.server.sentences import counted, silence_note
from engine.server.session import ClipSession
from pages.parts.canvas import Brush, Drawn, canvas, clear_canvas
from pages.parts.components import upload_button
from pages.parts.layout import undo_buttons
from pages.parts.progress import outcome

_COLOUR = "#F0E442"


def scores_of(session: ClipSession, locations: Mapping[str, Location], slot: str) -> dict[str, Scores]:
    """Each result's scores by its title, once all are there. Until then their progress is shown."""
    truth = session.work.in_range("outlines") or session.work.reference
    if not truth:
        return {}
    scores = {}
    truth_key = (
        truth if isinstance(truth, tuple) else hash((truth.masks.times_s.tobytes(), truth.masks.packed))
    )
    for k, (title, location) in enumerate(locations.items()):
        call = partial(tasks.score_against, truth, location, session.clip)
        job = session.jobs.ask(f"{slot}-score-{k}", session.key(truth_key, content_key(location)), call)
        if scored := outcome(job, f"Scoring result {k + 1}", cancellable=False):
            scores[title] = scored
    times_s = [each.time_s for each in truth] if isinstance(truth, tuple) else truth.masks.times_s.tolist()
    if note := silence_note(locations, times_s):
        st.html(notice_html(note))
    return scores if len(scores) == len(locations) else {}


def score_table(scores: Mapping[str, Scores]) -> list[dict[str, str | float]]:
    return [{"Result": title, **each.figures()} for title, each in scores.items()]


def reference_menu(session: ClipSession, player: PlayerSettings) -> None:
    """Upload a reference, or draw one. Either can be undone."""
    if not (session.work.reference or session.work.in_range("outlines")):
        st.caption("Scores and charts need a reference: masks or boxes that say where the source really is.")
    if not (menu := st.expander("Upload or draw a reference", key="reference", on_change="rerun")).open:
        return
    with menu:
        if upload := upload_button("Upload a zip of PNG masks, a matte video or a table of boxes", "masks"):
            call = partial(tasks.read_uploaded_reference, *upload, session.clip)
            session.jobs.ask("reference", upload[1].name, call)
        with st.container():
            job = session.jobs.held("reference")
            if job and (reference := outcome(job, "Reading the reference", repeatable=False)):
                session.edit(reference=reference, outlines=())
                session.jobs.drop("reference")
                clear_canvas()
        _drawing(session, player)


def _drawing(session: ClipSession, player: PlayerSettings) -> None:
    def add(drawn: Drawn) -> None:
        if len(drawn.points) >= 3:
            session.edit(outlines=(*session.work.outlines, Outline(drawn.time_s, drawn.points)))

    outlines, reference = session.work.in_range("outlines"), session.work.reference
    in_use = reference and f"In use: {reference.origin}, on {counted(len(reference.masks), 'frame').lower()}."
    in_use = f"In use: {counted(len(outlines), 'shape').lower()} that you drew." if outlines else in_use
    st.html(card_html("", f"{in_use or ''} To draw a reference, pause and draw around whatever sounds."))
    with st.container(horizontal=True):
        tool = st.segmented_control(
            "Tool", ("Box", "Outline"), default="Box", required=True, label_visibility="collapsed"
        )
        undo_buttons(session, "outlines", "reference", then=clear_canvas)
    drawn = tuple(Annotation(**vars(each), colour=_COLOUR, closed=True) for each in outlines)
    # It draws no result, but takes the waveform from one.
    plain = Panel(waveform=next((panel.layer for panel in player.panels if panel.layer), None))
    brush = Brush("rect" if tool == "Box" else "freedraw", _COLOUR)
    canvas(player.but(panels=(plain,), annotations=drawn, adjustable=False), session, brush, add, leads=False)
