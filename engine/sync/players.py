"""The options that correct an offset in other programs."""

from __future__ import annotations

import shlex
from pathlib import PurePath
from typing import TYPE_CHECKING

from engine.results import Offset, OffsetPiece

if TYPE_CHECKING:
    from engine.media import Clip


def player_options(clip: Clip, offset: Offset | float) -> dict[str, str]:
    """A shell command for each of mpv, VLC, mkvmerge and ffmpeg that can make the correction.

    `offset` is a measurement, or how late the sound is in milliseconds. In all four programs a positive
    number makes the sound later. Only the last two can follow a drift, and none can follow jumps.
    """
    pieces = offset.pieces if isinstance(offset, Offset) else ()
    late_ms = offset.offset_ms if isinstance(offset, Offset) else offset
    if late_ms is None or len(pieces) > 1:
        return {}
    piece = pieces[0] if pieces and pieces[0].drift else OffsetPiece(0, 1, late_ms, late_ms)
    # The file's sound at time s belongs at (s - late) / stretch.
    stretch, file_late_ms = 1 + piece.drift, piece.offset_ms_at(0) - 1000 * clip.sound_delay_s
    delay_ms = round(-file_late_ms / stretch)
    # With ./ in front, no name can pass for an option, a protocol or a file of options.
    name = clip.name if clip.name[0].isalnum() and ":" not in clip.name else f"./{clip.name}"
    sync = f"{delay_ms},1000000/{round(stretch * 1e6)}" if piece.drift else str(delay_ms)
    syncs = [word for track in clip.sound_tracks for word in ("--sync", f"{track.stream_index}:{sync}")]
    commands = {
        "mpv": ["mpv", f"--audio-delay={delay_ms / 1000:g}", name],
        "VLC": ["vlc", f"--audio-desync={delay_ms}", name],
        "mkvmerge": ["mkvmerge", "-o", _other_than(name, ".mkv"), *syncs, name],
        "ffmpeg": [
            *_ffmpeg(clip, name, delay_ms, stretch),
            _other_than(name, PurePath(name).suffix or ".mkv"),
        ],
    }
    able = ("mkvmerge", "ffmpeg") if piece.drift else commands
    return {program: shlex.join(commands[program]) for program in able}


def _ffmpeg(clip: Clip, name: str, delay_ms: int, stretch: float) -> list[str]:
    if stretch == 1 and clip.survey.container != "avi":
        inputs = ["-i", name, "-itsoffset", f"{delay_ms / 1000:g}", "-i", name]
        return ["ffmpeg", *inputs, "-map", "0:V:0", "-map", "1:a", "-c", "copy"]
    # A drift needs new samples, and so does AVI, which has no timestamps to shift.
    moved = f"asetpts=PTS{delay_ms / 1000:+g}/TB,aresample=48000:async=1:min_hard_comp=0.001:first_pts=0"
    if stretch != 1:  # rates are whole numbers, so a high one gives the finer step
        moved = f"aresample=480000,asetrate={round(480_000 * stretch)},{moved}"
    return ["ffmpeg", "-i", name, "-map", "0:V:0", "-map", "0:a", "-c:v", "copy", "-af", moved]


def _other_than(name: str, suffix: str) -> str:
    return f"repaired{'-again' * (PurePath(name).stem.lower() == 'repaired')}{suffix}"
