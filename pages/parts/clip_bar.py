"""The bar at the top of every page: choose a clip, or upload one."""

from __future__ import annotations

from functools import partial

import streamlit as st

from engine.media import open_clip
from engine.server import GalleryEntry, Project
from engine.server.host import host
from engine.server.jobs import digest
from engine.server.markup import notice_html
from engine.server.sentences import distinct
from engine.server.session import ClipSession
from pages.parts import address
from pages.parts.clip_menus import files_menu, range_menu
from pages.parts.components import upload_button
from pages.parts.progress import outcome
from pages.parts.tab import Tab, tab

_PROMISE = "See which object makes the sound, when, and whether it is in sync."
_QUICK_S = 0.25  # a job that ends this soon needs no progress bar


def open_session(*, needs_sound: bool = True) -> ClipSession:
    """Show the bar and return the chosen clip's session. Until the clip is open, the page stops here."""
    bar, status = st.container(horizontal=True, key="clip-bar"), st.container()
    here, picker = tab(), bar.container(key="picker")
    with bar:
        if upload := upload_button("Upload a video or saved work", "upload", primary=True):
            current = here.session.project if here.session else None
            here.jobs.ask("upload", upload[1].name, partial(here.workspace.add_upload, *upload, current))
    with status:
        _finish_upload(here)
    entries = {entry.id: entry for entry in host().gallery.entries()}
    with picker:
        chosen = _picker(here, entries)
    with status:
        project = _own_copy(here, entries[chosen]) if chosen in entries else here.workspace.project(chosen)
        session = _session_for(here, project)
        clip = session and outcome(session.open_range(), "Opening the range")
        if clip and needs_sound and not clip.has_own_sound:
            problem = (
                f"{clip.name} has no sound. If a separate recorder has it, add that file on the Sync page."
            )
            st.html(notice_html(problem, "problem"))
            clip = None
    with bar:
        if session:
            range_menu(session)
        files_menu(project)
    if not (session and clip):
        st.html(f'<div class="blank-picture stage">{_PROMISE}</div>')
        address.write()
        st.stop()
    address.apply(session)
    return session


def _finish_upload(here: Tab) -> None:
    job = here.jobs.held("upload")
    if job and (opened := outcome(job, "Opening the upload", patience_s=_QUICK_S, repeatable=False)):
        here.jobs.drop_all()
        here.session = ClipSession(opened[0], opened[1], here.jobs)
        here.choose(here.session.project.id)
    elif job and job.finished:
        st.button("Dismiss", on_click=here.jobs.drop, args=("upload",))


def _picker(here: Tab, entries: dict[str, GalleryEntry]) -> str:
    last_chosen, copies = here.workspace.last_chosen, tuple(entry.copy_id for entry in entries.values())
    own = (
        each for each in here.workspace.projects() if not (each.id.startswith(copies) or each.is_spare_copy)
    )
    titles = {project.id: project.name for project in own}
    titles = dict(reversed(titles.items()))
    titles |= {id: f"{'Demo' if each.demo else 'Gallery'}: {each.title}" for id, each in entries.items()}
    if here.clip_id not in (None, *titles):
        here.clip_id = here.link = None
        st.toast("That clip is not here: it was deleted, or it is someone else's.", icon=":material/info:")
    chosen = here.clip_id = next(id for id in (here.clip_id, last_chosen, *titles) if id in titles)
    if last_chosen != chosen and not here.session:
        here.workspace.choose(chosen)
    key = f"clip-{digest(chosen, *titles)}"

    def pick() -> None:
        """A box that has just been replaced may report its old value once more, which is nobody's choice."""
        if st.session_state[key] != chosen:
            here.choose(st.session_state[key])

    st.selectbox(
        "Clip",
        list(titles),
        list(titles).index(chosen),
        distinct(dict(reversed(titles.items()))).__getitem__,
        key=key,
        on_change=pick,
        label_visibility="collapsed",
        icon=":material/movie:",
    )
    return chosen


def _own_copy(here: Tab, entry: GalleryEntry) -> Project | None:
    """A visitor's work on a gallery clip goes into a copy of their own."""
    ready = entry if entry.ready else outcome(host().prepare(entry), "Preparing the demo", cancellable=False)
    if not ready:
        return None
    return here.workspace.project(ready.copy_id) or here.workspace.add_copy(ready.project, ready.copy_id)


def _session_for(here: Tab, project: Project | None) -> ClipSession | None:
    if here.session and here.session.project == project:
        here.session.refresh()
        return here.session
    if here.session:
        here.session = None
        here.jobs.drop_all()
    if project:
        call = partial(open_clip, project.video, limits=host().settings.limits, needs_sound=False)
        if whole := outcome(here.jobs.ask("clip", project.id, call), "Opening the clip", patience_s=_QUICK_S):
            here.session = ClipSession(project, whole, here.jobs)
    return here.session
