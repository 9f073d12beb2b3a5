"""Follows a marked object's box through its shot: flow proposes each step, and its template corrects it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.segment.footage import Footage, FrameReader
from engine.segment.geometry import box_of, centre_of, size_of
from engine.segment.propagation import sampled
from engine.segment.segmenter import ReferenceFrame
from engine.segment.template import CERTAIN, LIKELY
from engine.vision.shots import CutDetector

_CHUNK_FRAMES = 64
_FLOW_PIXELS = 160 * 100
_EVERY = 4  # frames between the costlier checks: of its size, and of the whole picture once it is lost
_SCALE_STEP = 1.04
_TURN_STEP_DEG = 8.0
_UNCHANGED = 0.85  # the score from which no other angle is tried
_STIFFNESS = 0.02  # what a change of size or angle must add to the score
_LEAST_IN_PICTURE = 0.15


def track(
    reader: FrameReader, reference: ReferenceFrame, start: int, until: int, *, find_cuts: bool
) -> Iterator[np.ndarray]:
    """The box on each frame after `start`, in either direction up to `until`, or to a cut.

    It is NaN while the object is out of the picture, and throughout if the reference's mask is empty.
    """
    step, tracker = 1 if until > start else -1, _Tracker(reference) if reference.mask.any() else None
    is_cut = CutDetector()
    for first in range(start, until, step * _CHUNK_FRAMES):
        last = first + step * min(_CHUNK_FRAMES, abs(until - first))
        chunk = Footage(reader, range(min(first, last), max(first, last) + 1), _FLOW_PIXELS)
        for index in range(first + step, last + step, step):
            if find_cuts and is_cut(chunk.grey(index), _residual(chunk, index - step, index)):
                return
            yield tracker.step(chunk, index - step, index) if tracker else np.full(4, np.nan)


def _residual(chunk: Footage, before: int, index: int) -> np.ndarray:
    """The change that flow does not explain."""
    return cv2.absdiff(chunk.grey(before), sampled(chunk.grey(index), chunk.flow(before, index)))


@dataclass
class _Tracker:
    reference: ReferenceFrame

    def __post_init__(self) -> None:
        self.template, self.first_box = self.reference.template, box_of(self.reference.mask)
        self.shift, self.velocity, self.scale, self.is_seen = np.zeros(2), np.zeros(2), 1.0, True
        self.angle_deg, self.searches, self.speed = 0.0, 0, np.zeros(2)
        # What matched well elsewhere while the object was in sight is some other thing.
        shifts, scores = self.template.scores(self.reference.rgb, 0.5 - self.template.centre, np.full(2, 0.5))
        elsewhere = (abs(shifts) > self.template.size / 2).any(-1)
        self.certain = max(CERTAIN, float(scores.max(initial=0, where=elsewhere)) + 0.05)

    @property
    def box(self) -> np.ndarray:
        centre = np.tile(centre_of(self.first_box), 2)
        return centre + self.scale * (self.first_box - centre) + np.tile(self.shift, 2)

    def step(self, chunk: Footage, before: int, index: int) -> np.ndarray:
        rgb, earlier, score = chunk.rgb(index), self.shift, 0.0
        if self.is_seen:
            self.shift = self.shift + self._median_flow(chunk.flow(before, index))
            score = self._fit_nearby(rgb)
            if score < LIKELY and self._is_leaving():  # too little of it is left to match or to have flow
                self.shift = earlier + self.velocity
        self.velocity = self.shift - earlier
        self.speed = np.maximum(abs(self.velocity), 0.75 * self.speed)  # a bounce looks like a halt
        if index % _EVERY == 0:
            (self._fit_scale if score >= CERTAIN else self._search)(rgb)
        box, visible = self.box, self.box.clip(0, 1)
        self.is_seen = np.prod(visible[2:] - visible[:2]) >= _LEAST_IN_PICTURE * np.prod(box[2:] - box[:2])
        return visible if self.is_seen else np.full(4, np.nan)

    def _is_leaving(self) -> bool:
        """Whether it is moving quickly over an edge of the picture that it did not touch at first."""
        outward, quick = np.array([-1, -1, 1, 1]), np.tile(self.template.size, 2) / 20
        velocity = np.tile(self.velocity, 2)
        first, next_ = ((box - 0.5) * outward >= 0.5 for box in (self.first_box, self.box + velocity))
        return bool((next_ & ~first & (velocity * outward > quick)).any())

    def _fit_nearby(self, rgb: np.ndarray) -> float:
        # Flow falls short on a small, fast thing, which either flies on or has bounced.
        reach = self.scale * self.template.size / 4 + 2 * self.speed + 0.02
        best, best_deg = None, self.angle_deg
        for angle_deg in self.angle_deg + _TURN_STEP_DEG * np.array([0, -1, 1]):
            match = self.template.turned(angle_deg).match(rgb, self.shift, reach, self.scale)
            if best is None or match.score > best.score + _STIFFNESS:
                best, best_deg = match, angle_deg
            if best.score >= _UNCHANGED:
                break
        assert best
        if best.score >= LIKELY:
            self.shift, self.angle_deg = best.shift, best_deg
        return best.score

    def _fit_scale(self, rgb: np.ndarray) -> None:
        template, scales = (
            self.template.turned(self.angle_deg),
            self.scale * _SCALE_STEP ** np.array([0, -1, 1]),
        )
        scores = [template.match(rgb, self.shift, 1 / template.frame_px, scale).score for scale in scales]
        self.scale = float(scales[np.argmax(np.add(scores, [_STIFFNESS, 0, 0]))])

    def _search(self, rgb: np.ndarray) -> None:
        """In the whole picture, at each angle in turn."""
        self.searches += 1
        for angle_deg in (self.angle_deg, self.searches * 137.5):  # the golden angle spreads the tries evenly
            template = self.template.turned(angle_deg)
            match = template.match(rgb, 0.5 - template.centre, np.full(2, 0.5), self.scale)
            if match.score >= self.certain:
                self.shift, self.angle_deg = match.shift, angle_deg
                return

    def _median_flow(self, flow: np.ndarray) -> np.ndarray:
        """Over the object's pixels, in normalized coordinates."""
        size_px, mask = np.array(size_of(flow)), self.reference.mask
        stride = max(1, int(np.sqrt(mask.size) / 100))
        points = stride * np.argwhere(mask[::stride, ::stride])[:, ::-1] / size_of(mask)
        points = self.template.centre + self.shift + self.scale * (points - self.template.centre)
        columns, rows = (points[((points >= 0) & (points < 1)).all(1)] * size_px).astype(int).T
        return np.median(flow[rows, columns], axis=0) / size_px if len(rows) else np.zeros(2)
