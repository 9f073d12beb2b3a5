"""The clip bar's menus: which part of the clip is meant, and what the server keeps."""

from __future__ import annotations

import streamlit as st

from engine.media import Clip
from engine.server import Project
from pages.parts import jobs
from pages.parts.desk import Desk
from pages.parts.hosting import host, workspace
from pages.parts.notes import Span
from pages.parts.sentences import length_text


def range_menu(desk: Desk, whole: Clip) -> None:
    span = desk.notes.span
    end_s = min(span.end_s or whole.end_s, whole.end_s)
    is_whole = span.start_s <= whole.start_s and end_s == whole.end_s
    label = f"All {length_text(whole.duration_s)}" if is_whole else f"{span.start_s:.1f} to {end_s:.1f} s"
    tracks = {track.index: track.label for track in whole.sound_tracks}
    key = jobs.digest(desk.project.id, span)

    def apply() -> None:
        changes = {
            name: st.session_state.get(f"{name}-{key}") for name in ("start_s", "end_s", "sound_track")
        }
        desk.note(span=span.model_copy(update=changes))

    with st.popover(label, icon=":material/content_cut:", help="The time range and the sound track"):
        with st.form(f"range-{key}", border=False):
            with st.container(horizontal=True, wrap=False):
                st.number_input("From (s)", 0.0, whole.end_s, span.start_s, 0.5, key=f"start_s-{key}")
                st.number_input("To (s)", 0.0, whole.end_s, end_s, 0.5, key=f"end_s-{key}")
            if len(tracks) > 1:
                index = list(tracks).index(
                    whole.sound_track if span.sound_track is None else span.sound_track
                )
                st.selectbox("Sound track", list(tracks), index, tracks.__getitem__, key=f"sound_track-{key}")
            st.form_submit_button("Use this part", type="primary", on_click=apply, width="stretch")
        st.button("Use the whole clip", on_click=lambda: desk.note(span=Span()), width="stretch")


def files_menu(project: Project | None) -> None:
    settings = host().settings
    kept = length_text(3600 * settings.keep_hours)
    with st.popover(f"Kept for {kept}", icon=":material/lock:", help="Who sees your files, and for how long"):
        st.markdown(
            "Only this browser can see your clips and results, unless you share a link. "
            f"They are deleted {kept} after you last use them, or sooner if the disk fills up.\n\n"
            f"A clip can have up to {settings.upload_mb:,.0f} MB, {length_text(settings.length_s)} "
            f"and {settings.picture_pixels / 1e6:.0f} megapixels."
        )
        if project is not None:
            st.button(
                "Delete this clip and my work on it", on_click=_delete, args=(project,), width="stretch"
            )
        st.button("Delete all my files", on_click=_delete, args=(None,), width="stretch")
        st.caption("A link that you shared lasts until it expires or you revoke it, under Share.")


def _delete(project: Project | None) -> None:
    jobs.drop_all()
    st.session_state.pop("desk", None)
    if project is None:
        workspace().clear()
    else:
        workspace().remove(project)
