"""Correct a result with strokes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, get_args

import numpy as np

from engine.calls.analyse import Video, as_clip, locate, stored_chunks
from engine.errors import InputError
from engine.export.frames import as_analysed
from engine.media import Clip
from engine.methods.registry import DEFAULT_METHOD
from engine.models import YUNET, find
from engine.progress import Progress, Update, between, ignore
from engine.results import Location, Source
from engine.results.maps import nearest_index
from engine.results.masks import Quality
from engine.segment.binding import asked_of, bind, without_stale_masks
from engine.segment.choice import choose_segmenter
from engine.segment.correction import clock_of, corrected, corrected_frame
from engine.segment.source_masks import MaskContext
from engine.segment.suggestion import suggest_time
from engine.storage.clip_cache import ClipCache
from engine.strokes import Stroke, read_strokes

__all__ = ["WAYS", "Way", "correct", "correct_frame", "prepare_frame", "suggest_time"]

Way = Literal["seeds", "paper"]
WAYS: tuple[Way, ...] = get_args(Way)


def correct(
    video: Video,
    strokes: Sequence[Stroke] | str | os.PathLike[str],
    *,
    start: Location | None = None,
    method: str = DEFAULT_METHOD,
    way: Way = "seeds",
    masks: Quality | None = None,
    progress: Progress = ignore,
    **settings: object,
) -> Location:
    """Apply strokes, or a strokes file, to an automatic result.

    Parameters
    ----------
    start : the result to correct. By default it is what `locate` gives for `method` and `settings`.
    way : "seeds" segments the object again and follows it through each stroked shot; every stroked pixel
        obeys. "paper" averages the strokes into the map, near their own frames.
    masks : "fine" or "rough". By default what `start` was asked for.
    """
    if way not in WAYS:
        raise InputError(f"There is no way to correct called {way!r}: choose from {', '.join(WAYS)}.")
    given = read_strokes(strokes) if isinstance(strokes, str | os.PathLike) else strokes
    clip = as_clip(video)
    usable = _in_range(clip, given)
    if start is None:
        start = locate(clip, method=method, masks=masks, progress=between(progress, 0, 0.7), **settings)
        progress = between(progress, 0.7, 1)
    if left_out := len(given) - len(usable):
        note = f"{left_out} of the {len(given)} strokes are outside the chosen range, and were left out."
        start = replace(start, notes=(*start.notes, note))
    answer = start
    if usable and way == "paper":
        from engine.segment import paper  # it takes long to import

        answer = paper.corrected(clip, start, usable, progress)
    elif usable:
        context, start = _prepared(clip, start, masks, progress)
        answer = corrected(context, start, usable, partial(_timed, as_analysed(clip, start)), progress)
        answer = bind(clip, answer, masks or asked_of(start), context.remember, context.choice)
    progress(Update(1, "Corrected"))
    return answer


def correct_frame(
    video: Video,
    strokes: Sequence[Stroke],
    time_s: float,
    *,
    start: Location,
    source: int = 1,
    masks: Quality | None = None,
) -> np.ndarray:
    """A quick look at what the strokes do to one source on one frame: its soft uint8 mask at that time."""
    clip = as_clip(video)
    context, start = _prepared(clip, start, masks, ignore)
    return corrected_frame(context, start, _in_range(clip, strokes), time_s, source)


def prepare_frame(clip: Clip, times_s: np.ndarray, time_s: float, progress: Progress = ignore) -> None:
    """Have this process ready for strokes on one frame of a result whose sources have these times."""
    choice = choose_segmenter(None, progress)
    if choice.quality == "fine":
        context = MaskContext(clip, times_s, (), choice, ClipCache.of(clip))
        choice.load().prepare(context.frame(nearest_index(times_s, time_s)))


def _prepared(
    clip: Clip, start: Location, masks: Quality | None, progress: Progress
) -> tuple[MaskContext, Location]:
    """Strokes change the masks that the user will get, not the rough ones that stood in for those."""
    asked = masks or asked_of(start)
    choice = choose_segmenter(asked, progress)
    context = MaskContext(clip, clock_of(start), start.cuts_s, choice, ClipCache.of(clip))
    return context, without_stale_masks(start, asked, choice)


def _timed(clip: Clip, source: Source) -> Source:
    from engine.methods.synchrony.regions import time_source  # slow to import, and seldom needed

    with stored_chunks(clip, find(YUNET), ignore) as chunks:
        return time_source(clip, chunks, source)


def _in_range(clip: Clip, strokes: Sequence[Stroke]) -> list[Stroke]:
    slack_s = 1 / clip.fps
    for number, stroke in enumerate(strokes, 1):
        if stroke.time > clip.length_s + slack_s:
            raise InputError(
                f"Stroke {number} is at {stroke.time:g} s, but {clip.name} ends at {clip.length_s:.2f} s: "
                "give times in seconds."
            )
    return [stroke for stroke in strokes if clip.start_s - slack_s <= stroke.time <= clip.end_s + slack_s]
