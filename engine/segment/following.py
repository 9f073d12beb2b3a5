"""Follow a shape through a shot: flow proposes each step, and the shape's own looks correct it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.segment.sampling import Pose, in_picture, middle, step_towards
from engine.segment.shape import Shape

HELD = 0.45  # the match from which the object is surely where the pose says
UNCHANGED = 0.8  # the match from which it looks as it did where it was outlined
_FOUND = 0.65  # the match that a place needs before the track jumps to it
_STUMBLE = 0.15  # how far the match may fall below its usual level
_FORGETTING = 0.05  # how fast that level sinks while it is not reached, per second
_FASTEST_GROWTH = 0.4  # per second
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
    held, velocity, next_search, look_alikes = frames.start - step, 0j, 0.0, None
    turn, usual = pose.turn if pose else 1 + 0j, min(track.match[held], 0.9)
    for t in frames:
        # Something of the same colour can pass for the object, but not for as good a match as it usually is.
        sure, match = max(HELD, usual - _STUMBLE), 0.0
        if pose is not None:
            centre = pose(shape.centre)
            pose, match = _advance(stretch, shape, t, step, pose, velocity, sure)
            velocity = pose(shape.centre) - centre
            if not _shows(stretch, shape, pose):
                pose, match = None, 0
        if match < sure and (lost_for := abs(t - held)) >= next_search and match < max(sure, _FOUND) - 0.05:
            next_search = lost_for + max(_SEARCH_EVERY_S * stretch.rate_hz, lost_for / 4)
            if look_alikes is None:
                look_alikes = _look_alikes(stretch, track, held, turn)
            found, its_match = _search(stretch, shape, t, turn, look_alikes)
            if its_match >= max(sure, _FOUND):
                if pose is None or abs(found(shape.centre) - pose(shape.centre)) > shape.radius_px / 4:
                    _bridge(stretch, track, held, t, found, sure)
                pose, match, velocity = found, its_match, 0j
        if pose is not None:
            track.poses[t], track.match[t] = pose, match
        if pose is not None and match >= sure:
            held, turn, next_search, look_alikes = t, pose.turn, 1 if usual > 0.85 else 4, None
            usual += (match - usual) * 2 / stretch.rate_hz
        else:
            usual -= _FORGETTING / stretch.rate_hz


def _advance(
    stretch: Stretch, shape: Shape, t: int, step: int, pose: Pose, velocity: complex, sure: float
) -> tuple[Pose, float]:
    """The pose one frame on, and its match."""
    carried = pose.moved(complex(middle(step_towards(stretch, t, step, pose(shape.riders)))))
    fitted, match = shape.fit(stretch, t, carried)
    # Flow falls short on a small, fast thing, which either flies on or has bounced.
    for guess in (pose.moved(velocity), pose.moved(-velocity)):
        if match < sure and abs(guess.shift - carried.shift) > 0.2 * shape.radius_px:
            fitted, match = max((fitted, match), shape.fit(stretch, t, guess), key=lambda fit: fit[1])
    if match < HELD:
        return carried, match
    # Nothing grows fast, and a shape that is free to shrink can hide from whatever covers it.
    change = fitted.turn / pose.turn if match >= sure else 1
    most = 1 + _FASTEST_GROWTH / stretch.rate_hz
    turn = pose.turn * change / abs(change) * min(max(abs(change), 1 / most), most)
    return Pose(turn, fitted(shape.centre) - turn * shape.centre), match


def _shows(stretch: Stretch, shape: Shape, pose: Pose) -> bool:
    return int(np.count_nonzero(in_picture(stretch, pose(shape.riders)))) >= _LEAST_IN_PICTURE * len(
        shape.riders
    )


def _look_alikes(stretch: Stretch, track: Track, held: int, turn: complex) -> np.ndarray | float:
    """How well each place matched while the object was still held elsewhere."""
    if not track.present[held]:
        return -np.inf
    shifts, matches = track.shape.matches(stretch, held, turn)
    own = abs(shifts - track.poses[held, 1]) < 1.5 * track.shape.radius_px
    return np.where(own, -np.inf, cv2.dilate(matches, None))


def _search(
    stretch: Stretch, shape: Shape, t: int, turn: complex, look_alikes: np.ndarray | float
) -> tuple[Pose, float]:
    """The best pose in a whole frame, and its match. What matched as well before is some other thing."""
    shifts, matches = shape.matches(stretch, t, turn)
    matches[matches < look_alikes + 0.1] = -np.inf
    pose = Pose(turn, complex(shifts.flat[matches.argmax()]))
    return shape.fit(stretch, t, pose, rounds=6) if matches.max() >= HELD else (pose, 0)


def _bridge(stretch: Stretch, track: Track, held: int, found: int, pose: Pose, sure: float) -> None:
    """Mend the frames between the last in which the object was held and the one in which it was found."""
    shape, step = track.shape, 1 if found > held else -1
    # It came into view before it was noticed.
    for t in range(found - step, held, -step):
        earlier, match = _advance(stretch, shape, t, -step, pose, 0, sure)
        if match < sure or not _shows(stretch, shape, earlier):
            break
        found, pose = t, earlier
        track.poses[t], track.match[t] = pose, match
    gap = np.arange(held + step, found, step)
    well_inside = all(in_picture(stretch, end(shape.riders)).all() for end in (track.pose(held), pose))
    if well_inside and len(gap) <= _LONGEST_COVER_S * stretch.rate_hz:
        # It did not leave, so it was covered, and the flow was that of the cover.
        share = (gap - held) / (found - held)
        first, last = track.centres[held], pose(shape.centre)
        turns = track.poses[held, 0] * (pose.turn / track.poses[held, 0]) ** share
        track.poses[gap] = np.stack([turns, first + share * (last - first) - turns * shape.centre], 1)
        track.match[gap] = HELD
