"""Locate: which object makes the sound, and when."""

from engine.render.charts import timeline
from pages.parts import layout, takeaway
from pages.parts.clip_bar import open_desk
from pages.parts.method_form import applied_strokes, method_form
from pages.parts.player import kept_look, play, reel_of
from pages.parts.presentation import Presentation
from pages.parts.sentences import location_words

desk, areas = open_desk(), layout.areas()

with areas.side:
    question = method_form(desk, "locate")
    if question and applied_strokes(desk):
        question = desk.corrected(question)

with areas.head:
    job, location = layout.answer(desk, question, "Locating the sound")
    if location:
        headline, detail = location_words(location)
        layout.show_answer(headline, detail, location.notes)

with areas.main:
    if reel := reel_of(desk, [layout.result_panel(desk, job)], look=kept_look()):
        play(reel, desk.project.outputs)

if question and location and reel:
    charts = {"When each source sounds": timeline(location)}
    with areas.main:
        layout.show_charts(charts)
    with areas.side:
        shown = Presentation(
            headline=headline,
            detail=detail,
            notes=location.notes,
            reel=reel,
            charts=charts,
            settings=question.described(),
        )
        takeaway.offer(desk, shown, takeaway.exports(desk, location, reel.look))
