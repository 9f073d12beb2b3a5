"""A separate recorder's file on the Sync page: uploading it, and the clip that is heard through it."""

from __future__ import annotations

from functools import partial

import streamlit as st

from engine.media import Clip
from engine.media.opening import with_audio
from engine.server.markup import card_html, notice_html
from engine.server.session import ClipSession
from pages.parts.components import upload_button
from pages.parts.progress import outcome


def recorder_menu(session: ClipSession) -> None:
    if upload := upload_button("Upload a separate recorder's file", "recording"):
        call = partial(session.project.add_recording, *upload, session.whole)
        session.jobs.ask("recording upload", upload[1].name, call)
    job = session.jobs.held("recording upload")
    with st.container():
        if job and (name := outcome(job, "Opening the recording", patience_s=0.25, repeatable=False)):
            session.jobs.drop("recording upload")
            session.change(recording=name, nudge_ms=0.0)
    if session.work.recording:
        st.html(card_html("", f"In use: {session.work.recording}"))
        st.button("Remove the recording", on_click=_remove, args=(session,), width="stretch")


def heard_clip(session: ClipSession) -> Clip | None:
    """The clip with the sound that is to be measured. Until there is one, None, and the reason is shown."""
    name, path = session.work.recording, session.project.recording
    if name and path:
        call = partial(with_audio, session.shifted_clip, path)
        key = session.key(path, session.work.clip.sound_delay_s)
        return outcome(session.jobs.ask("recording", key, call), "Reading the recording", patience_s=0.25)
    if name:
        st.html(notice_html(f"Saved work does not hold the recorder's file: upload {name} again."))
    elif not session.clip.has_own_sound:
        st.html(notice_html(f"{session.clip.name} has no sound: upload a recorder's file to line up."))
    else:
        return session.shifted_clip
    return None


def _remove(session: ClipSession) -> None:
    session.change(recording="", nudge_ms=0.0)
    session.project.remove_recording()
