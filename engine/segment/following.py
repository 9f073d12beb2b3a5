"""Follow a shape through a shot: flow proposes each step, and the shape's own looks correct it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.stretch import Stretch
from engine.segment.sampling import Pose, in_picture, middle, step_towards
from engine.segment.shape import Shape

HELD = 0.45  # the match from which the object is surely where the pose says
_FOUND = 0.65  # the match that a place needs before the track jumps to it
_SEARCH_EVERY_S = 0.12
_LONGEST_COVER_S = 2.5
_LEAST_IN_PICTURE = 0.15


@dataclass(frozen=True, eq=False)
class Track:
    """A shape's pose and match in each frame of a stretch. The pose is NaN where it is not in the picture."""

    shape: Shape
    poses: np.ndarray
    match: np.ndarray

    @property
    def present(self) -> np.ndarray:
        return np.isfinite(self.poses[:, 1])

    def pose(self, frame: int) -> Pose:
        return Pose(*self.poses[frame].tolist())

    @property
    def centres(self) -> np.ndarray:
        return self.poses[:, 0] * self.shape.centre + self.poses[:, 1]


def follow(stretch: Stretch, frames: range, shape: Shape, start: int, pose: Pose | None) -> Track:
    """Follow through `frames`, both ways from its pose in frame `start`; with no pose, look for it."""
    count = len(stretch.times_s)
    track = Track(shape, np.full((count, 2), np.nan, complex), np.zeros(count))
    if pose is not None:
        pose, track.match[start] = shape.fit(stretch, start, pose)
        track.poses[start] = pose
    for step, stop in ((1, frames.stop), (-1, frames.start - 1)):
        _walk(stretch, track, range(start + step, stop, step), pose)
    return track


def _walk(stretch: Stretch, track: Track, frames: range, pose: Pose | None) -> None:
    shape, step = track.shape, frames.step
    held, velocity, next_search = frames.start - step, 0j, 0
    turn, look_alikes = pose.turn if pose else 1 + 0j, None
    for t in frames:
        match = 0.0
        if pose is not None:
            before = pose
            pose, match = _advance(stretch, shape, t, step, pose, velocity)
            velocity = complex((pose.turn - before.turn) * shape.centre + pose.shift - before.shift)
            if not _shows(stretch, shape, pose):
                pose, match = None, 0
        if match < HELD and (lost_for := abs(t - held)) >= next_search:
            next_search = lost_for + max(_SEARCH_EVERY_S * stretch.rate_hz, lost_for / 6)
            if look_alikes is None:
                look_alikes = _look_alikes(stretch, track, held, turn)
            if found := _search(stretch, shape, t, turn, look_alikes):
                pose, match = found
                _bridge(stretch, track, held, t, pose)
                velocity = 0j
        if pose is not None:
            track.poses[t], track.match[t] = pose, match
            if match >= HELD:
                held, turn, next_search, look_alikes = t, pose.turn, 2, None


def _advance(stretch: Stretch, shape: Shape, t: int, step: int, pose: Pose, velocity: complex) -> tuple[Pose, float]:
    """The pose one frame on."""
    carried = pose.moved(complex(middle(step_towards(stretch, t, step, pose(shape.riders)))))
    fitted, match = shape.fit(stretch, t, carried)
    if match < _FOUND and abs(pose.shift + velocity - carried.shift) > 0.15 * shape.radius_px:
        # Flow falls short on a small, fast thing.
        fitted, match = max((fitted, match), shape.fit(stretch, t, pose.moved(velocity)), key=lambda fit: fit[1])
    return (fitted if match >= HELD and 0.3 < abs(fitted.turn) < 3 else carried), match


def _shows(stretch: Stretch, shape: Shape, pose: Pose) -> bool:
    return np.count_nonzero(in_picture(stretch, pose(shape.riders))) >= _LEAST_IN_PICTURE * len(shape.riders)


def _look_alikes(stretch: Stretch, track: Track, held: int, turn: complex) -> np.ndarray:
    """The shifts that matched elsewhere while the object was still held: those are other things."""
    if not track.present[held]:
        return np.zeros(0, complex)
    shifts, matches = track.shape.matches(stretch, held, turn)
    return shifts[(matches > HELD) & (abs(shifts - track.poses[held, 1]) > 2 * track.shape.radius_px)]


def _search(stretch: Stretch, shape: Shape, t: int, turn: complex, look_alikes: np.ndarray) -> tuple[Pose, float] | None:
    shifts, matches = shape.matches(stretch, t, turn)
    shift = complex(shifts[matches.argmax()])
    if matches.max() < HELD or (abs(look_alikes - shift) < 2 * shape.radius_px).any():
        return None
    pose, match = shape.fit(stretch, t, Pose(turn, shift), rounds=6)
    return (pose, match) if match >= _FOUND else None


def _bridge(stretch: Stretch, track: Track, held: int, found: int, pose: Pose) -> None:
    """Mend the frames between the last in which the object was held and the one in which it was found."""
    shape, step = track.shape, 1 if found > held else -1
    # It came into view before it was noticed.
    for t in range(found - step, held, -step):
        earlier, match = _advance(stretch, shape, t, -step, pose, 0j)
        if match < HELD or not _shows(stretch, shape, earlier):
            break
        found, pose = t, earlier
        track.poses[t], track.match[t] = pose, match
    gap = np.arange(held + step, found, step)
    if track.present[[held, *gap]].all() and len(gap) <= _LONGEST_COVER_S * stretch.rate_hz:
        # It was covered, and the flow was that of the cover.
        share = (gap - held) / (found - held)
        first, last = track.centres[held], pose.turn * shape.centre + pose.shift
        turns = track.poses[held, 0] * (pose.turn / track.poses[held, 0]) ** share
        track.poses[gap] = np.stack([turns, first + share * (last - first) - turns * shape.centre], 1)
        track.match[gap] = HELD
