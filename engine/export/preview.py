"""Small videos that a browser plays."""

from __future__ import annotations

import math
import os
from pathlib import Path

from engine.export.frames import as_analysed, write_with_sound
from engine.media import Clip
from engine.media.bare_mp4 import plays_in_browsers, write_bare_mp4
from engine.media.encodings import PREVIEW
from engine.progress import Progress, ignore
from engine.render.overlay import DEFAULT_STYLE, OverlayStyle, draw_overlay
from engine.results import Location

PREVIEW_PIXELS = 854 * 480
FASTEST_FPS = 61


def write_playable(clip: Clip, path: str | os.PathLike[str], *, progress: Progress = ignore) -> Path:
    """As `write_preview` with no result, but a picture that browsers play is copied and not encoded again."""
    if not plays_in_browsers(clip):
        return write_preview(clip, path, progress=progress)
    clip.refuse_as_target(Path(path))
    write_bare_mp4(clip, Path(path), progress)
    return Path(path)


def write_preview(
    clip: Clip,
    path: str | os.PathLike[str],
    location: Location | None = None,
    style: OverlayStyle = DEFAULT_STYLE,
    *,
    pixels: int = PREVIEW_PIXELS,
    progress: Progress = ignore,
) -> Path:
    """Write the clip as an MP4 of at most `pixels`, with its sound and, if given, a result drawn on it.

    The video's zero is the clip's `start_s`.
    """
    size_px = clip.size_for(min(pixels, clip.width * clip.height))
    if clip.fps <= FASTEST_FPS:
        frames = clip.frames(size_px)
    else:
        rate_hz = clip.fps / math.ceil(clip.fps / FASTEST_FPS)
        frames = ((clip.start_s + k / rate_hz, f) for k, f in enumerate(clip.even_frames(rate_hz, size_px)))
    if location is not None:
        clip = as_analysed(clip, location)
        frames = ((time_s, draw_overlay(frame, time_s, location, style)) for time_s, frame in frames)
    return write_with_sound(path, clip, frames, PREVIEW, progress)
