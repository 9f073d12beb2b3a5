"""Who is who from shot to shot, and who among them is a source."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.methods.synchrony.chance import combined_p
from engine.results import MapSequence, Source
from engine.results.location import INSIDE
from engine.segment.cue import Cue
from engine.segment.outlines import Memory, Outline, likeness, outline

SAME_LOOKS = 0.8
SAME_OBJECT = 0.5  # of the smaller mask lies in the other
MOST_CARRIED = 3  # silent sources that are followed on
MOST_SOURCES = 32
HEARD_AGAIN = 1.2  # the surprise (p = 0.3) at which a known source is taken to sound
WORTH_FOLLOWING = 4.0
SHORTEST_SPAN_S = 0.1
# A stored mask keeps its soft edge but not the wide glow around it, which would take ten times the room.
_EDGE_ONLY = np.clip((np.arange(256) - INSIDE) // 16 * 32 + INSIDE + 16, 0, 255).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A suspect of one shot: where it is, (T,) when it sounds, and −log p of its match."""

    cue: Cue
    activity: np.ndarray
    surprise: float


@dataclass(eq=False)
class Identity:
    memory: Memory | None = None
    last_box: np.ndarray = field(default_factory=lambda: np.full(4, np.nan))
    surprises: list[float] = field(default_factory=list)
    pieces: list[tuple[MapSequence, np.ndarray, np.ndarray]] = field(default_factory=list)

    @property
    def p_value(self) -> float:
        return combined_p(self.surprises)

    def extend(self, times_s: np.ndarray, found: Outline, activity: np.ndarray) -> None:
        self.memory, self.last_box = found.memory, found.boxes[-1]
        if np.isfinite(found.boxes).any():
            self.pieces.append(
                (
                    MapSequence.of(times_s, (cv2.LUT(mask, _EDGE_ONLY) for mask in found.masks)),
                    found.boxes,
                    activity,
                )
            )


class Cast:
    """Everyone seen so far, the most recently heard last."""

    def __init__(self) -> None:
        self.identities: list[Identity] = []

    def meet(self, shot: Stretch, sightings: list[Sighting]) -> list[np.ndarray]:
        """Outline a shot's suspects, tell which are known already, and return each one's masks."""
        unmet = list(self.identities)
        continued = [self._at_place(shot, sighting.cue, unmet) for sighting in sightings]
        outlines = outline(
            shot, [each.cue for each in sightings], [known.memory if known else None for known in continued]
        )
        # Two parts of one object may both match the sound; the better one then speaks for both.
        owners = [
            next(i for i, other in enumerate(outlines) if other is own or _overlap(other, own))
            for own in outlines
        ]
        for index in sorted(set(owners)):
            identity = continued[index] or self._by_looks(shot, outlines[index], unmet) or Identity()
            parts = [each for each, owner in zip(sightings, owners, strict=True) if owner == index]
            activity = np.max([each.activity * (each.surprise >= HEARD_AGAIN) for each in parts], axis=0)
            identity.extend(shot.times_s, outlines[index], activity)
            identity.surprises.append(sightings[index].surprise)
            self.identities = [*(other for other in self.identities if other is not identity), identity]

        silent = [each for each in unmet if max(each.surprises) >= WORTH_FOLLOWING][-MOST_CARRIED:]
        for identity in unmet:
            identity.last_box = np.full(4, np.nan)
        if silent:
            for identity, found in zip(
                silent, outline(shot, [None] * len(silent), [s.memory for s in silent]), strict=True
            ):
                if not any(_overlap(found, other) for other in outlines):
                    identity.extend(shot.times_s, found, np.zeros(len(shot)))
        return [outlines[owner].masks for owner in owners]

    @staticmethod
    def _at_place(shot: Stretch, cue: Cue, unmet: list[Identity]) -> Identity | None:
        """Take from `unmet` whoever was just where the cue starts."""
        start = cue.path[0] / shot.size_px
        for identity in [] if shot.cuts[0] else reversed(unmet):
            if (identity.last_box[:2] <= start).all() and (start <= identity.last_box[2:]).all():
                unmet.remove(identity)
                return identity
        return None

    @staticmethod
    def _by_looks(shot: Stretch, found: Outline, unmet: list[Identity]) -> Identity | None:
        """Take from `unmet` the best lookalike that is not known to be somewhere else."""

        def elsewhere(box: np.ndarray) -> bool:
            return not shot.cuts[0] and bool(
                (box[:2] > found.boxes[0, 2:]).any() or (box[2:] < found.boxes[0, :2]).any()
            )

        looks = {each: likeness(each.memory, found.memory) for each in unmet if not elsewhere(each.last_box)}
        best = max(looks, key=looks.__getitem__, default=None)
        if best is None or looks[best] < SAME_LOOKS:
            return None
        unmet.remove(best)
        return best

    def ranked(self) -> list[Identity]:
        """Everyone who was ever outlined, the best supported first."""
        return sorted(
            (each for each in self.identities if each.pieces), key=lambda each: -sum(each.surprises)
        )

    def sources(self, false_alarm_rate: float) -> list[Identity]:
        """In a clip that has a source: the best, and all who pass at that false discovery rate."""
        ranked = self.ranked()
        p_values = np.sort([each.p_value for each in ranked])
        passing = p_values[p_values <= false_alarm_rate * np.arange(1, len(ranked) + 1) / max(1, len(ranked))]
        limit = passing.max(initial=p_values.min(initial=1))
        return [each for each in ranked if each.p_value <= limit][:MOST_SOURCES]


def _overlap(first: Outline, second: Outline) -> bool:
    a, b = first.masks[::5] >= INSIDE, second.masks[::5] >= INSIDE
    return bool(np.count_nonzero(a & b) > SAME_OBJECT * min(np.count_nonzero(a), np.count_nonzero(b)))


def as_source(identity: Identity, number: int, times_s: np.ndarray, rate_hz: float) -> Source:
    """An identity over all of the clip's frames: empty wherever it was not seen."""
    first = identity.pieces[0][0]
    blank = MapSequence.of(times_s[:1], [np.zeros((first.height, first.width))])
    packed = list(blank.packed) * len(times_s)
    boxes, activity = np.full((len(times_s), 4), np.nan), np.zeros(len(times_s))
    for masks, own_boxes, own_activity in identity.pieces:
        start = int(np.searchsorted(times_s, masks.times_s[0]))
        frames = slice(start, start + len(masks))
        packed[frames], boxes[frames], activity[frames] = masks.packed, own_boxes, own_activity
    edges = np.flatnonzero(np.diff(activity > 0.5, prepend=False, append=False)).reshape(-1, 2)
    spans_s = [
        (start, end)
        for start, end in (times_s[0] + edges / rate_hz).tolist()
        if end - start >= SHORTEST_SPAN_S
    ]
    masks = MapSequence(times_s, first.height, first.width, tuple(packed))
    return Source(number, f"Source {number}", masks, boxes, activity, tuple(spans_s))
