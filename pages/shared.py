"""A result that another visitor has shared. It is only shown: work goes on in a copy."""

import streamlit as st

from engine.server.host import host
from engine.server.markup import card_html
from engine.server.publishing import published
from pages.parts import layout
from pages.parts.player import play
from pages.parts.tab import tab

project = host().shares.open(st.query_params.get("link", ""))
shown = published(project)
areas = layout.areas()

with areas.head:
    layout.show_answer(shown.headline, shown.detail, shown.notes)

with areas.main:
    play(shown.player, project)
    layout.show_table(shown.table)
    layout.show_charts(shown.charts)

with areas.side:
    st.html(card_html("Shared with you", "This link is read-only. In a copy you can change anything."))
    if st.button("Carry on in my own copy", type="primary", width="stretch"):
        tab().choose(tab().workspace.add_copy(project).id)
        st.switch_page(f"pages/{shown.page}.py", query_params=shown.choices)
    layout.show_table([{"Setting": name, "Value": value} for name, value in shown.settings.items()])
