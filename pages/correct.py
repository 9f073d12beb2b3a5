"""Correct: draw on a frame to say what is the source and what is not."""

from functools import partial

import streamlit as st

from engine.calls.correct import suggest_time
from engine.export.strokes import write_strokes
from engine.render.score_charts import score_charts
from engine.results import Location
from engine.server import tasks
from engine.server.presentation import Panel, Presentation
from engine.server.sentences import counted
from engine.server.session import ClipSession
from pages.parts import downloads, layout
from pages.parts.canvas import canvas
from pages.parts.clip_bar import open_session
from pages.parts.export_options import exports
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for
from pages.parts.progress import outcome
from pages.parts.reference import score_table, scores_of
from pages.parts.refining import refined_for_drawing
from pages.parts.stroke_tools import annotations_of, stroke_tools
from pages.parts.tab import bound

WAYS = {"seeds": "Follow the object", "paper": "As in the paper"}
WAYS_HELP = (
    "The marked object is segmented again, and tracked through the whole shot. "
    "The paper's way blends the stroked frames into the method's map."
)
HINT = (
    "Pause, and click an object to select it. Further clicks and strokes add or remove a part. "
    "The diamond on the timeline marks where they would help most."
)


def correction(session: ClipSession, automatic: Location, before: Panel) -> tuple[Location | None, Panel]:
    """Until the whole clip is solved, the last correction stays in view, but for the stroked frame."""
    request, last, after = session.work.request("correct"), session.work.latest("correct"), before
    if last and last.request.choice == request.choice and isinstance(last.result, Location):
        after = Panel(layer=session.layer(last.result))
    patch, key = None, session.key("frame", request)
    if session.work.way == "seeds" and (not session.work.result(request) or session.jobs.held("frame", key)):
        call = partial(tasks.stroked_frame, session.clip, request.strokes, automatic)
        frame = session.jobs.ask("frame", key, call, needs_models=True)
        if stroked := outcome(frame, "Updating this frame", patience_s=0.5, cancellable=False):
            patch = session.layer(stroked)
        if not frame.finished:  # the whole clip starts from that frame's mask, which is then in the cache
            session.jobs.drop("correct")
            return None, after
    job, corrected = layout.answer(session, request, "Correcting the whole clip")
    return corrected, (layout.result_panel(session, job) if corrected else after).but(patch=patch)


session, areas = open_session(), layout.areas()
# Progress goes under the picture, which must not move while a stroke is being drawn.
bar = areas.main.container(horizontal=True, key="tools", gap="small")
stage, status, tools = areas.main.container(), areas.main.container(), areas.side.container()

method_column, way_column = areas.below.columns(2, gap="medium")
with method_column:
    request = method_form(session, "locate")
with way_column:
    options = {"options": WAYS, "format_func": WAYS.__getitem__, "help": WAYS_HELP}
    bound(st.selectbox, "Apply strokes", session.work.way, lambda way: session.change(way=way), **options)

strokes = session.work.in_range("strokes")
with status:
    job, automatic = layout.answer(session, request and request.uncorrected, "Locating the sound")
    before = layout.result_panel(session, job)
    if automatic and strokes:
        corrected, after = correction(session, automatic, before)
    else:
        corrected, after = None, before
        session.jobs.drop("correct")
    if session.work.way == "seeds":
        after = refined_for_drawing(session, after, corrected if strokes else automatic)

latest = corrected or automatic
headline = f"{counted(len(strokes), 'stroke')} {'applied' if corrected else 'drawn'}."
headline = headline if strokes else "Draw on what makes the sound."
with areas.head:
    layout.show_answer(headline, HINT)
with tools:
    pen = stroke_tools(session, latest, bar)
with stage:
    suggested_s = latest and suggest_time(latest, strokes, pen.source or 1)
    if player := player_for(session, [after], annotations=annotations_of(strokes)):
        canvas(player.but(suggested_s=suggested_s), session, pen.brush, partial(pen.draw, session, latest))

if latest and player:
    results = {"Automatic": automatic, "Corrected": corrected} if corrected else {}
    with areas.below:
        if strokes:
            player = player.but(panels=(before.but(title="Before"), after.but(title="After")), annotations=())
            play(player.but(adjustable=False), session.project, "pair", autoplay=False, leads=False)
        scores = scores_of(session, results, "correct")
        table, charts = score_table(scores), score_charts(scores)
        layout.show_table(table)
        layout.show_charts(charts)
    with areas.side:
        settings = session.work.request("correct").described()
        shown = Presentation(headline=headline, player=player, charts=charts, table=table, settings=settings)
        write = partial(write_strokes, strokes)
        files = exports(session, latest)
        files["Strokes"] = downloads.Download("For `soundsight correct --strokes`.", "strokes.json", write)
        downloads.offer(session, shown, files, ready=bool(corrected or not strokes))
