"""A page's settings as the parameters of its address, so that the address is a link to what it shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from engine.errors import InputError
from engine.methods.registry import Task, find_method
from engine.render.overlay import VIEWS
from engine.storage.request import MethodChoice
from engine.storage.work import PANELS, Work

_STYLE = {"threshold": "threshold", "opacity": "opacity"}
_FIELDS = {  # by page, the field of `Work` that each parameter sets
    "locate": _STYLE,
    "compare": _STYLE | {"panels": "panels"},
    "correct": _STYLE | {"way": "way"},
    "sync": {"nudge": "nudge_ms"},
    "track": _STYLE | {"aspect": "aspect"},
}
_TASKS: dict[str, Task] = {"sync": "sync", "track": "track"}


def link_parameters(work: Work, page: str, *, whole: bool) -> dict[str, str]:
    """The settings that differ from their defaults. `whole` says that no range or audio track was chosen."""
    given, defaults = (_parameters(each, page, whole) for each in (work, Work(work.clip)))
    return {
        name: f"{value:g}" if isinstance(value, float) else str(value)
        for name, value in given.items()
        if value != defaults.get(name)
    }


def linked_fields(
    work: Work, page: str, link: Mapping[str, str], *, whole: bool
) -> tuple[dict[str, Any], list[str]]:
    """The fields that make the page show what the link does, and the parameters that had to be left out."""
    blank, refused, methods = Work(work.clip), [], dict(work.methods)
    fields = {field: getattr(blank, field) for field in _FIELDS[page].values()}
    for name, field in _FIELDS[page].items():
        try:
            kind = get_type_hints(Work, include_extras=True)[field]
            fields[field] = TypeAdapter(kind).validate_python(link.get(name, fields[field]))
        except ValidationError:
            refused.append(name)
    for slot, name, prefix in _slots(page):
        methods[slot] = _choice(_TASKS.get(page, "locate"), blank.method(slot), link, name, prefix, refused)
    fields["methods"] = methods
    fields["views"] = work.views | {
        page: link["view"] if link.get("view") in VIEWS else blank.style(page).view
    }
    fields["strokes_off"] = tuple(task for task in work.strokes_off if task != page)
    fields["strokes_off"] += (page,) * (link.get("strokes") == "off" and page != "correct")
    if not _carries_nudge(replace(work, **fields), whole):
        fields.pop("nudge_ms", None)
    return fields, refused


def _parameters(work: Work, page: str, whole: bool) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for slot, name, prefix in _slots(page):
        choice = work.method(slot)
        values |= {name: choice.name} | {prefix + setting: v for setting, v in choice.settings.items()}
    values |= {"view": work.style(page).view, "strokes": "off" if page in work.strokes_off else None}
    values |= {name: getattr(work, field) for name, field in _FIELDS[page].items()}
    return values if _carries_nudge(work, whole) else values | {"nudge": None}


def _carries_nudge(work: Work, whole: bool) -> bool:
    """A nudge is added to one measurement, and an address does not say which range or strokes gave it."""
    request = work.request("sync")
    return whole and not request.strokes and not request.sound_delay_s


def _slots(page: str) -> list[tuple[str, str, str]]:
    """For each method on the page: its slot, its parameter, and the prefix of its settings' parameters."""
    if page == "compare":
        return [(panel, panel, f"{panel}.") for panel in PANELS]
    return [(_TASKS.get(page, "locate"), "method", "")]


def _choice(
    task: Task, default: MethodChoice, link: Mapping[str, str], name: str, prefix: str, refused: list[str]
) -> MethodChoice:
    try:
        method = find_method(task, link.get(name, default.name))
    except InputError:
        refused.append(name)
        return default
    settings: dict[str, Any] = {}
    for setting in method.settings_type.model_fields:
        if prefix + setting in link:
            try:
                given = method.settings({setting: link[prefix + setting]})
                settings |= given.model_dump(mode="json", exclude_defaults=True)
            except InputError:
                refused.append(prefix + setting)
    return MethodChoice(method.name, settings)
