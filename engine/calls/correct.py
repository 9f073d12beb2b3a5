"""Correct a result with strokes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Literal, get_args

import numpy as np

from engine.calls.analyse import Video, as_clip, locate
from engine.correction.seeds import corrected_frame
from engine.correction.suggestion import suggest_time
from engine.errors import InputError
from engine.media import Clip
from engine.methods.registry import DEFAULT_METHOD
from engine.progress import Progress, Update, between, ignore
from engine.results import Location
from engine.strokes import Stroke, read_strokes

__all__ = ["WAYS", "Way", "correct", "correct_frame", "suggest_time"]

Way = Literal["seeds", "paper"]
WAYS: tuple[Way, ...] = get_args(Way)


def correct(
    video: Video,
    strokes: Sequence[Stroke] | str | os.PathLike[str],
    *,
    start: Location | None = None,
    method: str = DEFAULT_METHOD,
    way: Way = "seeds",
    progress: Progress = ignore,
    **settings: object,
) -> Location:
    """Apply strokes, or a strokes file, to an automatic result.

    Parameters
    ----------
    start : the result to correct. By default it is what `locate` gives for `method` and `settings`.
    way : "seeds" outlines the object again and follows it through each stroked shot; every stroked pixel
        obeys. "paper" averages the strokes into the map, near their own frames.
    """
    if way not in WAYS:
        raise InputError(f"There is no way to correct called {way!r}: choose from {', '.join(WAYS)}.")
    given = read_strokes(strokes) if isinstance(strokes, str | os.PathLike) else strokes
    clip = as_clip(video)
    usable = _in_range(clip, given)
    if start is None:
        start = locate(clip, method=method, progress=between(progress, 0, 0.7), **settings)
        progress = between(progress, 0.7, 1)
    if left_out := len(given) - len(usable):
        note = f"{left_out} of the {len(given)} strokes are outside the chosen range, and were left out."
        start = replace(start, notes=(*start.notes, note))
    # By name, because the paper's way takes long to import.
    answer = (
        resolve_name(f"engine.correction.{way}:corrected")(clip, start, usable, progress) if usable else start
    )
    progress(Update(1, "Corrected"))
    return answer


def correct_frame(
    video: Video, strokes: Sequence[Stroke], time_s: float, *, start: Location, source: int = 1
) -> np.ndarray:
    """A quick look at what the strokes on one frame do to one source: its soft uint8 mask at that time."""
    clip = as_clip(video)
    return corrected_frame(clip, start, _in_range(clip, strokes), time_s, source)


def _in_range(clip: Clip, strokes: Sequence[Stroke]) -> list[Stroke]:
    slack_s = 1 / clip.fps
    for number, stroke in enumerate(strokes, 1):
        if stroke.time > clip.length_s + slack_s:
            raise InputError(
                f"Stroke {number} is at {stroke.time:g} s, but {clip.name} ends at {clip.length_s:.2f} s: "
                "give times in seconds."
            )
    return [stroke for stroke in strokes if clip.start_s - slack_s <= stroke.time <= clip.end_s + slack_s]
