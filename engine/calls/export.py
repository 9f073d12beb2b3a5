"""Take a result elsewhere: to an editor, a data set or another shape of screen."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from engine.calls.analyse import Video, as_clip
from engine.calls.masks import with_masks
from engine.errors import InputError
from engine.export.formats import find_format
from engine.export.frames import as_analysed
from engine.export.job import Export
from engine.export.reframe import write_reframed
from engine.media import Clip
from engine.progress import Progress, between, ignore
from engine.reframing.framing import DEFAULT_FRAMING, Framing
from engine.reframing.plan import ReframePlan, plan
from engine.render.overlay import DEFAULT_STYLE, OverlayStyle
from engine.results import Location

PLANNING_SHARE = 0.25


def export_result(
    video: Video,
    location: Location,
    format: str,
    target: str | os.PathLike[str],
    *,
    style: OverlayStyle = DEFAULT_STYLE,
    category: str = "",
    sources: Collection[int] | None = None,
    subtitles: str | os.PathLike[str] | None = None,
    framing: Framing = DEFAULT_FRAMING,
    media_path: str | None = None,
    progress: Progress = ignore,
) -> Path:
    """Write a result in one of `engine.export.formats.FORMATS`, at the video's own size and frame times.

    Parameters
    ----------
    target : for a format of many files a folder, or a zip if it ends in .zip.
    style : the overlay's. Its threshold also cuts the masks and mattes.
    category : the folder that `avsbench` puts the clip in.
    sources : the ids of the sources to export, if not all.
    subtitles : for `srt` and `webvtt`, a file of cues to label with their speakers.
    framing : for `otio` and `fcpxml`, the auto-reframe that they hold.
    media_path : where those two say that the video is, if not where it is now.
    """
    entry, clip, target = find_format(format), _analysed_part(video, location), Path(target)
    if not (entry.is_folder and target.is_dir()):
        clip.refuse_as_target(target)
    cues = None if subtitles is None else Path(subtitles)
    if cues and cues.exists() and target.exists() and target.samefile(cues):
        raise InputError(f"{cues.name} is the original and is never overwritten: choose another target.")
    if entry.shows_masks(style.view):
        location = with_masks(video, location, progress=between(progress, 0, 0))
    location = location if sources is None else _only(location, sources)
    export = Export(clip, location, style, progress, category, framing, cues, media_path)
    import_module(f"engine.export.{entry.name}").write(export, target)
    return target


def plan_reframe(
    video: Video, location: Location, framing: Framing = DEFAULT_FRAMING, *, progress: Progress = ignore
) -> ReframePlan:
    """An auto-reframe's segments and crops, and the spans in which it has no source to follow."""
    return plan(_analysed_part(video, location), location, framing, progress)


def reframe(
    video: Video,
    location: Location,
    target: str | os.PathLike[str],
    *,
    aspect: str | float | None = None,
    size: str | tuple[int, int] | None = None,
    tight: bool = False,
    stack: bool = False,
    progress: Progress = ignore,
) -> Path:
    """Write an MP4 of another shape, whose window follows what sounds. The keywords are `Framing`'s."""
    write_reframe(video, location, Framing(aspect, size, tight, stack), Path(target), progress=progress)
    return Path(target)


def write_reframe(
    video: Video, location: Location, framing: Framing, target: Path, *, progress: Progress = ignore
) -> ReframePlan:
    """As `reframe`, for a caller that reports on the plan."""
    clip = as_clip(video)
    clip.refuse_as_target(target)
    planned = plan_reframe(clip, location, framing, progress=between(progress, 0, PLANNING_SHARE))
    write_reframed(planned, target, between(progress, PLANNING_SHARE, 1))
    return planned


def _only(location: Location, ids: Collection[int]) -> Location:
    known = [source.id for source in location.sources]
    if missing := sorted(set(ids) - set(known)):
        raise InputError(
            f"There is no source {missing[0]}: the sources are {', '.join(map(str, known)) or 'none'}."
        )
    return replace(
        location, sources=tuple(each for each in location.sources if each.id in ids), off_screen_s=()
    )


def _analysed_part(video: Video, location: Location) -> Clip:
    """A result for a range says nothing about the frames outside it."""
    clip, (first_s, last_s) = as_analysed(as_clip(video), location), location.range_s
    slack_s = 0.5 + last_s - location.heat.times_s[-1]
    start_s = first_s if first_s - clip.start_s > slack_s else clip.start_s
    end_s = last_s if clip.end_s - last_s > 0.5 else clip.end_s
    return clip if (start_s, end_s) == (clip.start_s, clip.end_s) else clip.between(start_s, end_s)
