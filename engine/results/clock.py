"""A result on another clock, such as that of an excerpt."""

from __future__ import annotations

import dataclasses
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def shifted(result: T, by_s: float) -> T:
    """A result, or any part of one, with `by_s` added to every time: the fields whose names end in `_s`."""
    value: Any = result
    if isinstance(value, tuple):
        value = tuple(shifted(each, by_s) for each in value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
        changes = {
            name: (_later if name.endswith("_s") else shifted)(old, by_s) for name, old in fields.items()
        }
        value = dataclasses.replace(value, **changes)
    return value


def _later(times_s: float | np.ndarray | tuple | None, by_s: float) -> Any:
    if isinstance(times_s, tuple):
        return tuple(_later(each, by_s) for each in times_s)
    return None if times_s is None else times_s + by_s
