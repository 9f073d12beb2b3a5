"""Jobs that take more than one engine call. They run in worker processes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from engine.calls.correct import correct_frame
from engine.evaluation import (
    Evaluation,
    Outline,
    Prediction,
    Reference,
    Scores,
    reference_from_outlines,
    score,
)
from engine.files import whole_or_nothing
from engine.media import Clip
from engine.progress import Progress
from engine.results import Location, MapSequence, Source
from engine.storage.saved import save_work
from engine.storage.work import Work
from engine.strokes import Stroke


def save(work: Work, clip: Clip, with_clip: bool, target: Path) -> Path:
    work = replace(work, clip=replace(work.clip, fingerprint=clip.fingerprint))
    return save_work(work, target, video=clip.path if with_clip else None)


def write_download(
    write: Callable[..., Any], target: Path, progress: Progress
) -> tuple[Path, tuple[str, ...]]:
    """The file, and what the writer has to say about it."""
    watched = {"progress": progress} if "progress" in inspect.signature(write).parameters else {}
    return target, getattr(write(target, **watched), "notes", ())


def read_upload(read: Callable[..., Any], name: str, upload: Path, clip: Clip) -> Reference | Prediction:
    try:
        return read(upload, clip, name=name)
    finally:
        upload.unlink()


def score_against(
    truth: Reference | tuple[Outline, ...], result: Location | Prediction, clip: Clip
) -> Scores:
    reference = truth if isinstance(truth, Reference) else reference_from_outlines(truth, clip)
    return score(reference, result, clip=clip)


def write_scores(evaluations: Sequence[Evaluation], target: Path) -> None:
    """A zip of the files that `soundsight evaluate` writes."""
    from engine.render.report import write_report

    with whole_or_nothing(target) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
        for path in write_report(evaluations, draft.parent):
            archive.write(path, path.name)


def stroked_frame(clip: Clip, strokes: Sequence[Stroke], start: Location) -> Location:
    """A result of one frame: the corrected mask of the source that the last stroke is about."""
    time_s, source_id = strokes[-1].time, strokes[-1].source
    mask = MapSequence.of(
        np.array([time_s]), [correct_frame(clip, strokes, time_s, start=start, source=source_id)]
    )
    source = Source(source_id, "", mask, np.full((1, 4), np.nan), np.ones(1), ((clip.start_s, clip.end_s),))
    return Location(start.method, mask, (source,))
