"""SubRip and WebVTT, on the exported video's clock: a cue for each span, or the user's own cues, labelled."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pysubs2
from pysubs2.formats import SubripFormat, WebVTTFormat

from engine.errors import InputError
from engine.export.frames import exported_zero_s
from engine.export.job import Export, text_file
from engine.results.lanes import OFF_SCREEN, Lane
from engine.results.spans import intersection, total_s
from engine.text import read_text

Kind = Literal["srt", "vtt"]

LEAST_SHARE = 0.15  # of a cue, for a source to be its speaker: cues stay up longer than their words take
_FORMATS = {"srt": SubripFormat, "vtt": WebVTTFormat}
_TIMING = re.compile(r"^[ \t]*([\d:.,]+)[ \t]*-->[ \t]*([\d:.,]+)(.*)\n?", re.MULTILINE)
_LINE_START = re.compile(r"(?:\{\\[^}]*\})*(\s*[-–—]\s*)?")  # SubRip's position tags must stay first


def write_cues(export: Export, target: Path, kind: Kind) -> None:
    blocks = _labelled(export, export.subtitles, kind) if export.subtitles else _spans(export, kind)
    with text_file(target) as file:
        file.writelines(f"{block}\n\n" for block in blocks)


def _spans(export: Export, kind: Kind) -> Iterator[str]:
    yield from ["WEBVTT"] * (kind == "vtt")
    for number, (start_s, end_s, lane) in enumerate(export.spans(), 1):
        yield (
            f"{number}\n" * (kind == "srt") + f"{_timing(export, start_s, end_s, kind)}\n{_name(lane, kind)}"
        )


def _labelled(export: Export, subtitles: Path, kind: Kind) -> Iterator[str]:
    """Each block is changed in place, since a subtitle library would drop its settings, styles and notes."""
    text = read_text(subtitles)
    given: Kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    if not _TIMING.search(text):
        raise InputError(f"{subtitles.name} has no cue: give subtitles in SubRip (.srt) or WebVTT (.vtt).")
    lanes, clip = export.heard_lanes(), export.clip
    keeps_code_page = kind == "srt" and all(lane.label.isascii() for lane in lanes)
    if re.search(r"[\udc80-\udcff]", text) and not keeps_code_page:
        raise InputError(f"{subtitles.name} is in an older encoding: save it as UTF-8.")
    if given != kind:
        for each in _TIMING.finditer(text):  # the library would pass over a cue that it cannot read
            _cue_s(each, given, subtitles.name)
        text = _converted(text, given, kind)
    first_s = exported_zero_s(clip)
    last_s = clip.end_s if clip.end_s < clip.length_s else float("inf")
    # Some SubRip files have no empty line between cues.
    for block in re.split(r"\n(?:[ \t]*\n)+|\n(?=\d+\n[\d:,]+ *-->)", text.strip()):
        if not (timing := _TIMING.search(block)):
            yield block
            continue
        start_s, end_s = _cue_s(timing, kind, subtitles.name)
        if end_s > first_s and start_s < last_s:
            words = _with_speakers(block[timing.end() :], lanes, (start_s, end_s), kind)
            line = _timing(export, max(start_s, first_s), end_s, kind) + timing[3]
            yield f"{block[: timing.start()]}{line}\n{words}".rstrip("\n")


def _converted(text: str, given: str, kind: Kind) -> str:
    cues = "\n\n".join(
        block[found.start() :] for block in re.split(r"\n\s*\n", text) if (found := _TIMING.search(block))
    )
    text = pysubs2.SSAFile.from_string(cues, given).to_string(kind)
    return html.unescape(text) if kind == "srt" else text


def _with_speakers(words: str, lanes: list[Lane], cue_s: tuple[float, float], kind: Kind) -> str:
    """A cue whose lines start with dashes has a speaker for each, in the order in which they are heard."""
    heard = {lane: intersection((cue_s,), lane.spans_s) for lane in lanes}
    ranked = sorted(lanes, key=lambda lane: -total_s(heard[lane]))
    ranked = [lane for lane in ranked if total_s(heard[lane]) > LEAST_SHARE * (cue_s[1] - cue_s[0]) > 0]
    if not ranked or not words.strip() or "<v " in words:
        return words
    lines = words.split("\n")
    starts = [_LINE_START.match(line) for line in lines]
    turns = [0, *(index for index, start in enumerate(starts) if index and start and start[1])]
    speakers = sorted(ranked[: len(turns)], key=lambda lane: heard[lane][0])
    if len(speakers) < len(turns):
        return words  # which of the lines is the one known speaker's cannot be told
    for index, lane in zip(turns, speakers, strict=True):
        if lane.id != OFF_SCREEN and (start := starts[index]):
            lines[index] = f"{start[0]}{_name(lane, kind)}: {lines[index][start.end() :]}"
    return "\n".join(lines)


def _name(lane: Lane, kind: Kind) -> str:
    if kind == "vtt":
        name = html.escape(lane.label, quote=False)
        return f"<v {name}>{name}"
    return lane.label.translate(str.maketrans("<>{}", "()()"))  # SubRip has tags, and no way to escape them


def _timing(export: Export, start_s: float, end_s: float, kind: Kind) -> str:
    zero_s = exported_zero_s(export.clip)
    return " --> ".join(
        _FORMATS[kind].ms_to_timestamp(round(1000 * (each - zero_s))) for each in (start_s, end_s)
    )


def _cue_s(timing: re.Match[str], kind: Kind, name: str) -> tuple[float, float]:
    format = _FORMATS[kind]
    start, end = map(format.TIMESTAMP.fullmatch, timing.group(1, 2))
    if not (start and end):
        example = format.ms_to_timestamp(61_500)
        raise InputError(
            f"{name} has a cue at {timing[2 if start else 1]}, which is not a time such as {example}."
        )
    return format.timestamp_to_ms(start.groups()) / 1000, format.timestamp_to_ms(end.groups()) / 1000
