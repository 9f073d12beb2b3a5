"""Things that look like a face, followed through a shot."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.features.cascade import face_windows
from engine.features.paths import ride
from engine.features.stretch import Stretch

SCAN_EVERY_S = 0.8
SMALLEST_PX, TINY_PX = 22, 16  # in the detail picture
SPARE_STAGES = 5
MOST_FACES = 8
LEAST_LIKENESS = 0.2


@dataclass(frozen=True, eq=False)
class Face:
    """`track` is (T, 3): centre x, y and side in work pixels. A `likeness` of 1 or more is a plain face."""

    track: np.ndarray
    likeness: float


def find_faces(shot: Stretch, *, tiny: bool = False) -> list[Face]:
    """The likeliest faces. Weak sightings count when they recur at one moving spot.

    Looking for `tiny` ones too takes twice as long, and finds more that are none.
    """
    count = int(np.clip(len(shot) / shot.rate_hz / SCAN_EVERY_S, 3, 10))
    frames = ((np.arange(count) + 0.5) * len(shot) / count).astype(int)
    scans = [_scan(shot, frame, TINY_PX if tiny else SMALLEST_PX) for frame in frames]
    support = [_alike(scan, scan[:, None], 0.3) @ scan[:, 3] for scan in scans]
    faces = []
    for _ in range(2 * MOST_FACES):
        best = int(np.argmax([each.max(initial=0) for each in support]))
        if support[best].max(initial=0) < 0.7:
            break
        seed = int(support[best].argmax())
        support[best][seed] = 0
        face = _follow(shot, frames, scans, best, scans[best][seed])
        faces.append(face)
        for scan, left, place in zip(scans, support, face.track[frames], strict=True):
            within = np.hypot(*(scan[:, :2] - place[:2]).T) < 0.5 * place[2]
            left[within if face.likeness > 0.3 else _alike(scan, place, 0.5)] = 0
            scan[_alike(scan, place, 0.5), 3] = 0
    faces.sort(key=lambda face: -face.likeness)
    return [face for face in faces[:MOST_FACES] if face.likeness >= LEAST_LIKENESS]


def skin_in(chroma: np.ndarray, side_px: int) -> np.ndarray:
    """The share of each square that could be skin of any tone. In coloured light or in grey, all could."""
    u, v = chroma[..., 0].astype(np.float32) - 128, chroma[..., 1].astype(np.float32) - 128
    skin = (v > 3) & (v < 50) & (u < 2) & (v > -0.35 * u)
    return cv2.blur((skin | (skin.mean() < 0.002)).astype(np.float32), (side_px, side_px))


def _scan(shot: Stretch, frame: int, smallest_px: int) -> np.ndarray:
    """(N, 4) x, y, side and weight of face-like windows on moving skin."""
    skin = skin_in(shot.chroma[frame, ::2, ::2], 3)
    earlier, now, later = shot.grey[np.clip([frame - 4, frame, frame + 4], 0, len(shot) - 1)]
    moving = cv2.blur(cv2.max(cv2.absdiff(earlier, now), cv2.absdiff(later, now)), (13, 13))[::2, ::2] >= 2
    windows = face_windows(
        shot.detail[frame], (moving & (skin > 0.5)).astype(np.uint8), smallest_px, SPARE_STAGES
    )
    windows[:, :3] /= 2
    reach = 0.3 * windows[:, 2:3]
    (x0, y0), (x1, y1) = (np.rint((windows[:, :2] + side) / 2).astype(int).T for side in (-reach, reach))
    sums = cv2.integral(skin)
    skin_share = (sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / ((x1 - x0) * (y1 - y0))
    windows[:, 3] = 0.6 ** windows[:, 3] * skin_share**2
    return windows[np.argsort(-windows[:, 3])[:400]]


def _alike(windows: np.ndarray, place: np.ndarray, reach: float) -> np.ndarray:
    """Which windows have about the size of `place` and lie within `reach` sides of it."""
    distance = np.hypot(windows[:, 0] - place[..., 0], windows[:, 1] - place[..., 1])
    return (distance < reach * place[..., 2]) & (np.abs(np.log(windows[:, 2] / place[..., 2])) < 0.4)


def _follow(shot: Stretch, frames: np.ndarray, scans: list[np.ndarray], start: int, seed: np.ndarray) -> Face:
    """Ride the flow from one sighting, pulled back onto the face by each further one."""
    track = np.zeros((len(shot), 3))
    track[:, :2] = ride(shot.flow, seed[None, :2].astype(np.float32), int(frames[start]))[:, 0]
    pulls, weights = np.zeros((len(scans), 3)), np.zeros(len(scans))
    for outward in (range(start, len(scans)), range(start, -1, -1)):
        pull = np.array([0, 0, seed[2]])
        for index in outward:
            expected = track[frames[index]] + pull
            near = scans[index][_alike(scans[index], expected, 0.45)]
            weights[index] = near[:, 3].sum()
            pull = pull + near[:, 3] @ (near[:, :3] - expected) / (weights[index] + 0.7)
            pulls[index] = pull
    track += np.stack([np.interp(np.arange(len(shot)), frames, each) for each in pulls.T], axis=1)
    return Face(track, float(np.log1p(weights).mean()))
