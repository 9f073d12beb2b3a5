"""The bar at the top of every page: choose a clip, or upload one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from engine.media import Clip, open_clip
from engine.server import GalleryEntry, Project, Workspace
from engine.storage.saved import SUFFIX
from pages.parts import choices, jobs
from pages.parts.clip_menus import files_menu, range_menu
from pages.parts.components import upload_button
from pages.parts.desk import Desk
from pages.parts.hosting import host, workspace
from pages.parts.notes import Span, read_notes
from pages.parts.sentences import distinct

_PROMISE = "See which object makes the sound, when, and whether it is in sync."
_QUICK_S = 0.25  # a job that ends this soon needs no progress bar


@dataclass
class Choice:
    """The gallery entry, or the visitor's project, that this tab's pages are about."""

    visitor: Workspace
    clip_id: str | None = None

    @classmethod
    def of_tab(cls) -> Choice:
        return st.session_state.setdefault("choice", cls(workspace()))

    def make(self, clip_id: str) -> None:
        """It leaves the session's state alone, where a newer run could stop this one and lose an upload."""
        self.clip_id = clip_id
        self.visitor.write_state(self.visitor.read_state() | {"chosen": clip_id})


def open_desk() -> Desk:
    """Show the bar and return the chosen clip's desk. Until the clip is open, the page stops here."""
    bar, status = st.container(horizontal=True, key="clip-bar"), st.container()
    choice, picker = Choice.of_tab(), bar.container(key="picker")
    with bar:
        if upload := upload_button("Upload a video or saved work", "upload", primary=True):
            _take_upload(choice, *upload)
    with status:
        _finish_opening_work(choice)
    entries = {entry.id: entry for entry in host().gallery.entries()}
    with picker:
        chosen = _picker(choice, entries)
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
        st.html(f'<div class="blank-picture stage">{_PROMISE}</div>')
        choices.write_address()
        st.stop()
    desk.clip = clip
    return desk


def _picker(choice: Choice, entries: dict[str, GalleryEntry]) -> str:
    state = choice.visitor.read_state()
    own = [each for each in choice.visitor.projects() if each.id not in state.get("copies", {}).values()]
    titles = {project.id: project.name for project in reversed(own)}
    titles |= {id: f"{'Demo' if each.demo else 'Gallery'}: {each.title}" for id, each in entries.items()}
    if (linked := choices.take_from_link("demo")) in entries:
        choice.make(str(linked))
    elif linked is not None:
        st.toast("The link names a clip that is not in this gallery.")
    wishes = (choice.clip_id, state.get("chosen"), *titles)
    chosen = choice.clip_id = next(wish for wish in wishes if wish in titles)
    choices.keep("demo", chosen if chosen in entries else None)
    key = f"clip-{jobs.digest(chosen, *titles)}"

    def pick() -> None:
        """A box that has just been replaced may report its old value once more, which is nobody's choice."""
        if st.session_state[key] != chosen:
            choice.make(st.session_state[key])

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


def _take_upload(choice: Choice, name: str, upload: Path) -> None:
    if name.lower().endswith(SUFFIX):
        desk = st.session_state.get("desk")
        jobs.ask("saved", upload.name, partial(choice.visitor.add_saved, name, upload, desk and desk.project))
    else:
        choice.make(choice.visitor.add_video(name, upload).id)


def _finish_opening_work(choice: Choice) -> None:
    """Saved work becomes the chosen clip, and brings each page's method and settings with it."""
    if not (job := jobs.held("saved")) or not (project := jobs.outcome(job, "Opening the saved work")):
        return
    jobs.drop("saved")
    choice.make(project.id)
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
