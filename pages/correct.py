"""Correct: draw on a frame to say what is the source and what is not."""

from functools import partial

import streamlit as st

from engine.calls.correct import suggest_time
from engine.export.strokes import write_strokes
from engine.results import Location
from pages.parts import choices, jobs, layout, takeaway, tasks
from pages.parts.clip_bar import open_desk
from pages.parts.desk import Desk
from pages.parts.easel import EASEL, easel
from pages.parts.method_form import method_form
from pages.parts.player import kept_look, play, reel_of
from pages.parts.presentation import Panel, Presentation
from pages.parts.question import Question
from pages.parts.reference import score_charts, score_table, scores_of
from pages.parts.sentences import counted
from pages.parts.stroking import Sketch, shapes_of, stroke_tools

WAYS = {"seeds": "Follow the object", "paper": "As in the paper"}
WAYS_HELP = (
    "Following carries each stroke along the motion, through the whole shot. "
    "The paper's way blends the stroked frames into the method's map."
)
HINT = "Pause on a frame and draw on it. The diamond on the timeline marks where a stroke would help most."


def way_form(desk: Desk) -> None:
    if "way" not in choices.current():
        choices.keep("way", desk.notes.way, "seeds")
    way = choices.select("Apply strokes", "way", WAYS, "seeds", WAYS.__getitem__, help=WAYS_HELP)
    if way != desk.notes.way:
        desk.note(way=way)


def correction(
    desk: Desk, plain: Question, automatic: Location, before: Panel
) -> tuple[Location | None, Panel]:
    """Until the whole clip is solved, the last correction stays in view, but for the stroked frame."""
    question, earlier = desk.corrected(plain), st.session_state.setdefault("corrections", {})
    after, key = earlier.get(desk.key(plain), before), desk.key("frame", question)
    if desk.notes.way == "seeds" and not desk.saved_answer(question):
        frame = jobs.ask("frame", key, partial(tasks.stroked_frame, desk.clip, desk.strokes, automatic))
        if patch := jobs.outcome(frame, "Updating this frame", patience_s=0.3, cancellable=False):
            after = after.but(patch=desk.layer(patch))
        if not frame.finished:  # one after the other, both get the worker that has the clip decoded
            jobs.drop("correct")
            return None, after
    job, corrected = layout.answer(desk, question, "Correcting the whole clip")
    if corrected:
        after = earlier[desk.key(plain)] = layout.result_panel(desk, job)
    return corrected, after


def headline_for(desk: Desk, corrected: Location | None) -> str:
    if not desk.strokes:
        return "Draw on what makes the sound."
    return f"{counted(len(desk.strokes), 'stroke')} {'applied' if corrected else 'drawn'}."


desk, areas = open_desk(), layout.areas()
# Progress goes under the picture, which must not move while a stroke is being drawn.
stage, status, tools = areas.main.container(), areas.main.container(), areas.side.container()

method_column, way_column = areas.below.columns(2, gap="medium")
with method_column:
    question = method_form(desk, "locate")
with way_column:
    way_form(desk)

with status:
    job, automatic = layout.answer(desk, question, "Locating the sound")
    before = layout.result_panel(desk, job)
    if question and automatic and desk.strokes:
        corrected, after = correction(desk, question, automatic, before)
    else:
        corrected, after = None, before
        jobs.drop("correct")
        st.session_state.pop("corrections", None)

latest, sketch, headline = corrected or automatic, Sketch.of(desk), headline_for(desk, corrected)
with areas.head:
    layout.show_answer(headline, HINT)
with tools:
    pen = stroke_tools(sketch, latest)
with stage:
    suggested_s = latest and suggest_time(latest, desk.strokes, pen.source or 1)
    if reel := reel_of(desk, [after], look=kept_look(player=EASEL), shapes=shapes_of(desk.strokes)):
        take = partial(sketch.take, pen, latest)
        easel(reel.but(suggested_s=suggested_s), desk.project.outputs, pen.brush, take)

if question and latest and reel:
    results = {"Automatic": automatic, "Corrected": corrected} if corrected else {}
    with areas.below:
        if desk.strokes:
            reel = reel.but(panels=(before.but(title="Before"), after.but(title="After")), shapes=())
            play(reel.but(adjustable=False), desk.project.outputs, "pair", autoplay=False, leads=False)
        scores = scores_of(desk, results, "correct")
        table, charts = score_table(scores), score_charts(scores)
        layout.show_table(table)
        layout.show_charts(charts)
    with areas.side:
        settings = (desk.corrected(question) if desk.strokes else question).described()
        shown = Presentation(headline=headline, reel=reel, charts=charts, table=table, settings=settings)
        write = partial(write_strokes, desk.strokes)
        strokes = takeaway.Download("For `soundsight correct --strokes`.", "strokes.json", write)
        downloads = takeaway.exports(desk, latest, reel.look) | {"Strokes": strokes}
        takeaway.offer(desk, shown, downloads, ready=bool(corrected or not desk.strokes))
