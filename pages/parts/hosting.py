"""The server's one `Host`, and who is asking it."""

from __future__ import annotations

from functools import cache

import streamlit as st

from engine.server import Host, HostSettings, Workspace
from pages.parts.cookie import COOKIE


@cache
def host() -> Host:
    return Host(HostSettings())


def workspace() -> Workspace:
    """This visitor's files. Where no cookie gets through, they last as long as the tab's session."""
    opened = host().workspaces.open(st.session_state.get("token") or st.context.cookies.get(COOKIE))
    st.session_state.token = opened.token
    return opened
