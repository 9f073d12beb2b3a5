"""The export formats, for the calls, the command line, the pages and the tests. Writers load when used."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePath

from engine.errors import InputError


@dataclass(frozen=True)
class Format:
    """`engine.export.<name>` has its writer, `write(export, target)`. `file_name` is the usual target."""

    name: str
    title: str
    summary: str
    file_name: str

    @property
    def is_folder(self) -> bool:
        """A folder is zipped if its target ends in .zip."""
        return not PurePath(self.file_name).suffix

    def shows_masks(self, view: str) -> bool:
        """`view` is the overlay's."""
        if self.name == "overlay":
            return view not in ("heat", "boxes")
        return self.name in ("matte", "ffv1", "cutout", "davis", "avsbench", "coco")


FORMATS = {
    entry.name: entry
    for entry in (
        Format(
            "overlay", "Overlay video", "The video with the result drawn on it, with sound", "overlay.mp4"
        ),
        Format("matte", "Luma matte", "A luma matte, white on black, as ProRes 422", "matte.mov"),
        Format("ffv1", "Lossless matte", "The luma matte as FFV1 in Matroska", "matte.mkv"),
        Format(
            "cutout", "Cut-out with alpha", "The sources cut out, as ProRes 4444 with alpha", "cutout.mov"
        ),
        Format(
            "otio",
            "OpenTimelineIO",
            "The auto-reframe as a timeline, with a marker for each turn",
            "timeline.otio",
        ),
        Format(
            "fcpxml",
            "Final Cut Pro XML",
            "The auto-reframe as a timeline, with a marker for each turn",
            "timeline.fcpxml",
        ),
        Format("davis", "DAVIS masks", "DAVIS: an indexed PNG for each frame", "davis"),
        Format("avsbench", "AVSBench masks", "AVSBench: a PNG of what sounds in each second", "avsbench"),
        Format("coco", "COCO RLE", "COCO JSON with run-length masks", "coco.json"),
        Format("mot", "MOT", "MOTChallenge boxes", "mot.txt"),
        Format("ava", "AVA", "AVA-ActiveSpeaker predictions", "ava.csv"),
        Format("rttm", "RTTM", "RTTM: who sounds when", "sources.rttm"),
        Format("webvtt", "WebVTT", "WebVTT cues that name who sounds", "sources.vtt"),
        Format("srt", "SubRip", "SubRip cues that name who sounds", "sources.srt"),
        Format(
            "events",
            "Events table",
            "A table of each sound's source, onset, offset and duration",
            "events.csv",
        ),
        Format("audacity", "Audacity labels", "An Audacity label for each event", "audacity.txt"),
        Format("raven", "Raven selections", "A Raven selection for each event", "raven.selections.txt"),
        Format("praat", "Praat TextGrid", "A Praat tier of events for each source", "events.TextGrid"),
        Format("csv", "CSV", "A table of each source's box and activity in each frame", "sources.csv"),
    )
}


def find_format(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"There is no export format called {name!r}: choose from {', '.join(FORMATS)}.")
    return FORMATS[name]
