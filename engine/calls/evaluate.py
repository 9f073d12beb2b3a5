"""How right a method is, against masks or boxes that are known to be."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.calls.analyse import Video, as_clip, locate
from engine.errors import Cancelled, InputError, SoundsightError
from engine.evaluation import Evaluation, Reference, Scores, read_reference, score
from engine.evaluation.reading import read_reference_among
from engine.media import Clip
from engine.methods.registry import DEFAULT_METHOD, find_method
from engine.progress import Progress, between, ignore
from engine.results.masks import Quality


def evaluate(
    video: Video,
    reference: Reference | str | os.PathLike[str],
    *,
    method: str = DEFAULT_METHOD,
    masks: Quality | None = None,
    progress: Progress = ignore,
    **settings: object,
) -> Scores:
    """Locate the source and score the result. Further keywords are the method's settings.

    `reference` may be a folder or zip of PNG masks, a matte video or a table of boxes.
    """
    clip = as_clip(video)
    if not isinstance(reference, Reference):
        reference = read_reference(reference, clip)
    return score(reference, locate(clip, method=method, masks=masks, progress=progress, **settings))


def evaluate_many(
    videos: Sequence[Video],
    references: str | os.PathLike[str],
    *,
    methods: Sequence[str] = (DEFAULT_METHOD,),
    settings: Mapping[str, Mapping[str, object]] | None = None,
    progress: Progress = ignore,
) -> list[Evaluation]:
    """Score each method on each video. A failure becomes that row's `error`, and the rest go on.

    `references` is one video's reference, or a folder or zip that has each video's under the video's stem.
    `settings` has the settings of any method that is not to use its defaults.
    """
    chosen = {name: dict((settings or {}).get(name, {})) for name in methods}
    for name, values in chosen.items():
        find_method("locate", name).settings(values)
    paths = [video.path if isinstance(video, Clip) else Path(video) for video in videos]
    stems = [path.stem for path in paths]
    rows: list[Evaluation] = []
    total = len(videos) * len(chosen)
    for video, path in zip(videos, paths, strict=True):
        shares_stem = stems.count(path.stem) > 1
        label = str(path) if shares_stem else video.name if isinstance(video, Clip) else path.name
        try:
            if shares_stem:
                raise InputError(f"Several videos are named {path.stem}, so a reference could be of either.")
            clip = as_clip(video)
            reference = read_reference_among(Path(references), clip, alone=len(videos) == 1)
        except SoundsightError as error:
            rows += [Evaluation(label, name, error=str(error)) for name in chosen]
            continue
        for name, values in chosen.items():
            step = between(progress, len(rows) / total, (len(rows) + 1) / total)
            try:
                location = locate(clip, method=name, masks=None, progress=step, **values)
                rows.append(Evaluation(label, name, score(reference, location), location.seconds))
            except Cancelled:
                raise
            except SoundsightError as error:
                rows.append(Evaluation(label, name, error=str(error)))
    return rows
