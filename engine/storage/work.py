"""Everything that a user has made of one clip."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from engine.errors import InputError
from engine.evaluation import Reference
from engine.limits import Limits
from engine.media import Clip, open_clip
from engine.results import Location, Offset
from engine.strokes import Stroke

Seconds = Annotated[float, Field(allow_inf_nan=False)]
_LOCAL_LIMITS = Limits()


@dataclass(frozen=True)
class ClipRecord:
    """Which file the work is about, and which part of it. It holds no path, so it travels."""

    name: str
    fingerprint: str
    start_s: Seconds
    end_s: Seconds
    sound_track: int
    sound_delay_s: Seconds


@dataclass(frozen=True)
class Analysis:
    """A result, and how it was asked for."""

    task: Literal["locate", "sync", "track", "correct"]
    method: str
    settings: dict[str, JsonValue]
    result: Location | Offset


@dataclass(frozen=True)
class Work:
    """A clip's analyses (oldest first), strokes, names of sources by id, and reference masks."""

    clip: ClipRecord
    analyses: tuple[Analysis, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    names: dict[int, str] = field(default_factory=dict)
    reference: Reference | None = None

    @classmethod
    def of(cls, clip: Clip, **fields: Any) -> Work:
        span = (clip.start_s, clip.end_s, clip.sound_track, clip.sound_delay_s)
        return cls(ClipRecord(clip.name, clip.fingerprint, *span), **fields)

    def with_analysis(self, new: Analysis) -> Work:
        """The work with `new` as its latest analysis, in place of any that asked the same."""
        asked = (new.task, new.method, new.settings)
        others = (old for old in self.analyses if (old.task, old.method, old.settings) != asked)
        return replace(self, analyses=(*others, new))

    def latest(self, *tasks: str) -> Analysis | None:
        """The latest analysis for one of `tasks`, or for any task if none is given."""
        return next((each for each in reversed(self.analyses) if not tasks or each.task in tasks), None)

    def without_pictures(self) -> Work:
        """The work without the methods' diagnostics, which hold frames of the clip and patches of them."""
        analyses = (
            replace(each, result=replace(each.result, diagnostics=None))
            if isinstance(each.result, Location)
            else each
            for each in self.analyses
        )
        return replace(self, analyses=tuple(analyses))

    def named(self, location: Location) -> Location:
        """The location with the user's names for its sources."""
        return renamed(location, self.names)

    def open_clip(self, path: str | os.PathLike[str], limits: Limits = _LOCAL_LIMITS) -> Clip:
        """The file at `path` with the work's range and sound. Raises `InputError` if it is another clip."""
        record, whole = self.clip, open_clip(path, limits=limits)
        if whole.fingerprint != record.fingerprint:
            raise InputError(
                f"{whole.name} is not the clip that this work was saved from, {record.name}: "
                "their contents differ."
            )
        return open_clip(
            path,
            start_s=record.start_s,
            end_s=record.end_s,
            sound_track=record.sound_track,
            sound_delay_s=record.sound_delay_s,
            limits=limits,
        )


def renamed(location: Location, names: dict[int, str]) -> Location:
    sources = (replace(source, name=names.get(source.id, source.name)) for source in location.sources)
    return replace(location, sources=tuple(sources))
