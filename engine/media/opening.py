"""From a path to a `Clip`, or to one sentence on why there is none."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError, MediaError
from engine.limits import LOCAL_LIMITS, Limits
from engine.media.clip import Clip
from engine.media.container import MediaFile
from engine.media.recording import open_recording
from engine.media.sound import is_audible
from engine.media.survey import survey

SHORTEST_S = 0.5
LONGEST_DELAY_S = 600.0


def open_clip(
    path: str | os.PathLike[str],
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    sound_track: int | None = None,
    sound_delay_s: float = 0.0,
    audio: str | os.PathLike[str] | None = None,
    name: str | None = None,
    limits: Limits = LOCAL_LIMITS,
    picture_only: bool = False,
    needs_sound: bool = True,
) -> Clip:
    """Open a video, or a time range of it.

    Parameters
    ----------
    start_s, end_s : the range, in seconds as a player shows them. The start moves to the nearest frame.
    sound_track : counted from 0. By default, the file's main track, or the next one if that is silent.
    sound_delay_s : shifts the sound; positive makes it later.
    audio : a separate recorder's file, to be heard in place of the video's own sound, if it has any.
    name : what messages call the file, if not its own name.
    picture_only : accept a video that is very short or has no sound, such as a matte.
    needs_sound : if False, a video that is silent or has no sound is accepted.

    Raises
    ------
    MediaError : the file is empty, not a video, without sound, silent or too short.
    LimitError : it is past one of the `limits`.
    InputError : the range or the track is not in the file.
    """
    file = _checked_file(path, name, limits)
    path, name = file.path, file.name
    if not abs(sound_delay_s) <= LONGEST_DELAY_S:
        raise InputError(f"The sound of {name} can be shifted by at most {LONGEST_DELAY_S:.0f} s.")
    found = survey(file)
    whole = Clip(path, name, found.picture.first_s, found.picture.end_s, found, 0, sound_delay_s, limits)
    clip = whole.between(start_s, math.inf if end_s is None else end_s)
    limits.check_length(name, clip.duration_s)
    if found.cut_short:
        clip.notes.append(f"{name} is cut short: only its first {clip.length_s:.1f} s can be read.")
    if picture_only:
        return clip
    if clip.duration_s < max(SHORTEST_S, 2.5 / clip.fps):
        what = name if clip == whole else f"The range of {name}"
        raise MediaError(f"{what} is too short: it needs at least {SHORTEST_S} s and three frames.")
    try:
        clip = replace(clip, sound_track=_audible_track(clip, sound_track, clip == whole))
    except MediaError:
        if needs_sound and audio is None:
            raise
        clip = replace(clip, has_own_sound=False)
    if sound_track is None and clip.has_own_sound:
        clip = replace(
            clip, spare_tracks=found.likeliest_tracks[found.likeliest_tracks.index(clip.sound_track) + 1 :]
        )
    return with_audio(clip, audio)


def with_audio(clip: Clip, audio: str | os.PathLike[str] | None) -> Clip:
    """The clip with its sound taken from a separate recorder's file, if one is given."""
    if audio is None:
        return clip
    return replace(clip, recording=open_recording(_checked_file(audio, None, clip.limits)), spare_tracks=())


def _checked_file(path: str | os.PathLike[str], name: str | None, limits: Limits) -> MediaFile:
    path = Path(path).absolute()
    # Bytes of a name that are not text would break every message and table that shows it.
    name = (name or path.name).encode(errors="replace").decode()
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise MediaError(f"{name} {'is not a file' if os.path.lexists(path) else 'does not exist'}.")
    if not path.stat().st_size:
        raise MediaError(f"{name} is empty.")
    limits.check_bytes(name, path.stat().st_size)
    return MediaFile(path, name, limits)


def _audible_track(clip: Clip, chosen: int | None, is_whole: bool) -> int:
    tracks, candidates = clip.sound_tracks, clip.survey.likeliest_tracks
    if not tracks:
        raise MediaError(f"{clip.name} has no sound.")
    if chosen is not None:
        if not 0 <= chosen < len(tracks):
            choices = "; ".join(track.label for track in tracks)
            raise InputError(f"{clip.name} has no audio track {chosen + 1}: choose from {choices}.")
        candidates = tuple({chosen}.intersection(candidates))
    if not candidates:
        raise MediaError(f"{clip.name} has its sound in a format that cannot be decoded.")
    for index in candidates:
        if is_audible(
            clip.file, tracks[index], clip.start_s - clip.sound_delay_s, clip.end_s - clip.sound_delay_s
        ):
            return index
    what = clip.name if chosen is None else f"Audio track {chosen + 1} of {clip.name}"
    where = "" if is_whole else f" from {clip.start_s:.1f} to {clip.end_s:.1f} s"
    raise MediaError(f"{what} is silent{where}.")
