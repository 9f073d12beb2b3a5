"""One thing that was found as two, because whatever passed in front of it dragged its points away."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from engine.series import smooth
from engine.sources.hypothesis import Hypothesis
from engine.sources.merging import boxes_meet, merge_into_better

MOST_TOGETHER = 0.15  # of the time in which the briefer one is heard


def stitched(things: list[Hypothesis], rate_hz: float) -> list[Hypothesis]:
    """The things of one view, best first. One that takes over from another, at its place, is joined to it."""
    return merge_into_better(things, _take_turns_at_one_place, partial(_spliced, rate_hz=rate_hz))


def _take_turns_at_one_place(better: Hypothesis, other: Hypothesis) -> bool:
    heard = [(each.on > 0.5) & each.seen for each in (better, other)]
    if other.evidence <= 0 or np.sum(heard[0] & heard[1]) >= MOST_TOGETHER * min(map(np.sum, heard)):
        return False
    return boxes_meet(np.median(better.boxes[heard[0]], axis=0), np.median(other.boxes[heard[1]], axis=0))


def _spliced(better: Hypothesis, other: Hypothesis, rate_hz: float) -> Hypothesis:
    """At each moment, the one that is heard more around it."""
    is_other = smooth(other.on - better.on, rate_hz / 2) > 0
    series = {name: getattr(better, name).copy() for name in ("boxes", "on", "belief", "motion", "field")}
    for name, values in series.items():
        values[is_other] = getattr(other, name)[is_other]
    return replace(better, **series)
