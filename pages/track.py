"""Track: where each source goes, and who sounds when."""

from functools import partial

import streamlit as st

import engine
from engine.export.closeup import write_closeup
from engine.results import Location
from engine.server.presentation import Presentation
from engine.server.sentences import location_words
from engine.server.session import ClipSession
from pages.parts import downloads, layout
from pages.parts.clip_bar import open_session
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for
from pages.parts.ranking import which_sounds
from pages.parts.tab import bound

ASPECTS = ("9:16", "1:1", "4:5", "16:9")


def name_fields(session: ClipSession, location: Location) -> None:
    def rename(source_id: int, typed: str) -> None:
        names = session.work.names | {source_id: typed.strip()}
        session.edit(names={id: name for id, name in names.items() if name})

    for source in location.sources:
        bound(
            st.text_input,
            f"Name of source {source.id}",
            source.name,
            partial(rename, source.id),
            max_chars=60,
        )


def own_downloads(session: ClipSession, location: Location) -> dict[str, downloads.Download]:
    if not location.found:
        return {}
    aspect = bound(
        st.selectbox,
        "Auto-reframe to",
        session.work.aspect,
        lambda new: session.change(aspect=new),
        options=dict.fromkeys((*ASPECTS, session.work.aspect)),
        accept_new_options=True,
        help="Choose an aspect ratio, or type any other, such as 2.39:1.",
    )
    follow = partial(engine.reframe, session.clip, location, aspect=aspect)
    summary = "The clip at its own quality, in a window that stays on whatever is sounding."
    close_ups = {
        f"Close-up {source.id}: {source.name}": downloads.Download(
            "A steadied video of this source alone.",
            f"close-up-{source.id}.mp4",
            partial(write_closeup, session.clip, source),
        )
        for source in location.sources
    }
    return {"Auto-reframe": downloads.Download(summary, "reframed.mp4", follow), **close_ups}


session, areas = open_session(), layout.areas()

with areas.side:
    request = method_form(session, "track")

with areas.head:
    job, location = layout.answer(session, request, "Tracking the sources")
    if job and location:
        with areas.side:
            name_fields(session, location)
        location = session.work.named(job.result())
        headline, detail = location_words(location)
        layout.show_answer(headline, detail, location.notes)

with areas.main:
    if player := player_for(session, [layout.result_panel(session, job)], lanes=True):
        play(player, session.project)

if request and location and player:
    with areas.main:
        if (ranking := st.expander("Which of these sounds?", key="ranking", on_change="rerun")).open:
            with ranking:
                which_sounds(session, player, request.method)
        if (steps := st.expander("How it works", key="track-diagnostics", on_change="rerun")).open:
            with steps:
                layout.show_diagnostics(location, "track")
    with areas.side:
        shown = Presentation(
            headline=headline,
            detail=detail,
            notes=location.notes,
            player=player,
            settings=request.described(),
        )
        downloads.offer(
            session, shown, own_downloads(session, location) | downloads.exports(session, location)
        )
