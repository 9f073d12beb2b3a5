"""Take a result elsewhere: to an editor, a data set or another shape of screen."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path

from engine.calls.analyse import Video, as_clip
from engine.export.formats import find_format
from engine.export.job import Export
from engine.export.reframe import parse_aspect, write_reframed
from engine.media import Clip
from engine.progress import Progress, ignore
from engine.render.overlay import DEFAULT_STYLE, OverlayStyle
from engine.results import Location


def export_result(
    video: Video,
    location: Location,
    format: str,
    target: str | os.PathLike[str],
    *,
    style: OverlayStyle = DEFAULT_STYLE,
    category: str = "",
    progress: Progress = ignore,
) -> Path:
    """Write a result in one of `engine.export.formats.FORMATS`, at the video's own size and frame times.

    For a format of many files `target` is a folder, or a zip if it ends in .zip. `style` is the overlay's.
    `category` is the folder that `avsbench` puts the clip in.
    """
    entry, clip, target = find_format(format), _analysed_part(video, location), Path(target)
    if not (entry.is_folder and target.is_dir()):
        clip.refuse_as_target(target)
    export = Export(clip, location, style, progress, category)
    import_module(f"engine.export.{entry.name}").write(export, target)
    return target


def reframe(
    video: Video,
    location: Location,
    target: str | os.PathLike[str],
    *,
    aspect: str | float = "9:16",
    progress: Progress = ignore,
) -> Path:
    """Write an MP4 of another shape, whose window glides with what sounds and cuts between sources."""
    write_reframed(_analysed_part(video, location), location, Path(target), parse_aspect(aspect), progress)
    return Path(target)


def _analysed_part(video: Video, location: Location) -> Clip:
    """A result for a range says nothing about the frames outside it."""
    clip, times_s = as_clip(video), location.heat.times_s
    slack_s = 0.5 + (times_s[-1] - times_s[0]) / max(len(times_s) - 1, 1)
    start_s = times_s[0] if times_s[0] - clip.start_s > slack_s else clip.start_s
    end_s = times_s[-1] + slack_s - 0.5 if clip.end_s - times_s[-1] > slack_s else clip.end_s
    return clip if (start_s, end_s) == (clip.start_s, clip.end_s) else clip.between(start_s, end_s)
