"""Run a `Request`, for the pages and for verbs that are given saved work."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import engine
from engine.media import Clip
from engine.progress import Progress, ignore
from engine.storage.request import Request

_CALLS = {"locate": "locate", "sync": "measure_offset", "track": "track", "correct": "correct"}


def run_request(request: Request, clip: Clip, start: Any = None, progress: Progress = ignore) -> Any:
    """An `Offset` for sync, and else a `Location`. `start` is the result that a correction starts from."""
    options: dict[str, Any] = {"method": request.method, "progress": progress, **request.settings}
    if request.task != "locate":
        options["strokes"] = request.strokes
    if request.task == "correct":
        options["start"] = start
    return getattr(engine, _CALLS[request.task])(
        replace(clip, sound_delay_s=request.sound_delay_s), **options
    )
