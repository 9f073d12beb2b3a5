"""The options that correct an offset in other programs."""

from __future__ import annotations

import shlex
from pathlib import PurePath
from typing import TYPE_CHECKING

from engine.results import Offset
from engine.sync.plan import Plan, constant, planned

if TYPE_CHECKING:
    from engine.media import Clip

_READ_BY_MKVMERGE = ("mov", "matroska", "avi", "mpegts", "mpeg")
_TRACK_KINDS = ("video", "audio", "subtitle")


def player_options(clip: Clip, offset: Offset | Plan | float) -> dict[str, str]:
    """A shell command for each of mpv, VLC, mkvmerge and ffmpeg that can make the correction.

    `offset` is as for `repair`. In all four programs a positive number makes the sound later.
    Only the last two can follow a drift, and none can follow jumps.
    """
    if isinstance(offset, Offset):
        offset = planned(offset)
    plan = offset if isinstance(offset, tuple) else constant(offset)
    if len(plan) != 1 or clip.recording:
        return {}
    # The file's sound at time s belongs at (s - late) / stretch.
    stretch, file_late_ms = 1 + plan[0].drift, plan[0].offset_ms_at(0) - 1000 * clip.sound_delay_s
    delay_ms = round(-file_late_ms / stretch)
    if stretch == 1 and not delay_ms:
        return {}
    # With ./ in front, no name can pass for an option, a protocol or a file of options.
    name = clip.name if clip.name[0].isalnum() and ":" not in clip.name else f"./{clip.name}"
    commands = {}
    if stretch == 1:
        commands["mpv"] = ["mpv", f"--audio-delay={delay_ms / 1000:g}", name]
        commands["VLC"] = ["vlc", f"--audio-desync={delay_ms}", name]
    drops_subtitles = clip.survey.container == "mov" and "subtitle" in clip.survey.stream_kinds
    if clip.survey.container in _READ_BY_MKVMERGE and not drops_subtitles:
        commands["mkvmerge"] = _mkvmerge(clip, name, delay_ms, stretch)
    commands["ffmpeg"] = _ffmpeg(clip, name, delay_ms, stretch)
    return {program: shlex.join(words) for program, words in commands.items()}


def _mkvmerge(clip: Clip, name: str, delay_ms: int, stretch: float) -> list[str]:
    # Unlike FFmpeg, it counts neither cover art nor data, and in two containers it puts the picture first.
    kinds = [kind for kind in clip.survey.stream_kinds if kind in _TRACK_KINDS]
    if clip.survey.container in ("mpeg", "avi"):
        kinds.sort(key=_TRACK_KINDS.index)
    sync = str(delay_ms) + (f",1000000/{round(stretch * 1e6)}" if stretch != 1 else "")
    syncs = [word for id, kind in enumerate(kinds) if kind == "audio" for word in ("--sync", f"{id}:{sync}")]
    return ["mkvmerge", "-o", _other_than(name, ".mkv"), *syncs, name]


def _ffmpeg(clip: Clip, name: str, delay_ms: int, stretch: float) -> list[str]:
    container, target = clip.survey.container, _other_than(name, PurePath(name).suffix or ".mkv")
    subtitles_and_fonts = ["-map", "0:s?", "-map", "0:t?"]
    if stretch == 1 and container not in ("avi", "mxf", "ogg") and not clip.survey.clock.splices_s:
        # In MPEG streams, ffmpeg otherwise starts each input at the first packet that it takes from it.
        inputs = ["-copyts"] * (container in ("mpegts", "mpeg"))
        inputs += ["-i", name, "-itsoffset", f"{delay_ms / 1000:g}", "-i", name]
        return ["ffmpeg", *inputs, "-map", "0:V:0", "-map", "1:a", *subtitles_and_fonts, "-c", "copy", target]
    # A drift needs new samples, and so does a container whose timestamps cannot simply be moved.
    moved = f"asetpts=PTS{delay_ms / 1000:+g}/TB,aresample=48000:async=1:min_hard_comp=0.001:first_pts=0"
    if stretch != 1:  # rates are whole numbers, so a high one gives the finer step
        moved = f"aresample=480000,asetrate={round(480_000 * stretch)},{moved}"
    streams = ["-map", "0:V:0", "-map", "0:a", *subtitles_and_fonts]
    return ["ffmpeg", "-i", name, *streams, "-c:v", "copy", "-c:s", "copy", "-af", moved, target]


def _other_than(name: str, suffix: str) -> str:
    return f"repaired{'-again' * (PurePath(name).stem.lower() == 'repaired')}{suffix}"
