"""The clip bar's menus: which part of the clip is meant, and what the server keeps."""

from __future__ import annotations

import streamlit as st

from engine.server import Project
from engine.server.jobs import digest
from engine.server.sentences import length_text
from engine.server.session import ClipSession
from engine.storage.work import part_of
from pages.parts.tab import tab


def range_menu(session: ClipSession) -> None:
    whole, (start_s, end_s, track) = session.whole, part_of(session.work.clip)
    is_whole = start_s <= whole.start_s and end_s >= whole.end_s
    label = f"All {length_text(whole.duration_s)}" if is_whole else f"{start_s:.1f} to {end_s:.1f} s"
    tracks = {each.index: each.label for each in whole.sound_tracks}
    label += f" · audio track {track + 1}" * (len(tracks) > 1)
    key = digest(session.project.id, start_s, end_s, track)

    def use(whole_clip: bool) -> None:
        state = st.session_state
        first_s, last_s = (0.0, whole.end_s) if whole_clip else (state[f"from-{key}"], state[f"to-{key}"])
        chosen = state.get(f"track-{key}", track)
        session.select(start_s=max(first_s, whole.start_s), end_s=last_s, sound_track=chosen)

    menu = st.popover(label, icon=":material/content_cut:", help="The time range and the audio track")
    with menu, st.form(f"range-{key}", border=False):
        with st.container(horizontal=True, wrap=False):
            st.number_input("From (s)", 0.0, whole.end_s, min(start_s, whole.end_s), 0.5, key=f"from-{key}")
            st.number_input("To (s)", 0.0, whole.end_s, min(end_s, whole.end_s), 0.5, key=f"to-{key}")
        if len(tracks) > 1:
            st.selectbox("Audio track", list(tracks), track, tracks.__getitem__, key=f"track-{key}")
        st.form_submit_button("Use this part", type="primary", on_click=use, args=(False,), width="stretch")
        st.form_submit_button("Use the whole clip", on_click=use, args=(True,), width="stretch")


def files_menu(project: Project | None) -> None:
    settings = tab().workspace.settings
    if settings.keep_hours is None:
        label, expiry = "Your files", "They stay on this machine until you delete them."
    else:
        kept = length_text(3600 * settings.keep_hours)
        label, expiry = (
            f"Kept for {kept}",
            f"They are deleted {kept} after last use, or if the disk fills up.",
        )
    with st.popover(label, icon=":material/lock:", help="Who sees your files, and for how long"):
        st.markdown(
            f"Only this browser can see your clips and results, unless you share a link. {expiry}\n\n"
            f"A clip can have up to {settings.upload_mb:,.0f} MB, {length_text(settings.length_s)} "
            f"and {settings.picture_pixels / 1e6:.0f} megapixels."
        )
        if project:
            _delete_button("Delete this clip and my work on it", project)
        _delete_button("Delete all my files", None)
        st.caption("A link that you shared lasts until it expires or you revoke it, under Share.")


def _delete_button(label: str, project: Project | None) -> None:
    """It asks first. Its keys name the clip, so that a second click cannot reach the next one."""
    name = project.id if project else "all"

    def ask(about: str | None) -> None:
        st.session_state.deleting = about

    def delete() -> None:
        here = tab()
        here.jobs.drop_all()
        here.session = here.clip_id = here.link = st.session_state.deleting = None
        here.workspace.remove(project) if project else here.workspace.clear()

    st.button(label, key=f"delete-{name}", on_click=ask, args=(name,), width="stretch")
    if st.session_state.get("deleting") == name:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text("This cannot be undone.")
            st.button("Yes, delete", key=f"confirm-{name}", type="primary", on_click=delete)
            st.button("Keep", on_click=ask, args=(None,))
