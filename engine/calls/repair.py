"""Write a copy of a video with its sound in sync."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from engine.calls.analyse import Video, as_clip, measure_offset
from engine.errors import AnalysisError, InputError
from engine.media import Clip
from engine.media.remux import write_shifted
from engine.media.retime import Shift
from engine.progress import Progress, between, ignore
from engine.results import Offset, OffsetPiece
from engine.sync.verdict import describe, verdict


@dataclass(frozen=True)
class Repair:
    """A repaired file, the offsets that were taken out of it, and what the user should know."""

    path: Path
    pieces: tuple[OffsetPiece, ...]
    notes: tuple[str, ...]


def repair(
    video: Video,
    target: str | os.PathLike[str],
    *,
    offset: Offset | float | None = None,
    progress: Progress = ignore,
) -> Repair:
    """Copy a video to `target` with offset, drift and jumps taken out of every sound track.

    The picture's packets and the container stay as they are. A clip's time range only says where to
    measure: the whole file is written.

    Parameters
    ----------
    offset : a measurement, or how late the sound is in milliseconds. By default it is measured.

    Raises
    ------
    AnalysisError : the measurement is doubtful.
    InputError : `target` is the video itself, or has another container's extension.
    """
    clip, target = as_clip(video), Path(target)
    clip.refuse_as_target(target)
    suffixes = {clip.path.suffix.lower(), PurePath(clip.name).suffix.lower()} - {""}
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(
            f"A repair keeps the container of {clip.name}, so {target.name} needs its extension."
        )
    clip.limits.check_length(clip.name, clip.survey.end_s)
    if offset is None:
        offset = measure_offset(clip, progress=between(progress, 0, 0.9))
        progress = between(progress, 0.9, 1)
    pieces = _over_whole_file(_trusted_pieces(clip, offset), clip.survey.end_s)
    shifts = [
        Shift(
            p.start_s,
            p.end_s,
            *(ms / 1000 - clip.sound_delay_s for ms in (p.start_offset_ms, p.end_offset_ms)),
        )
        for p in pieces
    ]
    notes = write_shifted(clip, target, shifts, progress)
    if len(clip.sound_tracks) > 1:
        notes.insert(0, f"All {len(clip.sound_tracks)} sound tracks were moved alike.")
    if clip.duration_s < clip.length_s - clip.survey.picture.first_s - 0.1:
        notes.insert(0, "The correction was applied to the whole file, not only to the range.")
    return Repair(target, pieces, (*clip.notes, *notes))


def _trusted_pieces(clip: Clip, offset: Offset | float) -> tuple[OffsetPiece, ...]:
    if isinstance(offset, Offset):
        if offset.offset_ms is None or not offset.confident:
            cause = verdict(offset).detail
            raise AnalysisError(f"{clip.name} was not repaired. {cause} Give the offset to repair it anyway.")
        if offset.pieces:
            return offset.pieces
        offset = offset.offset_ms
    if not math.isfinite(offset):
        raise InputError("The offset must be a number of milliseconds.")
    if abs(offset / 1000 - clip.sound_delay_s) >= clip.length_s:
        raise InputError(
            f"The sound cannot be {describe(offset)}: {clip.name} is only {clip.length_s:.1f} s long."
        )
    return (OffsetPiece(clip.start_s, clip.end_s, offset, offset),)


def _over_whole_file(pieces: tuple[OffsetPiece, ...], end_s: float) -> tuple[OffsetPiece, ...]:
    """The first and last pieces carried on to the file's ends, at their own drift."""
    whole = list(pieces)
    whole[0] = replace(whole[0], start_s=0.0, start_offset_ms=whole[0].offset_ms_at(0))
    whole[-1] = replace(whole[-1], end_s=end_s, end_offset_ms=whole[-1].offset_ms_at(end_s))
    return tuple(whole)
