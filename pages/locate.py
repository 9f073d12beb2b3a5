"""Locate: which object makes the sound, and when."""

import streamlit as st

from engine.render.charts import timeline
from engine.server.markup import card_html
from engine.server.presentation import Presentation
from engine.server.sentences import location_words, score_words
from pages.parts import downloads, layout
from pages.parts.clip_bar import open_session
from pages.parts.export_options import exports
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for
from pages.parts.refining import refined

session, areas = open_session(), layout.areas()

with areas.side:
    request = method_form(session, "locate")

with areas.head:
    job, location = layout.answer(session, request, "Locating the sound")
    if location:
        headline, detail = location_words(location)
        layout.show_answer(headline, detail, location.notes)

with areas.main:
    stage = st.container()
    panel = refined(session, layout.result_panel(session, job), location)
    with stage:
        if player := player_for(session, [panel], lanes=True, compact=True):
            play(player, session.project)

if request and location and player:
    charts = {"When each source sounds": timeline(location)}
    with areas.main:
        if score := score_words(location):
            st.html(card_html("", score))
        # The browser takes over a second to load Plotly, and would not play meanwhile.
        if (zoom := st.expander("Zoom in on the timeline", key="timeline", on_change="rerun")).open:
            with zoom:
                layout.show_charts(charts)
    with areas.side:
        shown = Presentation(
            headline=headline,
            detail=detail,
            notes=location.notes,
            player=player,
            charts=charts,
            settings=request.described(),
        )
        downloads.offer(session, shown, exports(session, location))
