"""What the two timeline formats share: an auto-reframe in whole frames, and each crop as a transform."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath
from urllib.parse import quote

import cv2
import numpy as np

from engine.export.job import Export
from engine.media.timecode import first_frame_number
from engine.reframing.plan import Crop, ReframePlan, plan

KEY_TOLERANCE_PX = 0.5


@dataclass(frozen=True)
class Transform:
    """One crop, as an editor's program places a picture that it has first scaled to fit the frame.

    Attributes
    ----------
    shifts_px : by frame of the clip, how far the picture's middle lies right of and above the frame's.
    trim : the normalized width and height to hide at the picture's right and bottom.
    """

    zoom: float
    shifts_px: dict[int, tuple[float, float]]
    trim: tuple[float, float]


@dataclass(frozen=True)
class TimelineClip:
    """`count` frames of the media from `first`. Of two transforms, the first lies on top."""

    name: str
    first: int
    count: int
    transforms: list[Transform]


@dataclass(frozen=True)
class Marker:
    """A turn, in frames of the media."""

    name: str
    source_id: int
    first: int
    count: int


class Timeline:
    """Frames of the media are numbered by its timecode, as editors' programs look them up."""

    def __init__(self, export: Export) -> None:
        clip = export.clip
        self.plan: ReframePlan = plan(clip, export.location, export.framing, export.progress)
        self.rate = _standard_rate(clip.fps)
        self.media_first = first_frame_number(clip)
        self.media_count = self._frame(clip.length_s) - self.media_first
        media = PurePath(export.media_path or clip.path.absolute())
        self.media_url = media.as_uri() if media.is_absolute() else quote(media.as_posix(), errors="replace")
        self.media_px = np.array([clip.width, clip.height])
        self.fitted_px = self.media_px * (self.plan.size_px / self.media_px).min()
        self.clips = []
        for segment, span_s in zip(self.plan.segments, self.plan.spans_s, strict=True):
            first, stop = map(self._frame, span_s)
            if stop > first:
                frames = (segment.times_s - segment.times_s[0]) * float(self.rate)
                placed = zip(segment.crops, self.plan.places(segment), strict=True)
                transforms = [self._transform(crop, place, frames) for crop, place in placed]
                self.clips.append(TimelineClip(segment.name, first, stop - first, transforms))
        self.first, self.count = self.clips[0].first, sum(each.count for each in self.clips)
        self.markers = []
        for start_s, end_s, lane in export.spans():
            first = min(self._frame(start_s), self.first + self.count - 1)
            self.markers.append(Marker(lane.label, lane.id, first, max(self._frame(end_s) - first, 1)))

    def _frame(self, time_s: float) -> int:
        return self.media_first + round(time_s * self.rate)

    def _transform(self, crop: Crop, place: tuple[int, int, int, int], frames: np.ndarray) -> Transform:
        corner_px, size_px = np.reshape(place, (2, 2))
        scale = float((size_px / crop.size_px).max())
        middles_px = corner_px + size_px / 2 + scale * ((self.media_px - crop.size_px) / 2 - crop.corners_px)
        shifts_px = (middles_px - np.divide(self.plan.size_px, 2)) * [1, -1]
        keys = {round(frames[index]): tuple(shifts_px[index].round(2).tolist()) for index in _keys(shifts_px)}
        overlaps = corner_px + size_px < self.plan.size_px
        right, bottom = (overlaps * (1 - (crop.corners_px[0] + crop.size_px) / self.media_px)).tolist()
        return Transform(scale * float(self.media_px[0] / self.fitted_px[0]), keys, (right, bottom))


def _standard_rate(fps: float) -> Fraction:
    """Editors' programs know only whole and NTSC rates, and take a measured one for the nearest of them."""
    whole = max(round(fps), 1)
    rates = [Fraction(whole), *[Fraction(1000 * whole, 1001)] * (whole % 6 == 0)]
    nearest = min(rates, key=lambda rate: abs(rate - fps))
    return nearest if abs(nearest / fps - 1) < 0.01 else Fraction(fps).limit_denominator(1001)


def _keys(path_px: np.ndarray) -> list[int]:
    """The indices between which straight lines follow a (T, 2) path; only the first if it stands still."""
    if np.ptp(path_px, axis=0).max() < KEY_TOLERANCE_PX:
        return [0]
    stretch = 64  # of time against place, so that the distance from a line is measured in place alone
    curves = (
        np.column_stack([stretch * np.arange(len(path_px)), axis]).astype(np.float32) for axis in path_px.T
    )
    corners = np.concatenate([cv2.approxPolyDP(curve, KEY_TOLERANCE_PX, False)[:, 0, 0] for curve in curves])
    return np.unique(np.round(corners / stretch).astype(int)).tolist()
