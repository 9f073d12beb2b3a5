"""A result as the lanes of a timeline: one for each source, and one for the sound that has none."""

from __future__ import annotations

import re
from dataclasses import dataclass

from engine.results.location import Location, Source
from engine.results.spans import Spans, difference, merged, overlapping

OFF_SCREEN = 0
"""The id of the lane that is no source."""
OFF_SCREEN_NAME = "Off screen or unknown"


@dataclass(frozen=True, eq=False)
class Lane:
    """When one source sounds. Every span has events: one that was not divided further is its own."""

    id: int
    name: str
    spans_s: Spans
    events_s: Spans

    @property
    def label(self) -> str:
        return label_of(self)


def label_of(named: Lane | Source) -> str:
    """The name as one line of printable text, never empty."""
    return one_line(named.name) or f"Source {named.id}"


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text).split())


def lanes_of(location: Location) -> list[Lane]:
    """The sources in order, then the off-screen lane if it has any span."""
    lanes = [
        Lane(source.id, source.name, source.spans_s, _events(source.spans_s, source.events_s))
        for source in location.sources
    ]
    if location.off_screen_s:
        lanes.append(Lane(OFF_SCREEN, OFF_SCREEN_NAME, location.off_screen_s, location.off_screen_s))
    return lanes


def _events(spans_s: Spans, events_s: Spans) -> Spans:
    return merged((*events_s, *difference(spans_s, overlapping(spans_s, events_s))))
