"""Track's "Correct who sounds when": the player's lanes become editable, and take a diarization."""

from __future__ import annotations

from typing import Any

import streamlit as st

from engine.errors import SoundsightError
from engine.results import Location
from engine.server.markup import notice_html
from engine.server.session import ClipSession
from engine.server.span_editing import add_edit, editor_data, reported_edit
from engine.sources.edit_files import parse_rttm
from engine.sources.edits import ImportTurns
from engine.text import read_text
from pages.parts.components import news, upload_button
from pages.parts.layout import undo_buttons
from pages.parts.player import player_key
from pages.parts.tab import tab


def span_editor(session: ClipSession, location: Location) -> dict[str, Any] | None:
    """Take any edit that has come. While the editor is open, it returns what the player needs for it."""
    if not (menu := st.expander("Correct who sounds when", key="span-editor", on_change="rerun")).open:
        return None
    key, before = player_key(session.project), session.work.edits
    with menu:
        st.caption(
            "Edit the spans in the lanes above, or click a face in the picture to make it a source. "
            "Every export follows your edits."
        )
        with st.container(horizontal=True):
            undo_buttons(session, "edits")
        upload = upload_button("Take the turns from an RTTM file", "rttm")
        try:
            if report := news(key, "edit"):
                add_edit(session, location, reported_edit(report, session, location))
            if upload:
                name, path = upload
                add_edit(
                    session,
                    location,
                    ImportTurns(parse_rttm(read_text(path, name=name), name, session.clip.name)),
                )
        except SoundsightError as error:
            st.html(notice_html(str(error)))
        if upload:
            upload[1].unlink()
    if session.work.edits != before:
        st.rerun()
    return editor_data(location) | {"answered": tab().reports.get((key, "edit"))}
