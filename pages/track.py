"""Track: where each source goes, and who sounds when."""

from functools import partial

import streamlit as st

import engine
from engine.export.closeup import write_closeup
from engine.results import Location
from pages.parts import choices, layout, takeaway
from pages.parts.clip_bar import open_desk
from pages.parts.desk import Desk
from pages.parts.method_form import method_form
from pages.parts.player import kept_look, play, reel_of
from pages.parts.presentation import Presentation
from pages.parts.ranking import which_sounds
from pages.parts.sentences import location_words

ASPECTS = ("9:16", "1:1", "4:5", "16:9")


def name_fields(desk: Desk, location: Location) -> None:
    def rename(source_id: int, key: str) -> None:
        names = desk.notes.names | {source_id: st.session_state[key].strip()}
        desk.note(names={id: name for id, name in names.items() if name})

    for source in location.sources:
        key = f"name-{desk.project.id}-{source.id}"
        label = f"Name of source {source.id}"
        st.text_input(label, source.name, 60, key=key, on_change=rename, args=(source.id, key))


def own_downloads(desk: Desk, location: Location) -> dict[str, takeaway.Download]:
    if not location.found:
        return {}
    kept = choices.current().get("aspect", ASPECTS[0])
    about = "Choose one, or type any other, such as 2.39:1."
    options = dict.fromkeys((*ASPECTS, kept))
    aspect = choices.select(
        "Shape to follow the sound in", "aspect", options, ASPECTS[0], accept_new_options=True, help=about
    )
    follow = partial(engine.reframe, desk.clip, location, aspect=aspect)
    summary = "The clip at its own quality, in a window that stays on whatever is sounding."
    close_ups = {
        f"Close-up {source.id}: {source.name}": takeaway.Download(
            "A steadied video of this source alone.",
            f"close-up-{source.id}.mp4",
            partial(write_closeup, desk.clip, source),
        )
        for source in location.sources
    }
    return {"Follow the sound": takeaway.Download(summary, "reframed.mp4", follow), **close_ups}


desk, areas = open_desk(), layout.areas()

with areas.side:
    question = method_form(desk, "track")

with areas.head:
    job, location = layout.answer(desk, question, "Tracking the sources")
    if location:
        headline, detail = location_words(location)
        layout.show_answer(headline, detail, location.notes)

with areas.main:
    if reel := reel_of(desk, [layout.result_panel(desk, job)], look=kept_look("boxes"), lanes=True):
        play(reel, desk.project.outputs)

if question and location and reel:
    with areas.main:
        if (ranking := st.expander("Which of these sounds?", key="ranking", on_change="rerun")).open:
            with ranking:
                which_sounds(desk, reel, question.method)
        if (insides := st.expander("How it works", key="track-insides", on_change="rerun")).open:
            with insides:
                layout.show_insides(location, "track")
    with areas.side:
        name_fields(desk, location)
        shown = Presentation(
            headline=headline, detail=detail, notes=location.notes, reel=reel, settings=question.described()
        )
        takeaway.offer(
            desk, shown, own_downloads(desk, location) | takeaway.exports(desk, location, reel.look)
        )
