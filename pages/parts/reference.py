"""The masks that results are scored against: choosing them, and showing the scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from engine.evaluation import Outline, Prediction, Reference, Scores, read_prediction, read_reference
from engine.evaluation.scores import FIGURES
from engine.results import Location
from engine.server import tasks
from engine.server.layers import content_key, upload_key
from engine.server.markup import card_html, notice_html
from engine.server.presentation import Annotation, Panel, PlayerSettings
from engine.server.sentences import counted, silence_note
from engine.server.session import ClipSession
from pages.parts.canvas import Brush, Drawn, canvas, clear_canvas
from pages.parts.components import upload_button
from pages.parts.layout import undo_buttons
from pages.parts.progress import outcome

_COLOUR = "#F0E442"


def scores_of(
    session: ClipSession, results: Mapping[str, Location | Prediction], slot: str
) -> dict[str, Scores]:
    """Each result's scores by its title, once all have been tried. Until then their progress is shown."""
    truth = session.work.in_range("outlines") or session.work.reference
    if not truth:
        if slot == "compare":
            st.caption("Scores need a reference: masks or boxes that say where the source really is.")
        return {}
    scores, finished = {}, True
    bars = st.container()  # so that the note below keeps its place, and never shows twice as they go
    truth_key = truth if isinstance(truth, tuple) else upload_key(truth)
    for k, (title, result) in enumerate(results.items()):
        key = session.key(
            truth_key, content_key(result) if isinstance(result, Location) else upload_key(result)
        )
        job = session.jobs.ask(
            f"{slot}-score-{k}", key, partial(tasks.score_against, truth, result, session.clip)
        )
        finished &= job.finished
        with bars:
            if scored := outcome(job, f"Scoring result {k + 1}", cancellable=False):
                scores[title] = scored
    times_s = [each.time_s for each in truth] if isinstance(truth, tuple) else truth.masks.times_s.tolist()
    locations = {title: each for title, each in results.items() if isinstance(each, Location)}
    if times_s and (note := silence_note(locations, times_s)):
        st.html(notice_html(note))
    return scores if finished or len(scores) == len(results) else {}


def announce(session: ClipSession, scores: Mapping[str, Scores]) -> None:
    """Tell the scores that a new reference has changed, since their table may be out of view."""
    figures = [f"{each.average_precision:.2f}" for each in scores.values() if each.frames]
    truth = session.key(session.work.outlines, upload_key(session.work.reference))
    if figures and st.session_state.get("reference") and st.session_state.get("announced", truth) != truth:
        st.toast(f"Average precision, in the panels' order: {', '.join(figures)}", icon=":material/info:")
    if figures or not (session.work.reference or session.work.outlines):
        st.session_state.announced = truth


def score_table(scores: Mapping[str, Scores]) -> list[dict[str, str | float]]:
    figures = {title: each.figures() for title, each in scores.items()}
    names = [name for name in FIGURES if any(name in each for each in figures.values())]
    return [
        {"Result": title, **{name: each.get(name, "") for name in names}} for title, each in figures.items()
    ]


def reference_menu(session: ClipSession, player: PlayerSettings) -> None:
    """Upload a reference, or draw one. Either can be undone."""
    if not (menu := st.expander("Upload or draw a reference", key="reference", on_change="rerun")).open:
        return
    with menu:
        label = "Upload a zip of PNG masks, a matte video, a table of boxes or RTTM"
        if reference := _uploaded(session, label, "reference", read_reference):
            session.edit(reference=reference, outlines=())
            clear_canvas()
        _drawing(session, player)


def prediction_menu(session: ClipSession) -> None:
    """Upload another model's predictions, or remove them."""
    if not (menu := st.expander("Add your own model", key="prediction", on_change="rerun")).open:
        return
    with menu:
        st.caption(
            "Its predictions for this clip, laid out as a reference is, or as an .npz of `times` and `heat`. "
            "Grey levels count as probabilities."
        )
        if prediction := _uploaded(session, "Upload predictions", "prediction", read_prediction):
            session.change(prediction=prediction)
            st.rerun()
        if session.work.prediction:
            st.button("Remove them", on_click=lambda: session.change(prediction=None))


def _uploaded(session: ClipSession, label: str, slot: str, read: Callable[..., Any]) -> Any:
    """What an upload holds, on the one run in which it has just been read."""
    if upload := upload_button(label, f"{slot}-upload"):
        session.jobs.ask(slot, upload[1].name, partial(tasks.read_upload, read, *upload, session.clip))
    with st.container():
        job = session.jobs.held(slot)
        if content := job and outcome(job, f"Reading the {slot}", repeatable=False):
            session.jobs.drop(slot)
    return content


def _described(reference: Reference) -> str:
    counts = (("on", len(reference.masks), "frame"), ("with", len(reference.speakers), "speaker"))
    parts = (f"{word} {counted(count, noun).lower()}" for word, count, noun in counts if count)
    return f"In use: {reference.origin}, {' and '.join(parts)}."


def _drawing(session: ClipSession, player: PlayerSettings) -> None:
    def add(drawn: Drawn) -> None:
        if len(drawn.points) >= 3:
            session.edit(outlines=(*session.work.outlines, Outline(drawn.time_s, drawn.points)))
        else:
            clear_canvas()

    outlines, reference = session.work.in_range("outlines"), session.work.reference
    in_use = reference and _described(reference)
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
