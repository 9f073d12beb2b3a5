"""Face tracklets: faces followed through a shot, each cut out of the full-size frame and held still."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from engine.media import Clip
from engine.series import smooth
from engine.vision.appearance import SAME_DISTANCE, describe_person, distance
from engine.vision.detection import Detection, FaceDetector
from engine.vision.frames import Frame
from engine.vision.mouths import CROP_PX, FACE_PX, MOUTH_PX, mouth_changes
from engine.vision.shots import bridged

SCAN_EVERY_S = 0.5
SCAN_PIXELS = (224 * 126, 448 * 252, 896 * 504)
COARSE, USUAL, CLOSE = range(3)
SCANS_PER_CLOSE_SCAN = 16  # unless a face is so small that only close scans are sure to find it
LEAST_TO_START = 0.6  # a less confident detection only keeps a track going
SMALL_FACE_PX, LARGE_FACE_PX = 17, 56  # in a usual scan
CONFIDENT = 0.7
LONGEST_UNSEEN_S = 4.0  # a face that the detector misses, as when it turns away, is followed for this long
HEAD = np.array([-0.47, -0.68, 0.47, 0.54])  # x0, y0, x1, y1 from the face's centre, in its heights
_NOSE_BRIDGE_PX = np.array([[32, 22]], np.float32)  # a part that speech does not move
_NOSE_WINDOW_PX = (31, 19)


@dataclass(frozen=True, eq=False)
class FaceTracklet:
    """One face over T consecutive frames of a chunk.

    Attributes
    ----------
    number : the same in the next chunk, if the face is followed into it.
    boxes : (T, 4) of the head, in normalized coordinates.
    mouth : (T, 8, 6, 2) float16 `mouth_changes`.
    appearance : the mean of `describe_person`.
    confidence : the detector's, where a scan that missed it counts half.
    """

    number: int
    first_frame: int
    boxes: np.ndarray
    mouth: np.ndarray
    appearance: np.ndarray
    confidence: float

    @property
    def frames(self) -> slice:
        return slice(self.first_frame, self.first_frame + len(self.boxes))


@dataclass(eq=False)
class _Track:
    """`crops` has, for each frame, the frame before and this one, with the head at the same place in both."""

    number: int
    first_frame: int
    pose: Detection
    crop: np.ndarray
    appearance: np.ndarray
    unseen_frames: int = 0
    poses: list[Detection] = field(default_factory=list)
    crops: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    detections: dict[int, tuple[float, np.ndarray]] = field(default_factory=dict)


class FaceTracker:
    """Detects twice a second and after each cut. In between, it follows the eyes and nose.

    Every other scan need only find the known faces again, so it is no finer than they require.
    """

    def __init__(self, detector: FaceDetector, clip: Clip, rate_hz: float) -> None:
        self._detector, self._rate_hz = detector, rate_hz
        sizes = (clip.size_for(min(pixels, 4 * clip.width * clip.height)) for pixels in SCAN_PIXELS)
        self._sizes_px = [(max(width, 32), max(height, 32)) for width, height in sizes]
        self._scan_count, self._known_need = 0, USUAL
        self._scan_frames = max(1, round(SCAN_EVERY_S * rate_hz))
        self._live: list[_Track] = []
        self._tracks: list[_Track] = []
        self._numbers = itertools.count()
        self._count = self._next_scan = 0
        self._full_px = (1, 1)

    def add(self, frame: Frame, is_break: bool) -> None:
        longest = LONGEST_UNSEEN_S * self._rate_hz
        self._live = [track for track in self._live if not is_break and track.unseen_frames < longest]
        for track in self._live:
            _follow(track, frame)
        if is_break or self._count >= self._next_scan:
            if is_break or self._live or self._scan_count % 2 == 0:
                self._scan(frame, self._sizes_px[self._fineness(is_break)])
            self._scan_count += 1
            self._next_scan = self._count + self._scan_frames
        self._count += 1

    def take(self, breaks: np.ndarray, repeats: np.ndarray) -> tuple[FaceTracklet, ...]:
        """The tracklets so far, split at `breaks`. Frames are then counted from 0 again."""
        tracklets = []
        for track in self._tracks:
            stop = track.first_frame + len(track.poses)
            inner = (frame for frame in np.flatnonzero(breaks).tolist() if track.first_frame < frame < stop)
            for start, end in itertools.pairwise([track.first_frame, *inner, stop]):
                track.number = next(self._numbers) if breaks[start] else track.number
                if tracklet := self._tracklet(track, range(start, end), breaks, repeats):
                    tracklets.append(tracklet)
        self._live = [_Track(t.number, 0, t.pose, t.crop, t.appearance, t.unseen_frames) for t in self._live]
        self._tracks, self._count, self._next_scan = list(self._live), 0, 0
        return tuple(tracklets)

    def _fineness(self, is_break: bool) -> int:
        if self._scan_count % SCANS_PER_CLOSE_SCAN == 0:
            return CLOSE
        return max(self._known_need, USUAL if is_break or self._scan_count % 2 == 0 else COARSE)

    def _scan(self, frame: Frame, size_px: tuple[int, int]) -> None:
        rgb, unmatched = frame.rgb(size_px), list(self._live)
        detections, self._full_px = self._detector(rgb), frame.pyramid[0].shape[::-1]
        to_usual = self._sizes_px[USUAL][0] / size_px[0]
        self._known_need = max((_needed_fineness(each, to_usual) for each in detections), default=USUAL)
        for found in sorted(detections, key=lambda each: -each.confidence):
            pose = found.scaled(np.divide(self._full_px, size_px))
            crop, appearance = _crop(frame, pose), describe_person(rgb, found)
            # A track that was missed may have been dragged onto someone else.
            alike = (
                each
                for each in unmatched
                if each.unseen_frames <= self._scan_frames
                or distance(each.appearance, appearance) < SAME_DISTANCE
            )
            track = min(alike, key=lambda each: _distance(each.pose, pose), default=None)
            if track is not None and _distance(track.pose, pose) < 0.7:
                unmatched.remove(track)
                track.pose, track.crop, track.appearance, track.unseen_frames = pose, crop, appearance, 0
                track.poses[-1] = pose
            elif found.confidence < LEAST_TO_START:
                continue
            else:
                track = _Track(
                    next(self._numbers), self._count, pose, crop, appearance, 0, [pose], [(crop, crop)]
                )
                self._live.append(track)
                self._tracks.append(track)
            track.detections[self._count] = found.confidence, appearance

    def _tracklet(
        self, track: _Track, frames: range, breaks: np.ndarray, repeats: np.ndarray
    ) -> FaceTracklet | None:
        seen = {frame: each for frame, each in track.detections.items() if frame in frames}
        if not seen:
            return None
        if track.unseen_frames > self._scan_frames or frames.stop < track.first_frame + len(track.poses):
            frames = frames[: max(seen) + self._scan_frames - frames.start]  # it was lost, not hidden
        confidences, appearances = zip(*seen.values(), strict=True)
        detected = min(1, len(seen) * self._scan_frames / len(frames))
        confidence = float(np.mean(confidences)) * (1 + detected) / 2
        if confidence < self._detector.least_for_tracklet:
            return None
        part = slice(frames.start - track.first_frame, frames.stop - track.first_frame)
        crops = np.array(track.crops[part])
        starts = np.arange(len(frames)) == 0
        mouth = bridged(mouth_changes(crops), starts, repeats[frames]).astype(np.float16)
        poses = np.array([[pose.centre.real, pose.centre.imag, abs(pose.down)] for pose in track.poses[part]])
        centres, heights = smooth(poses[:, :2], 0.08 * self._rate_hz), smooth(poses[:, 2:], self._rate_hz / 2)
        boxes = (np.tile(centres, 2) + heights * HEAD) / np.tile(self._full_px, 2)
        # After a dissolve, a face was there for some frames before the next scan found it.
        since = np.flatnonzero(breaks[frames.start :: -1][: 2 * self._scan_frames + 1])
        missed = int(since[0]) if len(since) else 0
        boxes, mouth = (
            np.pad(boxes, ((missed, 0), (0, 0)), "edge"),
            np.pad(mouth, ((missed, 0), *[(0, 0)] * 3)),
        )
        appearance = np.mean(appearances, axis=0)
        return FaceTracklet(track.number, frames.start - missed, boxes, mouth, appearance, confidence)


def _needed_fineness(face: Detection, to_usual: float) -> int:
    height_px = abs(face.down) * to_usual
    if face.confidence <= CONFIDENT:
        return USUAL
    return COARSE if height_px > LARGE_FACE_PX else CLOSE if height_px < SMALL_FACE_PX else USUAL


def _distance(one: Detection, other: Detection) -> float:
    """In heights of the face, with a difference of size counted in."""
    heights = abs(one.down), abs(other.down)
    return math.hypot(abs(one.centre - other.centre) / max(heights), math.log(heights[0] / heights[1]))


def _follow(track: _Track, frame: Frame) -> None:
    pose = track.pose
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        track.crop, _crop(frame, pose), _NOSE_BRIDGE_PX, None, winSize=_NOSE_WINDOW_PX, maxLevel=1
    )
    shift = complex(*(moved - _NOSE_BRIDGE_PX)[0]) * pose.down / (1j * FACE_PX) if found.all() else 0
    track.pose = replace(pose, centre=pose.centre + shift, mouth=pose.mouth + shift)
    crop = _crop(frame, track.pose)
    track.poses.append(track.pose)
    track.crops.append((track.crop, crop))
    track.crop, track.unseen_frames = crop, track.unseen_frames + 1


def _crop(frame: Frame, pose: Detection) -> np.ndarray:
    """The face upright and at one size, from the level of the pyramid that has about as many pixels."""
    level = min(max(0, round(math.log2(abs(pose.down) / FACE_PX))), len(frame.pyramid) - 1)
    step = pose.down / (1j * FACE_PX) / 2**level
    origin = pose.mouth / 2**level - step * MOUTH_PX
    to_frame = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame.pyramid[level], to_frame, (CROP_PX,) * 2, None, flags, cv2.BORDER_REPLICATE)
