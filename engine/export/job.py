"""What every format's writer is given: a result, mapped back to the source's own frames and pixels."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple, TextIO

import cv2
import numpy as np

from engine.export.frames import reported
from engine.files import safe_name, whole_or_nothing
from engine.media import Clip
from engine.progress import Progress
from engine.render.overlay import OverlayStyle
from engine.results import Location, Source
from engine.results.maps import nearest_index


class Sighting(NamedTuple):
    """A source in one frame. `box` is x0, y0, x1, y1 in shares, within the picture."""

    frame: int
    time_s: float
    source: Source
    box: np.ndarray
    activity: float


@dataclass(frozen=True)
class Export:
    clip: Clip
    location: Location
    style: OverlayStyle
    progress: Progress
    category: str = ""

    @property
    def size_px(self) -> tuple[int, int]:
        return self.clip.width, self.clip.height

    @property
    def stem(self) -> str:
        """The clip's name without its extension, fit to name a file."""
        return PurePath(safe_name(self.clip.name)).stem

    @functools.cached_property
    def frames(self) -> list[tuple[float, int]]:
        """The time and number of each frame in the range. Numbers count from 0 at the start of the file."""
        is_late = self.clip.start_s > self.clip.survey.picture.first_s
        first = len(self.clip.between(0, self.clip.start_s).frame_times()) if is_late else 0
        return [(time_s, number) for number, time_s in enumerate(self.clip.frame_times().tolist(), first)]

    def each_frame(self) -> Iterator[tuple[float, int]]:
        return reported(self.frames, self.clip, self.progress)

    def sightings(self) -> Iterator[Sighting]:
        for time_s, number in self.each_frame():
            for source in self.location.sources:
                if box := source.box_at(time_s):
                    activity = float(source.activity[nearest_index(source.times_s, time_s)])
                    yield Sighting(number, time_s, source, np.clip(box, 0, 1), activity)

    def spans(self) -> list[tuple[float, float, Source]]:
        """Each span of the range in which a source sounds, to the millisecond and in order."""
        spans = (
            (round(max(start_s, self.clip.start_s), 3), round(min(end_s, self.clip.end_s), 3), source)
            for source in self.location.sources
            for start_s, end_s in source.spans_s
        )
        return sorted((span for span in spans if span[0] < span[1]), key=lambda span: span[:2])

    def union_at(self, time_s: float, sources: Iterable[Source]) -> np.ndarray:
        """H×W uint8: 255 on any of the sources."""
        union = np.zeros(self.size_px[::-1], bool)
        for source in sources:
            union |= source.mask_at(time_s, self.size_px)
        return union.view(np.uint8) * np.uint8(255)

    def matte_at(self, time_s: float) -> np.ndarray:
        """The union of all sources, with edges that fade over a pixel or two."""
        return cv2.GaussianBlur(self.union_at(time_s, self.location.sources), (3, 3), 0.55)


@contextmanager
def text_file(target: Path) -> Iterator[TextIO]:
    with whole_or_nothing(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file
