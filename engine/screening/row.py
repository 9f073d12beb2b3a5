"""What is asked of each clip, and the row that answers it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import engine
from engine.errors import explain
from engine.methods.registry import DEFAULT_METHOD, methods_for
from engine.progress import Progress, ignore
from engine.version import full_version

if TYPE_CHECKING:
    from engine.results import Offset


@dataclass(frozen=True)
class ScreenSettings:
    """The same for every clip of a table."""

    method: str = DEFAULT_METHOD
    settings: dict[str, Any] = field(default_factory=dict)
    start_s: float = 0.0
    end_s: float | None = None
    sound_track: int | None = None


@dataclass(frozen=True)
class Row:
    """One line of the table. With an `error`, only `file` and `version` are filled besides.

    An offset that is not confident is `guess_ms`, and leaves the other offsets empty.
    `earliest_ms` and `latest_ms` are the offset's extremes over the clip; they differ under drift or jumps.
    `margin_ms` is half of the offset's interval.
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
    score: float | None = None
    margin_ms: float | None = None
    guess_ms: float | None = None
    models: str | None = None
    version: str = field(default_factory=full_version)

    def out_of(self, early_ms: float, late_ms: float) -> bool:
        """Whether the offset's whole interval is earlier or later than that, anywhere in the clip."""
        if not self.confident or self.earliest_ms is None or self.latest_ms is None:
            return False
        margin_ms = self.margin_ms or 0.0
        return self.earliest_ms + margin_ms < -early_ms or self.latest_ms - margin_ms > late_ms


def screen_clip(file: str, path: str, settings: ScreenSettings, progress: Progress = ignore) -> Row:
    """The row for the video at `path`, found on one thread: workers side by side beat threads in each."""
    import cv2
    from threadpoolctl import threadpool_limits

    from engine.storage.cache import NO_CACHE, use_cache

    cv2.setNumThreads(1)
    try:
        with use_cache(NO_CACHE), threadpool_limits(1):
            return _analyse(file, path, settings, progress)
    except Exception as error:
        return Row(file, error=explain(error))


def _analyse(file: str, path: str, settings: ScreenSettings, progress: Progress) -> Row:
    clip = engine.open_clip(
        path, start_s=settings.start_s, end_s=settings.end_s, sound_track=settings.sound_track
    )
    location = engine.locate(clip, method=settings.method, progress=progress, **settings.settings)
    offset = location.offset
    if offset is None and settings.method in methods_for("sync"):
        offset = engine.measure_offset(clip, method=settings.method, progress=progress)
    return Row(
        file,
        found=location.found,
        sources=len(location.sources),
        duration_s=round(float(clip.duration_s), 3),
        notes=" ".join(location.notes) or None,
        score=None if location.score is None else round(float(location.score), 2),
        models=" ".join(location.models) or None,
        **(_timing(offset) if offset else {}),
    )


def _timing(offset: Offset) -> dict[str, Any]:
    from engine.sync.verdict import verdict

    said: dict[str, Any] = {"confident": bool(offset.confident), "verdict": verdict(offset).kind}
    if offset.offset_ms is None:
        return said
    ends_ms = [ms for piece in offset.pieces for ms in (piece.start_offset_ms, piece.end_offset_ms)]
    offsets_ms = [round(float(ms), 1) for ms in (offset.offset_ms, *ends_ms)]
    if not offset.confident:
        return said | {"guess_ms": offsets_ms[0]}
    if offset.interval_ms:
        said["margin_ms"] = round((offset.interval_ms[1] - offset.interval_ms[0]) / 2, 1)
    return said | {"offset_ms": offsets_ms[0], "earliest_ms": min(offsets_ms), "latest_ms": max(offsets_ms)}
