"""The bar at the top of every page: choose a clip, or upload one."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import streamlit as st

from engine.hosting import GalleryEntry, Project
from engine.media import Clip, open_clip
from engine.storage.saved import SUFFIX
from pages.parts import choices, jobs
from pages.parts.clip_menus import files_menu, range_menu
from pages.parts.components import upload_button
from pages.parts.desk import Desk
from pages.parts.hosting import host, workspace
from pages.parts.notes import Span, read_notes
from pages.parts.sentences import distinct

_QUICK_S = 0.25  # a job that ends this soon needs no progress bar


def open_desk() -> Desk:
    """Show the bar and return the chosen clip's desk. Until the clip is open, the page stops here."""
    bar, status = st.container(horizontal=True, key="clip-bar"), st.container()
    picker = bar.container(key="picker")
    with bar:
        if upload := upload_button("Upload a video or saved work", "upload", primary=True):
            _take_upload(*upload)
    with status:
        _finish_opening_work()
    entries = {entry.id: entry for entry in host().gallery.entries()}
    with picker:
        chosen = _picker(entries)
    with status:
        project = _own_copy(entries[chosen]) if chosen in entries else workspace().project(chosen)
        desk = _desk_for(project) if project else None
        whole = _opened(desk, Span(), "Opening the clip") if desk else None
        clip = _ranged(desk, whole) if desk and whole else None
    with bar:
        if desk and whole:
            range_menu(desk, whole)
        files_menu(project)
    if desk is None or clip is None:
        choices.write_address()
        st.stop()
    desk.clip = clip
    return desk


def choose(clip_id: str) -> None:
    """Make a gallery entry, or one of the visitor's projects, the clip of every page."""
    st.session_state.chosen = clip_id
    visitor = workspace()
    visitor.write_state(visitor.read_state() | {"chosen": clip_id})


def _picker(entries: dict[str, GalleryEntry]) -> str:
    state = workspace().read_state()
    own = [
        project for project in workspace().projects() if project.id not in state.get("copies", {}).values()
    ]
    titles = {project.id: project.name for project in reversed(own)}
    titles |= {id: f"{'Demo' if each.demo else 'Gallery'}: {each.title}" for id, each in entries.items()}
    if (linked := choices.take_from_link("demo")) in entries:
        choose(str(linked))
    elif linked is not None:
        st.toast("The link names a clip that is not in this gallery.")
    wishes = (st.session_state.get("chosen"), state.get("chosen"), *titles)
    chosen = st.session_state.chosen = next(wish for wish in wishes if wish in titles)
    choices.keep("demo", chosen if chosen in entries else None)
    key = f"clip-{jobs.digest(chosen, *titles)}"
    st.selectbox(
        "Clip",
        list(titles),
        list(titles).index(chosen),
        distinct(dict(reversed(titles.items()))).__getitem__,
        key=key,
        on_change=lambda: choose(st.session_state[key]),
        label_visibility="collapsed",
        icon=":material/movie:",
    )
    return chosen


def _take_upload(name: str, upload: Path) -> None:
    visitor, desk = workspace(), st.session_state.get("desk")
    if name.lower().endswith(SUFFIX):
        jobs.ask("saved", upload.name, partial(visitor.add_saved, name, upload, desk and desk.project))
    else:
        jobs.drop("saved")
        choose(visitor.add_video(name, upload).id)


def _finish_opening_work() -> None:
    """Saved work becomes the chosen clip, and brings each page's method and settings with it."""
    if not (job := jobs.held("saved")) or not (project := jobs.outcome(job, "Opening the saved work")):
        return
    jobs.drop("saved")
    choose(project.id)
    for analysis in project.work().analyses:
        settings = {name: str(value) for name, value in analysis.settings.items()}
        choices.preset(analysis.task, {"method": analysis.method, **settings})


def _own_copy(entry: GalleryEntry) -> Project | None:
    """Strokes and names go into a copy, which is made once for each visitor."""
    visitor = workspace()
    state = visitor.read_state()
    if project := visitor.project(state.get("copies", {}).get(entry.id, "")):
        return project
    if not entry.ready and not jobs.outcome(host().prepare(entry), "Preparing the demo", cancellable=False):
        return None
    project = visitor.add_copy(entry.project)
    visitor.write_state(state | {"copies": state.get("copies", {}) | {entry.id: project.id}})
    return project


def _desk_for(project: Project) -> Desk:
    desk = st.session_state.get("desk")
    if desk is None or desk.project != project:
        jobs.drop_all()
        if desk is not None:
            choices.forget("nudge")
        desk = st.session_state.desk = Desk(project)
    desk.notes = read_notes(project, desk.work)
    return desk


def _ranged(desk: Desk, whole: Clip) -> Clip | None:
    if desk.notes.span in (Span(), Span.model_validate(whole)):
        return whole
    return _opened(desk, desk.notes.span, "Opening the range")


def _opened(desk: Desk, span: Span, doing: str) -> Clip | None:
    call = partial(open_clip, desk.project.video, limits=host().settings.limits, **dict(span))
    return jobs.outcome(jobs.ask(doing, jobs.digest(desk.project.id, span), call), doing, patience_s=_QUICK_S)
