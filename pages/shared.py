"""A result that another visitor has shared. It is only shown: work goes on in a copy."""

import streamlit as st

from pages.parts import choices, layout
from pages.parts.clip_bar import Choice
from pages.parts.hosting import host, workspace
from pages.parts.markup import card_html
from pages.parts.player import play
from pages.parts.publishing import published

project = host().shares.open(choices.current().get("link", ""))
shown = published(project)
areas = layout.areas()

with areas.head:
    layout.show_answer(shown.headline, shown.detail, shown.notes)

with areas.main:
    play(shown.reel, project.outputs)
    layout.show_table(shown.table)
    layout.show_charts(shown.charts)

with areas.side:
    st.html(card_html("Shared with you", "This link is read-only. In a copy you can change anything."))
    if st.button("Carry on in my own copy", type="primary", width="stretch"):
        Choice.of_tab().make(workspace().add_copy(project).id)
        st.switch_page(f"pages/{shown.page}.py", query_params=shown.choices)
    layout.show_table([{"Setting": name, "Value": value} for name, value in shown.settings.items()])
