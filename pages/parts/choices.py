"""A page's settings. They are kept from page to page and written in the address, so the address is a link."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st


def enter(page: str) -> None:
    """On arriving at a page, take the address's settings; if it has none, restore the page's last ones."""
    state = st.session_state
    if state.get("page") != page:
        state.page = page
        state.link = st.query_params.to_dict()
        if state.link:
            preset(page, state.link)


def preset(page: str, values: Mapping[str, str]) -> None:
    st.session_state.setdefault("choices", {})[page] = dict(values)
    st.session_state.edition = st.session_state.get("edition", 0) + 1


def take_from_link(name: str) -> str | None:
    """A value from the link by which the visitor arrived. It is given only once."""
    return st.session_state.link.pop(name, None)


def current() -> dict[str, str]:
    """This page's choices that differ from their defaults."""
    return st.session_state.setdefault("choices", {}).setdefault(st.session_state.page, {})


def keep(name: str, value: object, default: object = None) -> None:
    if value == default:
        current().pop(name, None)
    else:
        current()[name] = str(value)


def forget(name: str) -> None:
    """Drop a choice from every page."""
    for values in st.session_state.choices.values():
        values.pop(name, None)


def widget_key(name: str) -> str:
    """Changes when a link brings new choices, so that widgets start from them."""
    return f"{st.session_state.page}-{st.session_state.get('edition', 0)}-{name}"


def select(
    label: str,
    name: str,
    options: Iterable[str],
    default: str,
    format_func: Callable[[str], str] = str,
    **more: Any,
) -> str:
    options = list(options)
    first = current()[name] if current().get(name) in options else default
    chosen = st.selectbox(label, options, options.index(first), format_func, key=widget_key(name), **more)
    keep(name, chosen, default)
    return chosen


def number(name: str, default: float, lowest: float, highest: float) -> float:
    """The kept number; the default if there is none, or if it is out of bounds."""
    try:
        value = float(current().get(name, default))
    except ValueError:
        return default
    return value if lowest <= value <= highest else default


def write_address() -> None:
    """Once in a run, since each change is a step in the browser's history."""
    if st.query_params.to_dict() != current():
        st.query_params.from_dict(current())
