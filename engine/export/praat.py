"""A Praat TextGrid: an interval tier for each lane, in which its events are numbered."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from engine.export.job import Export, text_file
from engine.results.lanes import OFF_SCREEN, OFF_SCREEN_NAME, Lane, lanes_of


def write(export: Export, target: Path) -> None:
    lanes = lanes_of(export.location) or [Lane(OFF_SCREEN, OFF_SCREEN_NAME, (), ())]  # Praat needs a tier
    events, end_s = export.events(), round(export.clip.length_s, 3)
    uses = Counter(lane.label for lane in lanes)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end_s}"]
    lines += ["tiers? <exists>", f"size = {len(lanes)}", "item []:"]
    for number, lane in enumerate(lanes, 1):
        name = lane.label if uses[lane.label] == 1 else f"{lane.label} {lane.id}"
        edges_s = [time_s for *event_s, own in events if own.id == lane.id for time_s in event_s]
        lines += [f"    item [{number}]:", *(f"        {line}" for line in _tier(name, [0, *edges_s, end_s]))]
    with text_file(target) as file:
        file.writelines(f"{line} \n" for line in lines)


def _tier(name: str, edges_s: list[float]) -> Iterator[str]:
    """A tier has no holes: between the edges lie a pause, an event, a pause and so on."""
    intervals = [
        (start_s, end_s, (index + 1) // 2 if index % 2 else "")
        for index, (start_s, end_s) in enumerate(itertools.pairwise(edges_s))
        if start_s < end_s
    ]
    quoted = name.replace('"', '""')
    yield from ('class = "IntervalTier"', f'name = "{quoted}"', "xmin = 0", f"xmax = {edges_s[-1]}")
    yield f"intervals: size = {len(intervals)}"
    for number, (start_s, end_s, text) in enumerate(intervals, 1):
        yield from (
            f"intervals [{number}]:",
            f"    xmin = {start_s}",
            f"    xmax = {end_s}",
            f'    text = "{text}"',
        )
