"""The browser's address. It names the tab's clip and shows the page's settings, so it is a link to both."""

from __future__ import annotations

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.server.links import link_parameters, linked_fields
from engine.server.session import ClipSession
from engine.storage.work import part_of
from pages.parts.tab import tab


def read(page: str) -> None:
    """Only arriving at a page, Back and Forward count: any other run may carry an outdated address."""
    here, context, link = tab(), get_script_run_ctx(), st.query_params.to_dict()
    if page == here.page and not (context and context.is_history_navigation):
        return
    named = [link.pop(name) for name in ("demo", "clip") if name in link]
    stepped_back = page == here.page and named == [here.clip_id]
    # A link that names only a clip opens it as it was left.
    here.page, here.link = page, link if link or stepped_back else None
    here.clip_id = named[0] if named else here.clip_id


def apply(session: ClipSession) -> None:
    here = tab()
    if here.link is not None:
        fields, refused = linked_fields(session.work, here.page, here.link, whole=_is_whole(session))
        session.change(**fields)
        here.link = None
        for name in refused:
            st.toast(f"The link's `{name}` cannot be used, so the default is.", icon=":material/info:")


def write() -> None:
    """Once in a run, since each change is a step in the browser's history."""
    here = tab()
    if here.page in ("gallery", "shared") or here.clip_id is None:
        return
    link = {"clip" if here.workspace.project(here.clip_id) else "demo": here.clip_id}
    if here.link is None and here.session:
        link |= link_parameters(here.session.work, here.page, whole=_is_whole(here.session))
    if st.query_params.to_dict() != (link := link | (here.link or {})):
        st.query_params.from_dict(link)


def _is_whole(session: ClipSession) -> bool:
    return part_of(session.work.clip) == part_of(session.whole)
