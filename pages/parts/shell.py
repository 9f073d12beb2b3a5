"""What surrounds every page: the look, the address, and the last word on errors."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from engine.errors import SoundsightError
from engine.server.host import host
from engine.server.markup import notice_html
from pages.parts import address
from pages.parts.assets import ASSETS, styles
from pages.parts.tab import tab


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Workers start, and the demos are prepared, before the first visitor comes."""
    with closing(host()):
        import_module("pages.parts.downloads")  # and with it nearly all that a page needs
        yield


def set_up_page() -> None:
    """Before the navigation, which would otherwise have the browser fetch a page's icon from Google."""
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    st.html(f"<style>{styles('app')}</style>")


def run(page: StreamlitPage) -> None:
    address.read(page.title.lower())
    st.set_page_config(page_title=f"{page.title} · soundsight")
    host().workspaces.open(tab().workspace.token)  # a visit counts as use
    try:
        page.run()
    except SoundsightError as error:
        st.html(notice_html(str(error), "problem"))
    address.write()


def apologise(error: Exception) -> bool:
    """A traceback names paths on the server, so it stays in Streamlit's log."""
    if not isinstance(error, SoundsightError):
        error = SoundsightError("Something went wrong on this page. Your work is kept: reload to go on.")
    st.html(notice_html(str(error), "problem"))
    return True
