"""The app's own Streamlit components."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from engine.server.routes import upload_path
from pages.parts.assets import component_styles, script
from pages.parts.tab import tab, url_for


def mount(name: str, key: str, data: dict[str, Any], reports: Iterable[str] = (), **options: Any) -> None:
    """Show the component in assets/scripts/<name>.js. `reports` names what it tells the page."""
    _component(name)(key=key, data=data, **{f"on_{each}_change": lambda: None for each in reports}, **options)


def latest(key: str, name: str) -> Any:
    """What a component last reported under a name, or None."""
    return _report(key, name).get("value")


def news(key: str, name: str) -> Any:
    """As `latest`, but each report is given once. A callback would be lost if its run were cut short."""
    report, seen = _report(key, name), tab().reports
    if not report or seen.get((key, name)) == report["stamp"]:
        return None
    seen[key, name] = report["stamp"]
    return report["value"]


def upload_button(label: str, key: str, *, primary: bool = False) -> tuple[str, Path] | None:
    """The name and the file of an upload that has just arrived."""
    visitor = tab().workspace
    limit_mb = visitor.settings.upload_mb
    data = {
        "label": label,
        "primary": primary,
        "url": url_for(visitor),
        "most_bytes": limit_mb * 1e6,
        "too_large": f"is larger than the {limit_mb:,g} MB that can be uploaded here.",
    }
    mount("upload", key, data, ["arrived"], width="content" if primary else "stretch")
    if (arrived := news(key, "arrived")) and (path := upload_path(visitor, arrived["receipt"])).exists():
        return arrived["name"], path
    return None


def download_link(file: Path) -> None:
    """Starts the download, and stays as a link in case the browser held it back."""
    mount("download", "download-link", {"url": url_for(file), "label": file.name})


@cache
def _component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(f"soundsight_{name}", js=script(name), css=component_styles(name))


def _report(key: str, name: str) -> dict[str, Any]:
    return st.session_state.get(key, {}).get(name) or {}
