"""The app's own Streamlit components."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts.assets import script, styles
from pages.parts.hosting import host, workspace
from pages.parts.server import upload_path
from pages.parts.tickets import file_url, upload_url


@cache
def component(name: str, *more_styles: str) -> Callable[..., Any]:
    """The component in assets/scripts/<name>.js."""
    return st.components.v2.component(f"soundsight_{name}", js=script(name), css=styles("base", *more_styles))


def upload_button(label: str, key: str, take: Callable[[str, Path], None], *, primary: bool = False) -> None:
    """`take` gets each upload's name and its file, before the page runs again."""

    def arrive() -> None:
        arrived = st.session_state[key].arrived
        if arrived and (path := upload_path(workspace(), arrived["receipt"])).exists():
            take(arrived["name"], path)

    limit_mb = host().settings.upload_mb
    data = {
        "label": label,
        "primary": primary,
        "url": upload_url(),
        "most_bytes": limit_mb * 1e6,
        "too_large": f"is larger than the {limit_mb:,g} MB that can be uploaded here.",
    }
    component("upload")(
        key=key, data=data, width="content" if primary else "stretch", on_arrived_change=arrive
    )


def download_link(file: Path) -> None:
    """Starts the download, and stays as a link in case the browser held it back."""
    component("download")(key="download-link", data={"url": file_url(file), "label": file.name})
