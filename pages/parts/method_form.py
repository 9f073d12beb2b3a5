"""Choosing a method and its settings. The registry and each method's settings type make the form."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from engine.errors import InputError
from engine.methods.registry import Method, Task, methods_for
from engine.server.markup import notice_html
from engine.server.sentences import length_text
from engine.server.session import ClipSession
from engine.storage.request import MethodChoice, Request
from pages.parts.tab import bound, tab


def method_form(session: ClipSession, task: Task, panel: str = "") -> Request | None:
    """What the work asks of the task, or of Compare's panel; None if the clip is too long for the method."""
    slot, methods = panel or task, methods_for(task)

    def choose(choice: MethodChoice) -> None:
        session.change(methods=session.work.methods | {slot: choice})

    def set_value(name: str, default: object, value: Any) -> None:
        others = {key: old for key, old in session.work.method(slot).settings.items() if key != name}
        choose(MethodChoice(method.name, others if value == default else others | {name: value}))

    if session.work.method(slot).name not in methods:  # saved work can name any
        choose(MethodChoice())
    label, chosen = f"Method {panel.upper()}".strip(), session.work.method(slot).name
    method = methods[
        bound(st.selectbox, label, chosen, lambda new: choose(MethodChoice(new)), options=methods)
    ]
    with st.expander("About and settings"):
        st.caption(method.summary)
        values = _values(method, session.work.method(slot))
        for name, field in method.settings_type.model_json_schema()["properties"].items():
            (widget, options), change = _widget(field), partial(set_value, name, field["default"])
            options |= {"help": field.get("description"), "name": f"{slot}-{method.name}-{name}"}
            bound(widget, f"`{name}`", values[name], change, **options)
        about_again = "Results are kept as they were made. Use this after an upgrade, or after adding models."
        st.button(
            "Analyse again", key=f"anew-{slot}", help=about_again, on_click=session.forget, args=(slot,)
        )
    if method.longest_s is not None and session.clip.duration_s > method.longest_s:
        _offer_range(session, method.name, method.longest_s, slot)
        return None
    if tab().page == task and session.work.in_range("strokes") and (task == "locate" or method.takes_strokes):
        _strokes_switch(session, task)
    return session.work.request(slot)


def _strokes_switch(session: ClipSession, task: Task) -> None:
    """Strokes change the answer, so a page that uses them says so."""

    def switch(applied: bool) -> None:
        others = tuple(each for each in session.work.strokes_off if each != task)
        session.change(strokes_off=others if applied else (*others, task))

    bound(st.toggle, "Apply my strokes", task not in session.work.strokes_off, switch)


def _values(method: Method, choice: MethodChoice) -> dict[str, Any]:
    """With the defaults, as their fields' own types. Saved work may hold settings that the method refuses."""
    defaults = method.settings({}).model_dump(mode="json")
    with suppress(InputError):
        return method.settings(defaults | choice.settings).model_dump(mode="json")
    return method.settings(defaults).model_dump(mode="json")


def _widget(field: dict[str, Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The widget for a setting, and its options."""
    field = field | field.get("anyOf", [{}])[0]
    if "enum" in field:
        return st.selectbox, {"options": field["enum"]}
    if field["type"] == "boolean":
        return st.toggle, {}
    kind = int if field["type"] == "integer" else float
    options: dict[str, Any] = {
        option: kind(field[name])
        for option, name in (("min_value", "minimum"), ("max_value", "maximum"))
        if name in field
    }
    options |= {"step": 1} if kind is int else {"format": "%g", "step": abs(field["default"] or 1) / 10}
    return st.number_input, options


def _offer_range(session: ClipSession, method: str, longest_s: float, slot: str) -> None:
    longest, clip = length_text(longest_s), session.clip
    st.html(
        notice_html(f"{method} takes at most {longest}, and this clip has {length_text(clip.duration_s)}.")
    )
    start_s = st.number_input("From (s)", clip.start_s, clip.end_s - longest_s, step=1.0, key=f"from-{slot}")
    # The start may move back by half a frame.
    use = partial(session.select, start_s=start_s, end_s=start_s + longest_s - 0.5 / clip.fps)
    st.button(f"Use {longest} from there", key=f"shorten-{slot}", on_click=use, type="primary")
