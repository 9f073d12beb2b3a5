"""An auto-reframe as a list of segments, which the video and the timelines are both written from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.media import Clip
from engine.progress import Progress
from engine.reframing.camera import leaps_in, window_corners, window_size
from engine.reframing.framing import Framing
from engine.reframing.shots import ShotSummary, shots_of
from engine.reframing.subjects import Subject, choose, subjects_in
from engine.results import Location, Spans
from engine.results.spans import runs

PAIR_FILL = 0.9  # of the window, for two subjects to share it
SMALLEST_PANEL = 0.15  # of the height


@dataclass(frozen=True, eq=False)
class Crop:
    """A window of a fixed (width, height), with its (T, 2) top left corner in each frame of the source."""

    size_px: np.ndarray
    corners_px: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class ReframeSegment:
    """The frames between two cuts of the reframed video. With two crops, each fills half of the frame."""

    name: str
    times_s: np.ndarray = field(repr=False)
    crops: tuple[Crop, ...]
    has_source: bool


@dataclass(frozen=True, eq=False)
class ReframePlan:
    """What `plan_reframe` returns. `size_px` is the reframed video's."""

    clip: Clip
    size_px: tuple[int, int]
    segments: tuple[ReframeSegment, ...]

    @property
    def spans_s(self) -> Spans:
        """The start and end of each segment."""
        starts_s = [float(segment.times_s[0]) for segment in self.segments]
        return tuple(zip(starts_s, [*starts_s[1:], self.clip.end_s], strict=True))

    @property
    def no_source_s(self) -> Spans:
        """Where nothing in the window sounds, so that it holds the shot's main face or subject."""
        edges_s = np.array([*(start_s for start_s, _ in self.spans_s), self.clip.end_s])
        return tuple(
            map(tuple, edges_s[runs(np.array([not each.has_source for each in self.segments]))].tolist())
        )

    @property
    def notes(self) -> tuple[str, ...]:
        listed = ", ".join(f"{start_s:.1f}–{end_s:.1f} s" for start_s, end_s in self.no_source_s)
        return (f"With no source to follow, the window holds the main face or subject at {listed}.",) * bool(
            listed
        )

    def places(self, segment: ReframeSegment) -> list[tuple[int, int, int, int]]:
        """The x, y, width and height that each of a segment's crops fills in the reframed video."""
        width, height = self.size_px
        if len(segment.crops) == 1:
            return [(0, 0, width, height)]
        if width > height:
            return [(x, 0, width // 2, height) for x in (0, width // 2)]
        return [(0, y, width, height // 2) for y in (0, height // 2)]


def plan(clip: Clip, location: Location, framing: Framing, progress: Progress) -> ReframePlan:
    segments: list[ReframeSegment] = []
    widest_px, frame_counts = [], []
    for shot in shots_of(clip, location.cuts_s, progress):
        framer = _ShotFramer(shot, subjects_in(shot, location), np.array([clip.width, clip.height]), framing)
        segments += framer.segments()
        widest_px.append(window_size(framer.picture, framing.shape, np.zeros(0), False, tight=False))
        frame_counts.append(len(shot.times_s))
    usual_px = np.quantile(widest_px, 0.5, axis=0, weights=frame_counts, method="inverted_cdf")
    width, height = np.maximum(np.minimum(2 * np.round(usual_px / 2), (clip.width, clip.height)) // 2 * 2, 2)
    return ReframePlan(clip, framing.size_px or (int(width), int(height)), tuple(segments))


class _ShotFramer:
    def __init__(
        self, shot: ShotSummary, subjects: Sequence[Subject], size_px: np.ndarray, framing: Framing
    ) -> None:
        self.shot, self.subjects, self.size_px, self.framing = shot, subjects, size_px, framing
        self.times_s = np.array(shot.times_s)
        self.picture = shot.picture * size_px

    def segments(self) -> Iterator[ReframeSegment]:
        shape = self.framing.shape
        for frames, shown in choose(self.subjects, self.times_s, self._fit_together, self.framing.stack):
            if len(shown) == 1 or self._fit_together(*shown):
                crops = [self._crop(shown, frames, shape, self.framing.tight)]
            else:
                shown = tuple(sorted(shown, key=lambda each: each.boxes[..., 0].mean()))
                half = shape / 2 if shape > 1 else shape * 2
                crops = [self._crop([each], frames, half, tight=True) for each in shown]
                # An editor's program hides one half behind the other, along a seam that cannot move.
                seam = int(shape <= 1)
                crops[0].corners_px[:, seam] = np.median(crops[0].corners_px[:, seam])
            name, has_source = (
                " and ".join(each.name for each in shown),
                any(s.sounding[frames].any() for s in shown),
            )
            yield ReframeSegment(name, self.times_s[frames], tuple(crops), has_source)

    def _fit_together(self, *pair: Subject) -> bool:
        both = pair[0].seen & pair[1].seen
        if self.framing.tight or not both.any():
            return False
        boxes = _around(pair)[both] * self.size_px
        area = self._panel(pair[:1], self.framing.shape)
        size = window_size(area, self.framing.shape, boxes, True, tight=False)
        return bool((np.percentile(boxes[:, 1] - boxes[:, 0], 90, axis=0) < PAIR_FILL * size).all())

    def _crop(self, shown: Sequence[Subject], frames: slice, shape: float, tight: bool) -> Crop:
        boxes, is_face = _around(shown)[frames], all(each.is_face for each in shown)
        area, leaps, boxes_px = self._panel(shown, shape), leaps_in(boxes.mean(axis=1)), boxes * self.size_px
        size = window_size(area, shape, boxes_px, is_face, tight)
        return Crop(size, window_corners(area, size, boxes_px, self.times_s[frames], is_face, leaps))

    def _panel(self, shown: Sequence[Subject], shape: float) -> np.ndarray:
        """The picture, without the panels of a grid above or below the subject that hold someone else."""
        area, own = self.picture / self.size_px, np.median(_around(shown), axis=0)
        reach = window_size(self.picture, shape, own, False, tight=False)[0] / self.size_px[0] / 2
        middle = own[:, 0].mean()
        for other in (each for each in self.subjects[:-1] if each not in shown):
            box = np.median(other.boxes, axis=0)
            if box[1, 0] < middle - 2 * reach or box[0, 0] > middle + 2 * reach:
                continue
            left, right = middle - reach / 2, middle + reach / 2
            if below := self.shot.border_between(own[1, 1], box[0, 1], left, right):
                area[1, 1] = min(area[1, 1], below[0])
            if above := self.shot.border_between(box[1, 1], own[0, 1], left, right):
                area[0, 1] = max(area[0, 1], above[1])
        is_usable = area[1, 1] - area[0, 1] > SMALLEST_PANEL
        return area * self.size_px if is_usable else self.picture


def _around(subjects: Sequence[Subject]) -> np.ndarray:
    """(T, 2, 2) the boxes that hold all of them."""
    boxes = np.array([each.boxes for each in subjects])
    return np.stack([boxes[:, :, 0].min(axis=0), boxes[:, :, 1].max(axis=0)], axis=1)
