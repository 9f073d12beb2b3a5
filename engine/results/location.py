"""The answer to "what makes the sound, and when?"."""

from __future__ import annotations

import bisect
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from engine.results.diagnostics import Diagnostics
from engine.results.maps import MapSequence, nearest_index
from engine.results.masks import LazyMasks
from engine.results.offset import Offset
from engine.results.spans import Spans

INSIDE = 128  # a soft mask's level from which a pixel belongs to the object


@dataclass(frozen=True, eq=False)
class Source:
    """One object, followed through the clip.

    Attributes
    ----------
    id : 1, 2, … with the main source first.
    masks : the confidence that each pixel belongs to the whole object; 128 or more is inside.
    boxes : (T, 4) x0, y0, x1, y1 of the sounding part at `times_s`; NaN while it is out of the picture.
        A head's box stays whole where the picture's edge cuts the head.
    activity : (T,) the confidence that it is sounding, from 0 to 1.
    spans_s : (start, end) of each span in which it sounds.
    events_s : (onset, offset) of each single sound within those spans, such as a bark or a blow.
    kind : for a "face", the boxes hold the head.
    """

    id: int
    name: str
    masks: MapSequence | LazyMasks = field(repr=False)
    boxes: np.ndarray = field(repr=False)
    activity: np.ndarray = field(repr=False)
    spans_s: Spans
    events_s: Spans = ()
    kind: Literal["face", "object"] = "object"

    def __post_init__(self) -> None:
        if self.boxes.shape != (len(self.masks), 4) or self.activity.shape != (len(self.masks),):
            raise ValueError("a source needs one box and one activity for each mask")

    @property
    def times_s(self) -> np.ndarray:
        return self.masks.times_s

    def box_at(self, time_s: float) -> tuple[float, float, float, float] | None:
        """The box nearest in time, cut to the picture, or None if the object is out of it."""
        x0, y0, x1, y1 = self.boxes[nearest_index(self.times_s, time_s)].clip(0, 1).tolist()
        return None if np.isnan(x0) else (x0, y0, x1, y1)

    def mask_at(self, time_s: float, size_px: tuple[int, int] | None = None) -> np.ndarray:
        """The boolean mask nearest in time, at a (width, height) or at the size it was found at."""
        soft = self.masks.at(time_s)
        return (soft if size_px is None else cv2.resize(soft, size_px)) >= INSIDE

    def sounds_at(self, time_s: float) -> bool:
        begun = bisect.bisect_right(self.spans_s, time_s, key=lambda span_s: span_s[0])
        return begun > 0 and bool(time_s < self.spans_s[begun - 1][1])


@dataclass(frozen=True, eq=False)
class Face:
    """A person who is seen but is no source: (T, 4) boxes of the head at `times_s`, NaN while unseen."""

    times_s: np.ndarray = field(repr=False)
    boxes: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Loudness:
    """The sound's `level` at `times_s`, from 0 to 1, for drawing a timeline."""

    times_s: np.ndarray = field(repr=False)
    level: np.ndarray = field(repr=False)

    def __post_init__(self) -> None:
        if self.level.ndim != 1 or self.level.shape != self.times_s.shape:
            raise ValueError("loudness needs one level for each time")


@dataclass(frozen=True, eq=False)
class Location:
    """What `locate`, `track` and `correct` return, whichever method they use.

    Attributes
    ----------
    heat : where the sound comes from over time: the best guess, even when nothing is found.
    sources : the objects that make the sound; empty if nothing visible does.
    guess : the likeliest object when there is no source.
    offset : the offset at which sound and picture matched, from methods that look for one.
    loudness : the sound's level over time.
    diagnostics : the method's intermediate results. Work that is saved without its clip has none.
    notes : what the user should know, such as that the file was cut short.
    seconds : how long the analysis took when it ran, also if this copy came from the cache.
    score : −log10 of the chance that an unrelated sound matches so well; None if the method has no such test.
    off_screen_s : the spans in which something is heard that belongs to no visible source.
    silent_faces : the other people in the picture.
    cuts_s : the time of the first frame of every shot but the first.
    models : the pretrained models that made it.
    """

    method: str
    heat: MapSequence
    sources: tuple[Source, ...] = ()
    guess: Source | None = None
    offset: Offset | None = None
    loudness: Loudness | None = field(default=None, repr=False)
    diagnostics: Diagnostics | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    score: float | None = None
    off_screen_s: Spans = ()
    silent_faces: tuple[Face, ...] = field(default=(), repr=False)
    cuts_s: tuple[float, ...] = ()
    models: tuple[str, ...] = ()

    @property
    def found(self) -> bool:
        """Whether something visible makes the sound."""
        return bool(self.sources)

    @property
    def range_s(self) -> tuple[float, float]:
        """The part of the clip that it is about, to within a step of the heat."""
        times_s = self.heat.times_s
        return float(times_s[0]), float(times_s[-1] + (times_s[-1] - times_s[0]) / max(len(times_s) - 1, 1))

    @property
    def offset_ms(self) -> float | None:
        return None if self.offset is None else self.offset.offset_ms
