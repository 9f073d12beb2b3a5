"""The three questions about a clip: where is the source, how far out is the sound, and where does it go."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from engine.errors import InputError, LimitError
from engine.media import Clip, open_clip
from engine.media.opening import with_audio
from engine.methods.registry import DEFAULT_METHOD, Method, Task, find_method
from engine.models import YUNET, Lookup, find
from engine.progress import Progress, between, ignore, never_falling
from engine.results import Location, Offset
from engine.results.masks import Quality
from engine.segment.binding import bind
from engine.segment.choice import asked_quality
from engine.storage.cache import cached, kept
from engine.storage.clip_cache import ClipCache
from engine.strokes import Stroke

if TYPE_CHECKING:
    from engine.storage.chunks import StoredChunks

Video: TypeAlias = str | os.PathLike[str] | Clip
"""A file, or a clip from `open_clip`, which also takes a time range and an audio track."""


def as_clip(video: Video, audio: str | os.PathLike[str] | None = None) -> Clip:
    return with_audio(video, audio) if isinstance(video, Clip) else open_clip(video, audio=audio)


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
    audio: str | os.PathLike[str] | None = None,
    method: str = DEFAULT_METHOD,
    strokes: Sequence[Stroke] = (),
    progress: Progress = ignore,
    **settings: object,
) -> Offset:
    """Measure how late the sound is. Strokes say where to look; further keywords are settings.

    With `audio`, a separate recorder's file, the offset is that file's: it is late by as much as it starts
    earlier. It is matched to the video's own sound, or to the picture if there is none.
    """

    def against_picture(clip: Clip, progress: Progress) -> Offset:
        return _answer("sync", clip, method, strokes, progress, settings)

    find_method("sync", method).settings(settings)  # a slip is refused whichever way is taken
    clip = as_clip(video, audio)
    if not (recording := clip.recording):
        return against_picture(clip, progress)
    from engine.sync import recorder  # slow to import

    if not clip.has_own_sound:
        return recorder.by_picture(clip, recording, against_picture, progress)
    return cached(clip, [recording.file.name], lambda: recorder.by_camera_sound(clip, recording, progress))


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
    progress = never_falling(progress)
    faces = find(YUNET, between(progress, 0, 0)) if method.takes_strokes else None

    def question(asked: Method) -> object:
        drawn = [stroke.model_dump() for stroke in strokes]
        return [asked.entry, settings.model_dump(mode="json"), drawn, faces and faces.checksum]

    def compute() -> Any:
        started_s = time.perf_counter()
        if faces is None:
            answer = method.run(clip, settings, progress)
        else:
            with stored_chunks(clip, faces, between(progress, 0.05, 0.9)) as chunks:
                answer = method.run(clip, settings, progress, chunks, tuple(strokes))
        answer = replace(answer, notes=tuple(dict.fromkeys((*clip.notes, *answer.notes))))
        if isinstance(answer, Offset):
            return answer
        models = (faces.model.name,) if faces and faces.path else ()
        return replace(answer, seconds=time.perf_counter() - started_s, models=models)

    if faces and task == "sync" and (location := kept(clip, question(find_method("locate", name)))):
        answer = replace(location.offset, notes=location.notes)
    else:
        answer = cached(clip, question(method), compute)
    return replace(answer, notes=(*answer.notes, *faces.notes)) if faces else answer


def stored_chunks(clip: Clip, faces: Lookup, progress: Progress) -> StoredChunks:
    from engine.storage.chunks import StoredChunks  # a cached answer needs none of the vision stage

    return StoredChunks(clip, faces, progress)
