"""Track: where each source goes, and who sounds when."""

from functools import partial

import streamlit as st

from engine.results import Location
from engine.server.presentation import Presentation
from engine.server.sentences import location_words
from engine.server.session import ClipSession
from pages.parts import downloads, layout
from pages.parts.clip_bar import open_session
from pages.parts.export_options import exports, reframes
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for
from pages.parts.ranking import which_sounds
from pages.parts.refining import refined
from pages.parts.span_editor import span_editor
from pages.parts.tab import bound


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
    stage = st.container()
    editing = span_editor(session, location) if location else None
    panel = refined(session, layout.result_panel(session, job), location)
    with stage:
        if player := player_for(session, [panel], lanes=True):
            play(player.but(compact=bool(editing)), session.project, editing=editing)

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
        downloads.offer(session, shown, reframes(session, location) | exports(session, location))
