"""A user's corrections to who sounds when, as values that are stored and applied to any result."""

from __future__ import annotations

from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True, config=_STRICT)
class Place:
    """Whoever is at this point of the picture at this time, in normalized coordinates."""

    time_s: float
    x: Annotated[float, Field(ge=0, le=1)]
    y: Annotated[float, Field(ge=0, le=1)]


Who: TypeAlias = Annotated[int, Field(ge=0)] | Place
"""A source's id, 0 for the off-screen lane, or a place, which still holds when the ids change."""


@dataclass(frozen=True, config=_STRICT)
class AddSpan:
    """The source also sounds from `start_s` to `end_s`."""

    source: Who
    start_s: float
    end_s: float
    edit: Literal["add"] = "add"

    def __post_init__(self) -> None:
        _require_order(self.start_s, self.end_s)


@dataclass(frozen=True, config=_STRICT)
class MoveSpan:
    """The source's span at `time_s` gets other ends."""

    source: Who
    time_s: float
    start_s: float
    end_s: float
    edit: Literal["move"] = "move"

    def __post_init__(self) -> None:
        _require_order(self.start_s, self.end_s)


@dataclass(frozen=True, config=_STRICT)
class SplitSpan:
    """The source's span at `time_s` becomes two, which meet there."""

    source: Who
    time_s: float
    edit: Literal["split"] = "split"


@dataclass(frozen=True, config=_STRICT)
class DeleteSpan:
    """The source does not sound in its span at `time_s`."""

    source: Who
    time_s: float
    edit: Literal["delete"] = "delete"


@dataclass(frozen=True, config=_STRICT)
class ReassignSpan:
    """The source's span at `time_s` is another's."""

    source: Who
    time_s: float
    to: Who
    edit: Literal["reassign"] = "reassign"


@dataclass(frozen=True, config=_STRICT)
class MergeSources:
    """Two sources are one, with the id and the name of `into`."""

    source: Who
    into: Who
    edit: Literal["merge"] = "merge"


@dataclass(frozen=True, config=_STRICT)
class AddSource:
    """A silent face becomes a source with `id`, or the next. It takes that moment's off-screen span."""

    face: Place
    id: Annotated[int, Field(ge=1)] | None = None
    edit: Literal["face"] = "face"


@dataclass(frozen=True, config=_STRICT)
class Speaker:
    """One speaker of a diarization. Without a `source`, the one that sounds at the same times is taken."""

    name: str
    spans_s: tuple[tuple[float, float], ...]
    source: Who | None = None

    def __post_init__(self) -> None:
        for span_s in self.spans_s:
            _require_order(*span_s)


@dataclass(frozen=True, config=_STRICT)
class ImportTurns:
    """A diarization replaces the spans of every face. A speaker who matches no source is off screen."""

    speakers: tuple[Speaker, ...]
    edit: Literal["turns"] = "turns"


Edit: TypeAlias = Annotated[
    AddSpan | MoveSpan | SplitSpan | DeleteSpan | ReassignSpan | MergeSources | AddSource | ImportTurns,
    Field(discriminator="edit"),
]


def _require_order(start_s: float, end_s: float) -> None:
    if start_s >= end_s:
        raise ValueError("a span must end after it starts")
