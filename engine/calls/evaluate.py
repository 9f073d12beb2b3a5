"""How right a method or another model is, against masks, boxes or turns that are known to be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.calls.analyse import Video, as_clip, locate
from engine.calls.masks import with_masks
from engine.errors import Cancelled, InputError, explain
from engine.evaluation import (
    Evaluation,
    Prediction,
    Reference,
    Scores,
    read_prediction,
    read_reference,
    score,
)
from engine.evaluation.categories import categories_of
from engine.evaluation.reading import Annotations, FilePath
from engine.media import Clip, open_clip
from engine.methods.registry import DEFAULT_METHOD, find_method
from engine.progress import Progress, Update, between, ignore
from engine.results import Location
from engine.results.masks import Quality


def evaluate(
    video: Video,
    reference: Reference | FilePath,
    *,
    method: str = DEFAULT_METHOD,
    prediction: Prediction | FilePath | None = None,
    masks: Quality | None = None,
    collar_s: float = 0.0,
    progress: Progress = ignore,
    **settings: object,
) -> Scores:
    """Locate the source and score the result. Further keywords are the method's settings.

    Parameters
    ----------
    reference : a folder or zip of PNG masks, a matte video, a table of boxes, NumPy arrays or RTTM.
    prediction : another model's answer, in any of the same forms, to score in place of a method's.
    collar_s : how much on either side of a turn's ends the diarization error rate leaves out.
    """
    if prediction is not None and (settings or method != DEFAULT_METHOD):
        raise InputError("Give either a prediction, or a method and its settings.")
    clip = as_clip(video)
    if not isinstance(reference, Reference):
        reference = read_reference(reference, clip)
    if not isinstance(prediction, Prediction | None):
        prediction = read_prediction(prediction, clip)
    result = prediction or locate(clip, method=method, masks=masks, progress=progress, **settings)
    return score(reference, result, clip=clip, collar_s=collar_s)


def evaluate_many(
    videos: Sequence[Video],
    references: FilePath,
    *,
    methods: Sequence[str] = (DEFAULT_METHOD,),
    settings: Mapping[str, Mapping[str, object]] | None = None,
    predictions: Mapping[str, FilePath] | None = None,
    categories: FilePath | None = None,
    masks: Quality | None = None,
    collar_s: float = 0.0,
    clip_options: Mapping[str, Any] | None = None,
    progress: Progress = ignore,
) -> list[Evaluation]:
    """Score each method and each model on each video. A failure is that row's `error`, and the rest go on.

    Parameters
    ----------
    references : one video's reference, or a folder or file that has each video's under the video's stem.
    settings : those of any method that is not to use its defaults.
    predictions : other models' answers by name, each laid out as references are.
    categories : a table of videos and their categories. By default a video's folder is its category.
    clip_options : keywords for `open_clip`.
    """
    chosen = {name: dict((settings or {}).get(name, {})) for name in methods}
    for name, values in chosen.items():
        find_method("locate", name).settings(values)
    truth, models = Annotations(references), {n: Annotations(p) for n, p in (predictions or {}).items()}
    if taken := chosen.keys() & models.keys():
        raise InputError(f"{taken.pop()} is one of the methods: give the predictions another name.")
    names, alone = [*chosen, *models], len(videos) == 1
    paths = [video.path if isinstance(video, Clip) else Path(video) for video in videos]
    stems = Counter(path.stem for path in paths)

    def scored(row: Evaluation, clip: Clip, reference: Reference, step: Progress) -> Evaluation:
        step(Update(0.0, row.clip))
        result: Location | Prediction
        if row.method in models:
            result = models[row.method].prediction(clip, alone=alone)
        else:
            result = locate(clip, method=row.method, masks=masks, progress=step, **chosen[row.method])
            result = with_masks(clip, result, masks) if len(reference.masks) else result
            row = replace(row, seconds=result.seconds, notes=result.notes)
        return replace(row, scores=score(reference, result, clip=clip, collar_s=collar_s))

    rows: list[Evaluation] = []
    total, table = len(videos) * len(names), Path(categories) if categories else None
    for video, path, category in zip(videos, paths, categories_of(paths, table), strict=True):
        label = str(path) if stems[path.stem] > 1 else video.name if isinstance(video, Clip) else path.name
        blank = [Evaluation(label, name, category=category) for name in names]
        try:
            if stems[path.stem] > 1:
                raise InputError(f"Several videos are named {path.stem}, so a reference could be of either.")
            clip = video if isinstance(video, Clip) else open_clip(video, **(clip_options or {}))
            reference = truth.reference(clip, alone=alone)
        except Exception as error:
            rows += [replace(row, error=explain(error)) for row in blank]
            continue
        for row in blank:
            try:
                step = between(progress, len(rows) / total, (len(rows) + 1) / total)
                rows.append(scored(row, clip, reference, step))
            except Cancelled:
                raise
            except Exception as error:
                rows.append(replace(row, error=explain(error)))
    return rows
