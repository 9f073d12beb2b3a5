"""The one callback that long work reports to, and is cancelled through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, TypeVar

if TYPE_CHECKING:
    from engine.media import Clip
    from engine.results import Location

Item = TypeVar("Item")


@dataclass(frozen=True)
class Update:
    """How far the work is, from 0 to 1. `partial` is a result to show meanwhile."""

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


def never_falling(progress: Progress) -> Progress:
    """The callback for work whose steps overlap or are done again."""
    highest = 0.0

    def report(update: Update) -> None:
        nonlocal highest
        highest = max(highest, update.share)
        progress(Update(highest, update.stage, update.partial))

    return progress if progress is ignore else report


def reported(
    timed: Iterable[tuple[float, Item]], clip: Clip, progress: Progress, stage: str = "Writing"
) -> Iterator[tuple[float, Item]]:
    """The same (time, item) pairs of a clip, with progress reported at each."""
    for time_s, item in timed:
        progress(Update(min(max((time_s - clip.start_s) / clip.duration_s, 0), 1), stage))
        yield time_s, item
