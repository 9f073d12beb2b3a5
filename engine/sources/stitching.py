"""Things that were found twice: through points that were dragged away, or through a shadow."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from engine.series import smooth
from engine.sources.hypothesis import Hypothesis
from engine.sources.merging import boxes_meet, merge_into_better

MOST_TOGETHER = 0.15  # of the time in which the briefer one is heard
MOST_ATTACHED = 0.6  # of the power of the onsets that a thing predicts


def stitched(things: list[Hypothesis], rate_hz: float) -> list[Hypothesis]:
    """The things of one view, best first.

    One that takes over from another, at its place, is joined to it. One that only sounds while it touches
    a better one is left out.
    """
    things = merge_into_better(things, _take_turns_at_one_place, partial(_spliced, rate_hz=rate_hz))
    return [each for rank, each in enumerate(things) if not _is_attached(each, things[:rank])]


def _heard(thing: Hypothesis) -> np.ndarray:
    return (thing.on > 0.5) & thing.seen


def _is_attached(thing: Hypothesis, better: list[Hypothesis]) -> bool:
    touches = np.any([boxes_meet(each.boxes, thing.boxes) & _heard(each) for each in better], axis=0)
    onsets = _heard(thing) * thing.motion.clip(0) ** 2
    return bool(np.sum(touches * onsets) > MOST_ATTACHED * onsets.sum())


def _take_turns_at_one_place(better: Hypothesis, other: Hypothesis) -> bool:
    heard = _heard(better), _heard(other)
    if other.evidence <= 0 or np.sum(heard[0] & heard[1]) >= MOST_TOGETHER * min(map(np.sum, heard)):
        return False
    places = np.median(better.boxes[heard[0]], axis=0), np.median(other.boxes[heard[1]], axis=0)
    return bool(boxes_meet(*places))


def _spliced(better: Hypothesis, other: Hypothesis, rate_hz: float) -> Hypothesis:
    """At each moment, the one that is heard more around it."""
    is_other = smooth(other.on - better.on, rate_hz / 2) > 0
    series = {name: getattr(better, name).copy() for name in ("boxes", "on", "belief", "motion", "field")}
    for name, values in series.items():
        values[is_other] = getattr(other, name)[is_other]
    return replace(better, **series)
