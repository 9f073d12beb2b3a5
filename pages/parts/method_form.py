"""Choosing a method and its settings. The registry and each method's settings type make the form."""

from __future__ import annotations

from typing import Any

import streamlit as st

from engine.errors import InputError
from engine.methods.registry import DEFAULT_METHOD, Method, Task, methods_for
from engine.strokes import Stroke
from pages.parts import choices
from pages.parts.desk import Desk
from pages.parts.markup import notice_html
from pages.parts.question import Question
from pages.parts.sentences import length_text


def method_form(
    desk: Desk, task: Task, name: str = "method", default: str = DEFAULT_METHOD
) -> Question | None:
    """The question that the visitor asks; None if the clip is too long for the method.

    In the address the method is `name`. Its settings stand alone beside "method", and else follow "name.".
    """
    methods, prefix = methods_for(task), "" if name == "method" else f"{name}."
    label = "Method" if name == "method" else f"Method {name.upper()}"
    method = methods[choices.select(label, name, methods, default)]
    with st.expander("About and settings"):
        st.caption(method.summary)
        settings = _settings_form(method, prefix)
    for other in methods.values():
        for field in other.settings_type.model_fields:
            if prefix + field in choices.current() or field in settings:
                choices.keep(prefix + field, settings.get(field))
    if method.longest_s is not None and desk.clip.duration_s > method.longest_s:
        _offer_range(desk, method.name, method.longest_s, name)
        return None
    strokes = applied_strokes(desk) if method.takes_strokes and task != "locate" else ()
    return Question(task, method.name, settings, strokes)


def applied_strokes(desk: Desk) -> tuple[Stroke, ...]:
    """Strokes change the answer, so a page that uses them says so, with a switch."""
    if not desk.strokes:
        return ()
    kept = choices.current().get("strokes") != "off"
    applied = st.toggle("Apply my strokes", kept, key=choices.widget_key("strokes"))
    choices.keep("strokes", None if applied else "off")
    return desk.strokes if applied else ()


def _settings_form(method: Method, prefix: str) -> dict[str, Any]:
    fields = method.settings_type.model_json_schema()["properties"]
    values = {}
    for name, field in fields.items():
        key = choices.widget_key(f"{prefix}{method.name}-{name}")
        values[name] = _widget(name, field, _kept(method, name, prefix, field["default"]), key)
    return {name: value for name, value in values.items() if value != fields[name]["default"]}


def _kept(method: Method, name: str, prefix: str, default: object) -> Any:
    """A link may hold anything, so a value that the method refuses gives way to the default."""
    if (text := choices.current().get(prefix + name)) is None:
        return default
    try:
        return getattr(method.settings({name: text}), name)
    except InputError:
        st.toast(f"The link's {name} cannot be used, so the default is.", icon=":material/info:")
        return default


def _widget(name: str, field: dict[str, Any], value: Any, key: str) -> Any:
    shared: dict[str, Any] = {"label": f"`{name}`", "help": field.get("description"), "key": key}
    field = field | field.get("anyOf", [{}])[0]
    if "enum" in field:
        return st.selectbox(options=field["enum"], index=field["enum"].index(value), **shared)
    if field["type"] == "boolean":
        return st.toggle(value=value, **shared)
    kind = int if field["type"] == "integer" else float
    lowest, highest, value = (
        None if number is None else kind(number)
        for number in (field.get("minimum"), field.get("maximum"), value)
    )
    if kind is float:
        shared |= {"format": "%g", "step": abs(field["default"] or 1) / 10}
    return st.number_input(min_value=lowest, max_value=highest, value=value, **shared)


def _offer_range(desk: Desk, method: str, longest_s: float, name: str) -> None:
    longest, clip = length_text(longest_s), desk.clip
    st.html(
        notice_html(f"{method} takes at most {longest}, and this clip has {length_text(clip.duration_s)}.")
    )
    start_s = st.number_input("From (s)", clip.start_s, clip.end_s - longest_s, step=1.0, key=f"from-{name}")
    span = desk.notes.span.model_copy(update={"start_s": start_s, "end_s": start_s + longest_s - 1e-6})
    st.button(
        f"Use {longest} from there",
        key=f"shorten-{name}",
        on_click=lambda: desk.note(span=span),
        type="primary",
    )
