"""Saved work of an earlier version, changed in place into today's before its types are checked.

A document is the parsed content.json, with its arrays and packed maps already read.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Document = dict[str, Any]

VERSION = 2


def migrate(document: Document, version: int) -> None:
    for older in range(version, VERSION):
        for step in _STEPS[older]:
            step(document)


_STEPS: dict[int, list[Callable[[Document], None]]] = {
    1: [],
}
"""By version, the steps that lead to the next one."""
