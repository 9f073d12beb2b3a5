"""What one browser tab remembers from run to run. All else is in the clip's `Work`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from engine.server import Workspace
from engine.server.cookie import COOKIE
from engine.server.host import host
from engine.server.jobs import Jobs
from engine.server.session import ClipSession
from engine.server.signed_urls import Subject, signed_url

Value = TypeVar("Value")


@dataclass
class Tab:
    """A plain object, since a newer run can stop this one at any use of `st.session_state`.

    Attributes
    ----------
    clip_id : the gallery entry or the project that it shows.
    link : the parameters of the address by which the visitor arrived, until the clip is open to take them.
    reports : the stamp of what each component last reported.
    widgets : for each bound widget, the value that it shows and how often it was made anew.
    """

    jobs: Jobs
    page: str = ""
    clip_id: str | None = None
    session: ClipSession | None = None
    link: dict[str, str] | None = None
    reports: dict[tuple[str, str], float] = field(default_factory=dict)
    widgets: dict[str, tuple[Any, int]] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        return self.jobs.workspace

    def choose(self, clip_id: str | None) -> None:
        self.clip_id, self.link = clip_id, None
        self.workspace.choose(clip_id)


def tab() -> Tab:
    """Where no cookie gets through, a visitor's files last as long as the tab's session."""
    if "tab" not in st.session_state:
        st.session_state.tab = Tab(Jobs(host(), host().workspaces.open(st.context.cookies.get(COOKIE))))
    return st.session_state.tab


def url_for(subject: Subject) -> str:
    """Where this visitor, and nobody else, can fetch a file, follow a job or upload."""
    return signed_url(subject, tab().workspace, st.context.cookies.get(COOKIE))


def bound(
    widget: Callable[..., Any], label: str, value: Value, change: Callable[[Value], object], **options: Any
) -> Value:
    """A widget that shows a value of the work, and calls `change` with what the visitor makes of it.

    If the value changes elsewhere, the widget gets a new key, so that no late message can undo that.
    `name` tells apart widgets with one label.
    """
    here = tab()
    name = f"{here.clip_id}-{here.page}-{options.pop('name', label)}"
    shown, edition = here.widgets.get(name, (value, 0))
    edition += shown != value
    here.widgets[name] = value, edition
    options |= {"index": list(options["options"]).index(value)} if "options" in options else {"value": value}
    if (new := widget(label, key=f"{name}-{edition}", **options)) != value:
        change(new)
        here.widgets[name] = new, edition
    return new
