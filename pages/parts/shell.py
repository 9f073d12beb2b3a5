"""What surrounds every page: the look, the address, and the last word on errors."""

from __future__ import annotations

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from engine.errors import SoundsightError
from pages.parts import choices
from pages.parts.assets import ASSETS, styles
from pages.parts.markup import notice_html


def dress() -> None:
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(f"<style>{styles('app')}</style>")


def run(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · soundsight")
    choices.enter(page.title.lower())
    try:
        page.run()
    except SoundsightError as error:
        st.html(notice_html(str(error), "problem"))
        st.button("Try again", icon=":material/refresh:")
    choices.write_address()


def apologise(error: Exception) -> bool:
    """A traceback names paths on the server, so it stays in Streamlit's log."""
    if not isinstance(error, SoundsightError):
        error = SoundsightError("Something went wrong on this page. Your work is kept: reload to go on.")
    st.html(notice_html(str(error), "problem"))
    return True
