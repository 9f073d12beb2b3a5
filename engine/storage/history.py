"""Undo and redo for any field of a `Work`.

A step takes back only what it changed itself, so it leaves alone what another tab has added meanwhile.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from engine.storage.work import Work

Step = dict[str, tuple[Any, Any]]
"""By field, its value before and after."""


@dataclass
class History:
    """`names` are the fields that a page edits. Steps that it would not show are passed over."""

    done: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)

    def record(self, work: Work, changes: dict[str, Any]) -> None:
        self.done.append({name: (getattr(work, name), new) for name, new in changes.items()})
        self.undone = [step for step in self.undone if not step.keys() & changes.keys()]

    def can_undo(self, work: Work, names: Collection[str]) -> bool:
        return bool(_latest([*_last_items(work, names), *self.done], work, names))

    def can_redo(self, work: Work, names: Collection[str]) -> bool:
        return bool(_latest(self.undone, work, names))

    def undo(self, work: Work, names: Collection[str]) -> Work:
        """With no step left, as after a reload, the last stroke or the like in the range is removed."""
        step = _latest([*_last_items(work, names), *self.done], work, names)
        return _take_back(step, work, self.done, self.undone)

    def redo(self, work: Work, names: Collection[str]) -> Work:
        return _take_back(_latest(self.undone, work, names), work, self.undone, self.done)


def _take_back(step: Step, work: Work, origin: list[Step], destination: list[Step]) -> Work:
    if not step:
        return work
    origin[:] = [other for other in origin if other is not step]
    changes = _reverted(step, work)
    destination.append({name: (getattr(work, name), new) for name, new in changes.items()})
    return work.changed(**changes)


def _latest(steps: list[Step], work: Work, names: Collection[str]) -> Step:
    def shows(name: str, value: Any) -> bool:
        if isinstance(value, tuple):
            return tuple(filter(work.clip.covers, value)) != work.in_range(name)
        return value != getattr(work, name)

    own = (step for step in reversed(steps) if step.keys() <= set(names))
    return next((step for step in own if any(shows(*each) for each in _reverted(step, work).items())), {})


def _last_items(work: Work, names: Collection[str]) -> list[Step]:
    return [
        {name: ((), work.in_range(name)[-1:])} for name in names if isinstance(getattr(work, name), tuple)
    ]


def _reverted(step: Step, work: Work) -> dict[str, Any]:
    return {name: _merged(getattr(work, name), *change) for name, change in step.items()}


def _merged(now: Any, before: Any, after: Any) -> Any:
    """`now`, without the change from `before` to `after`."""
    if now == after:
        return before
    if isinstance(now, dict):
        return dict(_merged(*(tuple(each.items()) for each in (now, before, after))))
    if not isinstance(now, tuple):
        return before
    items, added = list(now), list(after)
    for index, item in enumerate(before):
        if item in added:
            added.remove(item)
        else:
            items.insert(index, item)
    items.reverse()  # of equal items, the latest goes
    for item in added:
        if item in items:
            items.remove(item)
    return tuple(reversed(items))
