"""Run a `Request`, for the pages and for verbs that are given saved work."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import engine
from engine.calls.masks import with_rough_masks
from engine.media import Clip
from engine.progress import Progress, Update, between, ignore
from engine.storage.request import Request

_ANALYSIS_SHARE = 0.6
_CALLS = {"locate": "locate", "sync": "measure_offset", "track": "track", "correct": "correct"}


def run_request(request: Request, clip: Clip, start: Any = None, progress: Progress = ignore) -> Any:
    """An `Offset` for sync, and else a `Location` with rough masks, ready to be drawn.

    `start` is the result that a correction starts from.
    """
    options: dict[str, Any] = {"method": request.method, "progress": progress, **request.settings}
    if request.task != "sync":
        options["progress"] = between(progress, 0, _ANALYSIS_SHARE)
    if request.task != "locate":
        options["strokes"] = request.strokes
    if request.task == "correct":
        options["start"] = start
    result = getattr(engine, _CALLS[request.task])(
        replace(clip, sound_delay_s=request.sound_delay_s), **options
    )
    if request.task == "sync":
        return result
    if request.task != "correct":  # there, the masks of before stay on show
        progress(Update(_ANALYSIS_SHARE, "Making masks", partial=result))
    return with_rough_masks(clip, result, between(progress, _ANALYSIS_SHARE, 1))
