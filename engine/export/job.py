"""What every format's writer is given: a result, mapped back to the source's own frames and pixels."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import NamedTuple, TextIO

import cv2
import numpy as np

from engine.export.matting import Matte, matte_of
from engine.files import safe_name, whole_or_nothing
from engine.media import Clip
from engine.progress import Progress, reported
from engine.reframing.framing import DEFAULT_FRAMING, Framing
from engine.render.overlay import OverlayStyle
from engine.results import Location, Source, Spans
from engine.results.lanes import Lane, lanes_of
from engine.results.maps import nearest_index
from engine.results.spans import merged
from engine.sync.plan import late_ms_at, planned


class FrameBox(NamedTuple):
    """A source in one frame. `box` is x0, y0, x1, y1 normalized, within the picture."""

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
    framing: Framing = DEFAULT_FRAMING
    subtitles: Path | None = None
    media_path: str | None = None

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

    def frame_boxes(self) -> Iterator[FrameBox]:
        for time_s, number in self.each_frame():
            for source in self.location.sources:
                if box := source.box_at(time_s):
                    activity = float(source.activity[nearest_index(source.times_s, time_s)])
                    yield FrameBox(number, time_s, source, np.array(box), activity)

    def spans(self, *, as_heard: bool = False) -> list[tuple[float, float, Lane]]:
        """Each span of the range in which something sounds, to the millisecond and in order."""
        lanes = self.heard_lanes() if as_heard else lanes_of(self.location)
        return self._in_range((*span_s, lane) for lane in lanes for span_s in lane.spans_s)

    def events(self) -> list[tuple[float, float, Lane]]:
        """As `spans`, for each single sound, when it is heard."""
        return self._in_range((*event_s, lane) for lane in self.heard_lanes() for event_s in lane.events_s)

    def heard_lanes(self) -> list[Lane]:
        """The lanes on the sound's clock, and not the picture's, which differs if it is out of sync."""
        plan = planned(self.location.offset) if self.location.offset else ()

        def heard(spans_s: Spans) -> Spans:
            late_s = (late_ms_at(plan, start_s) / 1000 if plan else 0 for start_s, _ in spans_s)
            return merged(
                (start + late, end + late) for (start, end), late in zip(spans_s, late_s, strict=True)
            )

        lanes = lanes_of(self.location)
        return [replace(lane, spans_s=heard(lane.spans_s), events_s=heard(lane.events_s)) for lane in lanes]

    def mask_at(self, time_s: float, source: Source) -> np.ndarray:
        """H×W bool, cut at the style's threshold."""
        return cv2.resize(source.masks.at(time_s), self.size_px) > self.style.level

    def union_at(self, time_s: float, sources: Iterable[Source]) -> np.ndarray:
        """H×W uint8: 255 on any of the sources."""
        union = np.zeros(self.size_px[::-1], bool)
        for source in sources:
            union |= self.mask_at(time_s, source)
        return union.view(np.uint8) * np.uint8(255)

    def matte_at(self, time_s: float, frame: np.ndarray) -> Matte:
        """All the sources, with their edges taken from the frame."""
        masks = [source.masks.at(time_s) for source in self.location.sources] or [np.zeros((1, 1), np.uint8)]
        size_px = max(masks, key=np.size).shape[::-1]
        soft = functools.reduce(cv2.max, (cv2.resize(mask, size_px) for mask in masks))
        return matte_of(frame, soft, self.style.level)

    def _in_range(self, spans: Iterable[tuple[float, float, Lane]]) -> list[tuple[float, float, Lane]]:
        clipped = (
            (round(max(start_s, self.clip.start_s), 3), round(min(end_s, self.clip.end_s), 3), lane)
            for start_s, end_s, lane in spans
        )
        return sorted((span for span in clipped if span[0] < span[1]), key=lambda span: span[:2])


@contextmanager
def text_file(target: Path) -> Iterator[TextIO]:
    with (
        whole_or_nothing(target) as draft,
        draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        yield file
