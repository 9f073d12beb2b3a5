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

from engine.files import safe_name
from engine.media import Clip
from engine.server import tasks
from engine.server.host import host
from engine.server.jobs import digest
from engine.server.markup import card_html
from engine.server.offline import write_offline
from engine.server.presentation import Presentation
from engine.server.publishing import publish
from engine.server.sentences import length_text
from engine.server.session import ClipSession
from engine.storage.saved import SUFFIX
from pages.parts.assets import component_styles, script
from pages.parts.components import download_link
from pages.parts.progress import outcome
from pages.parts.tab import tab


@dataclass(frozen=True)
class Download:
    """`write` runs in a worker, and is given the path to write to. The file is named after the clip."""

    summary: str
    file_name: str
    write: Callable[..., Any]
    fields: Callable[[], None] | None = None  # draws its options


def offer(
    session: ClipSession,
    shown: Presentation,
    downloads: Mapping[str, Download],
    *,
    ready: bool = True,
    heard: Clip | None = None,
) -> None:
    """The page's own downloads and those that every page has, then sharing.

    `heard` is the clip that the page plays, if that is not the session's own.
    """
    work, clip, page = session.work, session.clip, tab().page
    settings = {"Clip": clip.name, "Range": f"{clip.start_s:.2f} to {clip.end_s:.2f} s"}
    player = shown.player.but(names=work.names_in_range())
    shown = shown.but(settings=settings | shown.settings, page=page, player=player)
    heard = heard or clip
    code = script("offline"), component_styles("player")
    common = {
        "This page, as HTML": Download(
            "One file with the players, charts and settings. It works offline.",
            f"{page}.html",
            partial(write_offline, *code, shown, heard, session.project.outputs),
        ),
        "Saved work, with the clip": Download(
            "All that you chose and made, with the results and the whole file, to open here or by command.",
            f"work{SUFFIX}",
            partial(tasks.save, work, clip, True),
        ),
        "Saved work, without the clip": Download(
            "To open it, upload the clip first.", f"work{SUFFIX}", partial(tasks.save, work, clip, False)
        ),
    }
    _download_menu(session, {**downloads, **common}, ready)
    # While a long clip's preview is prepared, the player holds only its opening.
    _share_menu(
        session, shown, heard if heard.recording else clip, ready and player.duration_s == clip.duration_s
    )


def _download_menu(session: ClipSession, downloads: Mapping[str, Download], ready: bool) -> None:
    page, jobs = tab().page, session.jobs
    title = st.selectbox(
        "Export", list(downloads), key=f"export-{page}-{digest(*downloads)}", filter_mode=None
    )
    download, slot = downloads[title], f"download-{page}"
    st.caption(download.summary)
    if download.fields:
        download.fields()
    offered = session.key(page, session.revision)  # a file is on offer only for the work that it was made of
    if st.button("Download", icon=":material/download:", type="primary", width="stretch", disabled=not ready):
        jobs.drop(slot)
        folder = session.project.outputs / slot
        shutil.rmtree(folder, ignore_errors=True)
        name = safe_name(f"{Path(session.clip.name).stem[:100]}-{download.file_name}")
        target = folder / secrets.token_hex(8) / name
        jobs.ask(
            slot, f"{offered}-{target.parent.name}", partial(tasks.write_download, download.write, target)
        )
    job = jobs.held(slot, offered)
    if job is None:
        jobs.drop(slot)
    elif written := outcome(job, "Exporting"):
        file, notes = written
        download_link(file)
        for note in notes:
            st.html(card_html("", note))


def withdraw_download(session: ClipSession) -> None:
    """For a change that the work does not show."""
    session.jobs.drop(f"download-{tab().page}")


def _share_menu(session: ClipSession, shown: Presentation, clip: Clip, ready: bool) -> None:
    with st.popover("Share", icon=":material/link:", width="stretch", key="share"):
        st.markdown(
            "Anyone with the link can play this result, and copy **this range and audio track** with your "
            "work on it. The file's tags, such as where it was filmed, are left out. "
            f"It lasts {length_text(86400 * host().settings.share_days)}. Revoking it takes no copy back."
        )
        if host().settings.local:
            st.caption("Links open only on this machine, unless you start the app with `--public`.")
        if st.button("Publish a link", type="primary", width="stretch", disabled=not ready):
            call = partial(publish, tab().workspace, shown, session.project.outputs, clip, session.work)
            session.jobs.ask("share", secrets.token_hex(8), call)
        if job := session.jobs.held("share"):
            outcome(job, "Publishing", patience_s=0.5)
        _own_links()


def _own_links() -> None:
    """The visitor's live links, newest first, each with a button that ends it."""
    shares, visitor = host().shares, tab().workspace
    for share in reversed(shares.made_by(visitor)):
        st.html(card_html(share.name, f"Until {share.expires_at:%d %b %Y, %H:%M} UTC"))
        st.code(urljoin(_page_url(), f"shared?link={share.token}"), None, wrap_lines=True)
        st.button(
            "Revoke",
            key=f"revoke-{digest(share.token)}",
            on_click=shares.revoke,
            args=(visitor, share.token),
        )


def _page_url() -> str:
    """The default page's address is a folder, which Streamlit reports without its last slash."""
    url = str(st.context.url)
    return url if url.endswith(f"/{tab().page}") else f"{url.rstrip('/')}/"
