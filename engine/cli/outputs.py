"""The files that describe a result: heat.npz, result.json, sync.json and track.json."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from engine.cli.batch import Answer
from engine.cli.folders import OutputFolder
from engine.files import whole_or_nothing, write_json
from engine.media import Clip
from engine.results import Location, MapSequence, Offset, Source
from engine.sync.plan import Plan
from engine.sync.players import player_options
from engine.sync.verdict import verdict


class Range(Protocol):
    """A clip, or saved work's record of one."""

    @property
    def start_s(self) -> float: ...
    @property
    def end_s(self) -> float: ...
    @property
    def sound_track(self) -> int: ...


def write_location(folder: OutputFolder, clip: Range, location: Location) -> Answer:
    answer = _describe(clip, location)
    write_heat(folder.target("heat.npz"), location.heat)
    write_json(folder.target("result.json"), answer.fields)
    return answer


def write_track(folder: OutputFolder, clip: Range, location: Location) -> Answer:
    """`times` and `boxes` are the main source's; with no source, the best guess's, if there is one."""
    answer, times_s = _describe(clip, location), location.heat.times_s
    main = location.sources[0] if location.found else location.guess
    path = _path_of(main) if main else {"times": times_s.round(4), "boxes": [None] * len(times_s)}
    sources = [_source_fields(source) | _path_of(source) for source in location.sources]
    write_json(folder.target("track.json"), answer.fields | path | {"sources": sources})
    return answer


def write_offset(folder: OutputFolder, clip: Range, offset: Offset) -> Answer:
    said = verdict(offset)
    fields = {
        "offset_ms": offset.offset_ms,
        "confident": bool(offset.confident),
        "verdict": said.kind,
        "interval_ms": offset.interval_ms,
        "rivals_ms": offset.rivals_ms,
        "pieces": [asdict(piece) for piece in offset.pieces],
        "searched_ms": offset.searched_ms,
        "evidence_s": np.round(offset.evidence_s, 3),
        **_context(clip, offset),
    }
    write_json(folder.target("sync.json"), fields)
    return Answer([said.headline, said.detail], fields)


def player_lines(clip: Clip, offset: Offset | Plan) -> list[str]:
    options = player_options(clip, offset)
    return (
        [
            "The same fix in other programs, from the video's folder:",
            *(f"  {command}" for command in options.values()),
        ]
        if options
        else []
    )


def write_heat(target: Path, heat: MapSequence) -> None:
    """What `np.savez_compressed(times=…, heat=…)` writes, but one map at a time."""
    header = {"descr": "|u1", "fortran_order": False, "shape": (len(heat), heat.height, heat.width)}
    with whole_or_nothing(target) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("times.npy", "w") as member:
            np.save(member, heat.times_s)
        with archive.open("heat.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            member.writelines(image.tobytes() for image in heat)


def _describe(clip: Range, location: Location) -> Answer:
    sources = [_source_fields(source) for source in location.sources]
    fields = {"found": location.found, "sources": sources, "offset_ms": location.offset_ms}
    fields |= {
        "off_screen_s": np.round(location.off_screen_s, 3),
        "cuts_s": np.round(location.cuts_s, 3),
        "models": location.models,
    }
    return Answer(_lines(location), fields | _context(clip, location))


def _lines(location: Location) -> list[str]:
    if not location.found:
        return ["Nothing visible makes this sound."]
    lines = [f"{len(location.sources)} sources." if len(location.sources) > 1 else "1 source."]
    for source in location.sources:
        sounding_s = sum(end_s - start_s for start_s, end_s in source.spans_s)
        box = _typical_box(source)
        place = (
            ""
            if box is None
            else f", {(box[0] + box[2]) / 2:.0%} across and {(box[1] + box[3]) / 2:.0%} down"
        )
        lines.append(f"{source.name} sounds for {sounding_s:.1f} s{place}.")
    if off_screen_s := sum(end_s - start_s for start_s, end_s in location.off_screen_s):
        lines.append(f"Sound is off screen or unknown for {off_screen_s:.1f} s.")
    return lines


def _context(clip: Range, result: Location | Offset) -> dict[str, Any]:
    offset = result.offset if isinstance(result, Location) else result
    track = offset.sound_track if offset and offset.sound_track is not None else clip.sound_track
    part = {"start_s": clip.start_s, "end_s": clip.end_s, "sound_track": track + 1}  # as the option counts
    return {"score": result.score, "method": result.method, **part, "notes": result.notes}


def _source_fields(source: Source) -> dict[str, Any]:
    return {
        "id": source.id,
        "name": source.name,
        "kind": source.kind,
        "box": _typical_box(source),
        "spans_s": np.round(source.spans_s, 3),
        "events_s": np.round(source.events_s, 3),
    }


def _typical_box(source: Source) -> np.ndarray | None:
    seen = source.boxes[~np.isnan(source.boxes).any(axis=1)].astype(float).clip(0, 1)
    return np.median(seen, axis=0).round(4) if len(seen) else None


def _path_of(source: Source) -> dict[str, Any]:
    boxes = [None if np.isnan(box).any() else box for box in source.boxes.astype(float).clip(0, 1).round(4)]
    return {
        "times": source.times_s.round(4),
        "boxes": boxes,
        "activity": source.activity.astype(float).round(3),
    }
