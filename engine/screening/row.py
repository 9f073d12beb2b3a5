"""What is asked of each clip, and the row that answers it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import engine
from engine.errors import explain
from engine.methods.registry import DEFAULT_METHOD, methods_for
from engine.progress import Progress, ignore


@dataclass(frozen=True)
class Question:
    """The same for every clip of a table."""

    method: str = DEFAULT_METHOD
    settings: dict[str, Any] = field(default_factory=dict)
    start_s: float = 0.0
    end_s: float | None = None
    sound_track: int | None = None


@dataclass(frozen=True)
class Row:
    """One line of the table. With an `error`, only `file` is filled besides.

    `earliest_ms` and `latest_ms` are the offset's extremes over the clip; they differ under drift or jumps.
    """

    file: str
    found: bool | None = None
    sources: int | None = None
    offset_ms: float | None = None
    confident: bool | None = None
    verdict: str | None = None
    earliest_ms: float | None = None
    latest_ms: float | None = None
    duration_s: float | None = None
    notes: str | None = None
    error: str | None = None

    def out_of(self, early_ms: float, late_ms: float) -> bool:
        """Whether the sound is surely earlier or later than that, anywhere in the clip."""
        if not self.confident or self.earliest_ms is None or self.latest_ms is None:
            return False
        return self.earliest_ms < -early_ms or self.latest_ms > late_ms


def screen_clip(file: str, path: str, question: Question, progress: Progress = ignore) -> Row:
    """The row for the video at `path`, found on one thread: workers side by side beat threads in each."""
    import cv2
    from threadpoolctl import threadpool_limits

    from engine.storage.cache import NO_CACHE, use_cache

    cv2.setNumThreads(1)
    try:
        with use_cache(NO_CACHE), threadpool_limits(1):
            return _analyse(file, path, question, progress)
    except Exception as error:
        return Row(file, error=explain(error))


def _analyse(file: str, path: str, question: Question, progress: Progress) -> Row:
    from engine.sync.verdict import verdict

    clip = engine.open_clip(
        path, start_s=question.start_s, end_s=question.end_s, sound_track=question.sound_track
    )
    location = engine.locate(clip, method=question.method, progress=progress, **question.settings)
    offset = location.offset
    if offset is None and question.method in methods_for("sync"):
        offset = engine.measure_offset(clip, method=question.method, progress=progress)
    timing: dict[str, Any] = {}
    if offset is not None:
        timing = {"confident": bool(offset.confident), "verdict": verdict(offset).kind}
    if offset is not None and offset.offset_ms is not None:
        ends_ms = [ms for piece in offset.pieces for ms in (piece.start_offset_ms, piece.end_offset_ms)]
        offsets_ms = [round(float(ms), 1) for ms in (offset.offset_ms, *ends_ms)]
        timing |= {"offset_ms": offsets_ms[0], "earliest_ms": min(offsets_ms), "latest_ms": max(offsets_ms)}
    return Row(
        file,
        found=location.found,
        sources=len(location.sources),
        duration_s=round(float(clip.duration_s), 3),
        notes=" ".join(location.notes) or None,
        **timing,
    )
