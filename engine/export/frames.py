"""Videos that are made from the clip's own frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.media import Clip
from engine.media.encode import SOUND_RATE_HZ, Image, write_video
from engine.media.encodings import Encoding
from engine.parallel import pipelined, read_ahead
from engine.progress import Progress, reported
from engine.results import Location


def exported_zero_s(clip: Clip) -> float:
    """The time that is zero in an exported video and its cues: the file's, unless a range starts later."""
    return clip.start_s if clip.start_s > clip.survey.picture.first_s else 0.0


def as_analysed(clip: Clip, location: Location) -> Clip:
    """The clip with the audio track that the analysis chose, where the user had not chosen one."""
    track = location.offset and location.offset.sound_track
    return replace(clip, sound_track=track, spare_tracks=()) if track in clip.spare_tracks else clip


def write_with_sound(
    path: str | os.PathLike[str],
    clip: Clip,
    frames: Iterator[tuple[float, Image]],
    encoding: Encoding,
    progress: Progress,
    *,
    zero_s: float | None = None,
) -> Path:
    """Write frames made from the clip's, with its sound. The video's zero is by default its first frame."""
    clip.refuse_as_target(Path(path))
    zero_s = clip.start_s if zero_s is None else zero_s
    sound = replace(clip, start_s=zero_s).stereo_blocks(SOUND_RATE_HZ)
    return write_frames(path, clip, frames, sound, encoding, progress, zero_s)


def write_frames(
    path: str | os.PathLike[str],
    clip: Clip,
    frames: Iterator[tuple[float, Image]],
    sound: Iterable[np.ndarray],
    encoding: Encoding,
    progress: Progress,
    zero_s: float,
) -> Path:
    """Frames are made in one thread while another encodes them."""
    with pipelined(), read_ahead(frames, 3) as made:
        return write_video(
            path, reported(made, clip, progress), sound, fps=clip.fps, start_s=zero_s, encoding=encoding
        )
