"""The three questions about a clip: where is the source, how far out is the sound, and where does it go."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from engine.errors import InputError, LimitError
from engine.media import Clip, open_clip
from engine.methods.registry import DEFAULT_METHOD, Task, find_method
from engine.progress import Progress, ignore
from engine.results import Location, Offset
from engine.results.masks import Quality
from engine.segment.binding import bind
from engine.segment.choice import asked_quality
from engine.storage.cache import cached
from engine.storage.clip_cache import ClipCache
from engine.strokes import Stroke

Video: TypeAlias = str | os.PathLike[str] | Clip
"""A file, or a clip from `open_clip`, which also takes a time range and a sound track."""


def as_clip(video: Video) -> Clip:
    return video if isinstance(video, Clip) else open_clip(video)


def locate(
    video: Video,
    *,
    method: str = DEFAULT_METHOD,
    masks: Quality | None = None,
    progress: Progress = ignore,
    **settings: object,
) -> Location:
    """Find what makes the sound. Further keywords are the method's settings."""
    return _location("locate", video, method, (), masks, progress, settings)


def measure_offset(
    video: Video,
    *,
    method: str = DEFAULT_METHOD,
    strokes: Sequence[Stroke] = (),
    progress: Progress = ignore,
    **settings: object,
) -> Offset:
    """Measure how late the sound is. Strokes say where to look; further keywords are settings."""
    answer = _answer("sync", video, method, strokes, progress, settings)
    return answer if isinstance(answer, Offset) else replace(answer.offset, notes=answer.notes)


def track(
    video: Video,
    *,
    method: str = DEFAULT_METHOD,
    strokes: Sequence[Stroke] = (),
    masks: Quality | None = None,
    progress: Progress = ignore,
    **settings: object,
) -> Location:
    """Follow each source. Strokes say where to look; further keywords are settings."""
    return _location("track", video, method, strokes, masks, progress, settings)


def _location(
    task: Task,
    video: Video,
    name: str,
    strokes: Sequence[Stroke],
    masks: Quality | None,
    progress: Progress,
    values: dict[str, object],
) -> Location:
    """With masks that are made only if they are read."""
    asked_quality(masks)  # a slip is refused before the analysis
    clip = as_clip(video)
    return bind(clip, _answer(task, clip, name, strokes, progress, values), masks, ClipCache.of(clip))


def _answer(
    task: Task,
    video: Video,
    name: str,
    strokes: Sequence[Stroke],
    progress: Progress,
    values: dict[str, object],
) -> Any:
    method = find_method(task, name)
    settings = method.settings(values)
    if strokes and not method.takes_strokes:
        raise InputError(
            f"{name} cannot be told where to look: leave out the strokes, or use {DEFAULT_METHOD}."
        )
    clip = as_clip(video)
    if method.longest_s is not None and clip.duration_s > method.longest_s:
        raise LimitError(
            f"{clip.name} is {clip.duration_s:.0f} s long and {name} takes at most {method.longest_s:.0f} s: "
            "choose a shorter range."
        )
    hints = {"strokes": tuple(strokes)} if method.takes_strokes else {}

    def compute() -> Any:
        started_s = time.perf_counter()
        answer = method.run(clip, settings, progress, **hints)
        if isinstance(answer, Location):
            answer = replace(answer, seconds=time.perf_counter() - started_s)
        return replace(answer, notes=tuple(dict.fromkeys((*clip.notes, *answer.notes))))

    question = [method.entry, settings.model_dump(mode="json"), [stroke.model_dump() for stroke in strokes]]
    return cached(clip, question, compute)
