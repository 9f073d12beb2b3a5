"""Gallery: the demos and the host's own clips, each with links straight to its result."""

import streamlit as st

from engine.server import GalleryEntry
from engine.server.host import host
from engine.server.markup import card_html
from pages.parts import layout
from pages.parts.progress import outcome

PAGES = ("Locate", "Compare", "Correct", "Sync", "Track")
COLUMNS = 3


def card(entry: GalleryEntry, is_next: bool) -> None:
    """Only the next entry that lacks its picture is prepared, which leaves the other workers free."""
    if entry.picture.exists():
        st.image(entry.picture.read_bytes(), width="stretch", alt=entry.title)
    else:
        st.html('<div class="blank-picture"></div>')
    st.html(card_html(entry.title, entry.about))
    if is_next and outcome(host().prepare(entry), "Preparing", cancellable=False):
        st.rerun()
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="bottom", height="stretch"):
        for page in PAGES:
            st.page_link(f"pages/{page.lower()}.py", label=page, icon="", query_params={"demo": entry.id})


layout.show_answer(
    "See it at work.",
    "Each clip opens straight on its result, in any page. A page's address is a link to what it shows.",
)
entries = host().gallery.entries()
unprepared = next((entry for entry in entries if not entry.picture.exists()), None)
for first in range(0, len(entries), COLUMNS):
    for column, entry in zip(st.columns(COLUMNS), entries[first : first + COLUMNS], strict=False):
        with column.container(border=True, height="stretch", key=f"card-{entry.id}"):
            card(entry, entry == unprepared)
