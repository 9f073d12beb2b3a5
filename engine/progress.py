"""The one callback that long work reports to, and is cancelled through."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from engine.results import Location


@dataclass(frozen=True)
class Update:
    """How far the work is, from 0 to 1. On a long clip, `partial` is the result for its first stretch."""

    share: float
    stage: str
    partial: Location | None = None


Progress: TypeAlias = Callable[[Update], None]
"""Called from the thread that started the work. Raise `Cancelled` in it to stop."""


def ignore(update: Update) -> None:
    """The callback of a caller who does not watch."""


def between(progress: Progress, first: float, last: float) -> Progress:
    """The callback for a step that takes the work from share `first` to share `last`."""
    return lambda update: progress(
        Update(first + update.share * (last - first), update.stage, update.partial)
    )
