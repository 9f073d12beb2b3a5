"""Write a copy of a video with its sound in sync."""

from __future__ import annotations

import math
import os
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePath

from engine.calls.analyse import Video, as_clip, measure_offset
from engine.errors import AnalysisError, InputError
from engine.files import whole_or_nothing
from engine.media import Clip
from engine.media.recording import Recording
from engine.media.remux import write_shifted
from engine.media.retime import Shift
from engine.progress import Progress, between, ignore
from engine.results import Offset
from engine.sync.plan import Plan, constant, extended, late_ms_at, moved, planned
from engine.sync.verdict import describe, verdict

_SLACK_S = 0.5  # a measurement that stops this near to the picture's ends is one of the whole file


@dataclass(frozen=True)
class Repair:
    """A repaired file, the offsets that were taken out of it, and what the user should know."""

    path: Path
    pieces: Plan
    notes: tuple[str, ...]


def repair(
    video: Video,
    target: str | os.PathLike[str],
    *,
    offset: Offset | Plan | float | None = None,
    audio: str | os.PathLike[str] | None = None,
    progress: Progress = ignore,
) -> Repair:
    """Copy a video to `target` with offset, drift and jumps taken out of every audio track.

    The picture's packets and the container stay as they are. A clip's time range only says where to
    measure: the whole file is written. A clip that is measured to be in sync is copied unchanged.

    Parameters
    ----------
    offset : a measurement; or how late the sound is, in milliseconds or as pieces. By default it is measured.
    audio : a separate recorder's file. It becomes the first audio track, and `offset` is then its offset.

    Raises
    ------
    AnalysisError : the measurement is doubtful, or the rest of the file does not bear out a range's drift.
    InputError : `target` is the video itself, or has another container's extension.
    """
    clip, target = as_clip(video, audio), Path(target)
    _check_target(clip, target)
    clip.limits.check_length(clip.name, clip.survey.end_s)
    if offset is None:
        offset = measure_offset(clip, progress=between(progress, 0, 0.7))
        progress = between(progress, 0.7, 1)
    plan, notes = (
        _plan_for(clip, offset),
        [*clip.notes, *(offset.notes if isinstance(offset, Offset) else ())],
    )
    # Two devices drift apart even where a short range does not show it.
    drifts = any(piece.drift for piece in plan) or (clip.recording and isinstance(offset, Offset | tuple))
    if drifts and not _is_whole(clip, plan[0].start_s, plan[-1].end_s):
        whole = measure_offset(clip.between(0, math.inf), progress=between(progress, 0, 0.7))
        plan, progress = _carried_over(clip, plan, whole), between(progress, 0.7, 1)
        notes += [
            *whole.notes,
            "The drift was measured again over the whole file, which is what is corrected.",
        ]
    elif not _is_whole(clip, clip.start_s, clip.end_s):
        notes.append("The correction was applied to the whole file, not only to the range.")
    plan = extended(plan, clip.survey.end_s)
    notes += _write(clip, target, plan, progress)
    return Repair(target, plan, tuple(dict.fromkeys(notes)))


def _check_target(clip: Clip, target: Path) -> None:
    clip.refuse_as_target(target)
    suffixes = {clip.path.suffix.lower(), PurePath(clip.name).suffix.lower()} - {""}
    if suffixes and target.suffix.lower() not in suffixes:
        raise InputError(
            f"A repair keeps the container of {clip.name}, so {target.name} needs its extension."
        )


def _plan_for(clip: Clip, offset: Offset | Plan | float) -> Plan:
    if isinstance(offset, Offset):
        if bool(offset.recording) != bool(clip.recording):
            raise InputError(
                "An offset is for the sound that it was measured on: give both calls the same audio."
            )
        if not (plan := planned(offset)):
            cause = verdict(offset).detail
            raise AnalysisError(f"{clip.name} was not repaired. {cause} Give the offset to repair it anyway.")
        return plan
    plan = offset if isinstance(offset, tuple) else constant(offset)
    if not (plan and all(math.isfinite(p.start_offset_ms + p.end_offset_ms) for p in plan)):
        raise InputError("The offset must be a number of milliseconds.")
    late_ms = plan[0].start_offset_ms
    late_s, name, length_s = late_ms / 1000 - clip.sound_delay_s, clip.name, clip.length_s
    if clip.recording and late_s > 0:
        name, length_s = clip.recording.file.name, clip.recording.length_s
    if abs(late_s) >= length_s:
        raise InputError(f"The sound cannot be {describe(late_ms)}: {name} is only {length_s:.1f} s long.")
    return plan


def _is_whole(clip: Clip, start_s: float, end_s: float) -> bool:
    return start_s < clip.survey.picture.first_s + _SLACK_S and end_s > clip.length_s - _SLACK_S


def _carried_over(clip: Clip, plan: Plan, whole: Offset) -> Plan:
    """The whole file's changes of offset, from the range's own offset, which may hold a nudge."""
    start_s, end_s = plan[0].start_s, plan[-1].end_s
    if not (whole_plan := planned(whole)):
        raise AnalysisError(
            f"{clip.name} was not repaired. The drift from {start_s:.0f} to {end_s:.0f} s could not be "
            f"confirmed over the whole file. {verdict(whole).detail}"
        )
    middle_s = (start_s + end_s) / 2
    return moved(whole_plan, late_ms_at(plan, middle_s) - late_ms_at(whole_plan, middle_s))


def _write(clip: Clip, target: Path, plan: Plan, progress: Progress) -> list[str]:
    shifts = [
        Shift(p.start_s, p.end_s, p.start_offset_ms / 1000, p.end_offset_ms / 1000)
        for p in moved(plan, -1000 * clip.sound_delay_s)
    ]
    if clip.recording:
        return [*write_shifted(clip, target, shifts, progress), *_gaps(clip, clip.recording, shifts)]
    if any(shift.start_late_s or shift.end_late_s for shift in shifts):
        return write_shifted(clip, target, shifts, progress)
    with whole_or_nothing(target) as draft:
        shutil.copyfile(clip.path, draft)
    return ["The sound needs no shift, so the copy is unchanged."]


def _gaps(clip: Clip, recording: Recording, shifts: list[Shift]) -> list[str]:
    missing_s = {
        "first": -shifts[0].start_late_s,
        "last": clip.length_s + shifts[-1].end_late_s - recording.length_s,
    }
    return [
        f"{recording.file.name} does not cover the {end} {gap_s:.1f} s, where its track is silent."
        for end, gap_s in missing_s.items()
        if gap_s > 0.1
    ]
