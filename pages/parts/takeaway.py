"""What a visitor leaves with: downloads, and links to share."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import streamlit as st

import engine
from engine.export.formats import FORMATS
from engine.files import safe_name
from engine.render.overlay import OverlayStyle
from engine.results import Location
from engine.storage.saved import SUFFIX
from pages.parts import choices, jobs, tasks
from pages.parts.components import download_link
from pages.parts.desk import Desk
from pages.parts.hosting import host, workspace
from pages.parts.markup import card_html
from pages.parts.offline import write_offline
from pages.parts.presentation import Presentation
from pages.parts.publishing import publish
from pages.parts.sentences import length_text


@dataclass(frozen=True)
class Download:
    """`write` runs in a worker, and is given the path to write to. The file is named after the clip."""

    summary: str
    file_name: str
    write: Callable[..., Any]


def exports(desk: Desk, location: Location, look: OverlayStyle) -> dict[str, Download]:
    """Every export format, by title. Without a source there is only the overlay to offer."""
    return {
        each.title: Download(
            f"{each.summary}.",
            each.file_name + ".zip" * each.is_folder,
            partial(engine.export_result, desk.clip, location, name, style=look),
        )
        for name, each in FORMATS.items()
        if location.found or name == "overlay"
    }


def offer(desk: Desk, shown: Presentation, downloads: Mapping[str, Download], *, ready: bool = True) -> None:
    """The page's own downloads and those that every page has, then sharing."""
    settings = {"Clip": desk.clip.name, "Range": f"{desk.clip.start_s:.2f} to {desk.clip.end_s:.2f} s"}
    link = {name: value for name, value in choices.current().items() if name != "demo"}
    shown = shown.but(settings=settings | shown.settings, page=st.session_state.page, choices=link)
    shown = shown.but(reel=shown.reel.but(names=desk.names_in_use()))
    work = tasks.WorkParts(desk.clip, desk.analyses(), desk.notes.strokes, desk.notes.names, desk.reference)
    common = {
        "This page, as HTML": Download(
            "One file with the players, charts and settings. It works offline.",
            f"{shown.page}.html",
            partial(write_offline, shown, desk.clip, desk.project.outputs),
        ),
        "Saved work, with the clip": Download(
            "Results, settings, strokes, names, reference and the whole file, to open here or by command.",
            f"work{SUFFIX}",
            partial(tasks.save, work, desk.project.video),
        ),
        "Saved work, without the clip": Download(
            "To open it, upload the clip first.", f"work{SUFFIX}", partial(tasks.save, work, None)
        ),
    }
    _download_menu(desk, {**downloads, **common}, ready)
    # While a long clip's preview is prepared, the reel holds only its opening.
    _share_menu(desk, shown, work, ready and shown.reel.duration_s == desk.clip.duration_s)


def _download_menu(desk: Desk, downloads: Mapping[str, Download], ready: bool) -> None:
    title = st.selectbox(
        "Export", list(downloads), key=choices.widget_key(jobs.digest(*downloads)), filter_mode=None
    )
    download = downloads[title]
    st.caption(download.summary)
    slot = f"download-{st.session_state.page}"
    folder = desk.project.outputs / slot
    if st.button("Download", icon=":material/download:", type="primary", width="stretch", disabled=not ready):
        jobs.drop(slot)
        shutil.rmtree(folder, ignore_errors=True)
        request = secrets.token_hex(8)
        target = folder / request / safe_name(f"{Path(desk.clip.name).stem[:100]}-{download.file_name}")
        jobs.ask(slot, request, partial(tasks.write_download, download.write, target))
    if (job := jobs.held(slot)) and (written := jobs.outcome(job, "Exporting")):
        file, notes = written
        download_link(file)
        for note in notes:
            st.html(card_html("", note))


def _share_menu(desk: Desk, shown: Presentation, work: tasks.WorkParts, ready: bool) -> None:
    shares, visitor = host().shares, workspace()
    with st.popover("Share", icon=":material/link:", width="stretch", key="share"):
        st.markdown(
            "Anyone with the link can play this result, and copy **this range and sound track** with your "
            "work on it. The file's tags, such as where it was filmed, are left out. "
            f"It lasts {length_text(86400 * host().settings.share_days)}. Revoking it takes no copy back."
        )
        if host().settings.local:
            st.caption("Links open only on this machine, unless you start the app with `--public`.")
        if st.button("Publish a link", type="primary", width="stretch", disabled=not ready):
            call = partial(publish, shares, visitor, shown, desk.project.outputs, work, desk.notes)
            jobs.ask("share", secrets.token_hex(8), call)
        if job := jobs.held("share"):
            jobs.outcome(job, "Publishing", patience_s=0.5)
        _own_links()


def _own_links() -> None:
    """The visitor's live links, newest first, each with a button that ends it."""
    shares, visitor = host().shares, workspace()
    for share in reversed(shares.made_by(visitor)):
        st.html(card_html(share.name, f"Until {share.expires_at:%d %b %Y, %H:%M} UTC"))
        st.code(urljoin(_page_url(), f"shared?link={share.token}"), None, wrap_lines=True)
        st.button(
            "Revoke",
            key=f"revoke-{jobs.digest(share.token)}",
            on_click=shares.revoke,
            args=(visitor, share.token),
        )


def _page_url() -> str:
    """The default page's address is a folder, which Streamlit reports without its last slash."""
    url = str(st.context.url)
    return url if url.endswith(f"/{st.session_state.page}") else f"{url.rstrip('/')}/"
