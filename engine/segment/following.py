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
FOUND = 0.65  # the match that a place needs before the track jumps to it
_STUMBLE = 0.15  # how far the match may fall below its usual level
_FORGETTING = 0.05  # how fast that level sinks while it is not reached, per second
_FASTEST_GROWTH = 0.4  # per second
_STRIDE_S = 0.14
_SLOW = 0.3  # the share of its radius that an object may move in a stride
_LOOKING_S = 0.3  # after this long without a hold, flow alone carries it through most frames
_LONGEST_COVER_S = 2.5
_GONE = 0.25  # the match below which the object is not where it was thought to be
_NEARBY = 3  # radii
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
    for step, last in ((1, frames[-1]), (-1, frames[0])):
        _Walker(stretch, track, start, step, pose).walk_to(last)
    return track


@dataclass
class _Walker:
    """Follows a track in one direction, `step`, and fills it in. `frame` is the last one done."""

    stretch: Stretch
    track: Track
    frame: int
    step: int
    pose: Pose | None

    def __post_init__(self) -> None:
        self.shape, self.rate_hz = self.track.shape, self.stretch.rate_hz
        self.held, self.turn = self.frame, self.pose.turn if self.pose else 1 + 0j
        self.usual, self.velocity = min(float(self.track.match[self.frame]), 0.9), 0j
        self.next_search, self.pace_px = 0.0, self.shape.radius_px
        self.look_alikes: np.ndarray | float | None = None

    @property
    def sure(self) -> float:
        """Something of the same colour can pass for the object, but not for as good a match as usual."""
        return max(HELD, self.usual - _STUMBLE)

    def walk_to(self, last: int) -> None:
        while self.frame != last:
            if not self._stride(min(abs(last - self.frame), round(_STRIDE_S * self.rate_hz))):
                self._step()

    def _stride(self, count: int) -> bool:
        """Cross several frames with one fit, if the object is held and slow."""
        shape, pose, frame = self.shape, self.pose, self.frame + count * self.step
        slack_px = max(_SLOW * shape.radius_px, 2)
        if pose is None or count < 2 or self.held != self.frame or self.pace_px * count > slack_px:
            return False
        fitted, match = shape.fit(self.stretch, frame, pose.moved(self.velocity * count))
        if match < self.sure or not _shows(self.stretch, shape, fitted):
            return False
        fitted = _tamed(shape, pose, fitted, count / self.rate_hz)
        for done in range(1, count + 1):
            share = done / count
            turn, shift = (old + share * (new - old) for old, new in zip(pose, fitted, strict=True))
            self._keep(Pose(turn, shift), match)
        return True

    def _step(self) -> None:
        stretch, shape, sure, frame = self.stretch, self.shape, self.sure, self.frame + self.step
        pose, match, lost_for = self.pose, 0.0, abs(frame - self.held)
        if pose is not None and lost_for > _LOOKING_S * self.rate_hz and lost_for % 3:
            pose, match = _carried(stretch, shape, frame, self.step, pose), self.track.match[self.frame]
            match = min(match, sure - 1e-3)
        elif pose is not None:
            rigid = self.usual > UNCHANGED and lost_for < 3
            pose, match = _advance(
                stretch, shape, frame, self.step, pose, self.velocity if rigid else 0, sure
            )
        if pose is not None and not _shows(stretch, shape, pose):
            pose, match = None, 0
        if lost_for >= self.next_search and match < max(sure, FOUND) - 0.05 and match < sure:
            self.next_search = lost_for + max(_STRIDE_S * self.rate_hz, lost_for / 4)
            if self.look_alikes is None:
                self.look_alikes = _look_alikes(stretch, self.track, self.held, self.turn)
            found, its_match = _search(stretch, shape, frame, self.turn, self.look_alikes)
            if its_match >= max(sure, FOUND) and self._may_jump(pose, match, found):
                if pose is None or abs(found(shape.centre) - pose(shape.centre)) > shape.radius_px / 4:
                    _bridge(stretch, self.track, self.held, frame, found, sure)
                pose, match, self.pose = found, its_match, None
        self._keep(pose, match)

    def _may_jump(self, carried: Pose | None, match: float, found: Pose) -> bool:
        """What may still be here, or keeps changing its looks, is not given up for its like far away."""
        if carried is None or (match < _GONE and self.usual > UNCHANGED):
            return True
        centre = self.shape.centre
        away_px = min(abs(found(centre) - last(centre)) for last in (carried, self.track.pose(self.held)))
        return away_px < _NEARBY * self.shape.radius_px

    def _keep(self, pose: Pose | None, match: float) -> None:
        """Record the next frame."""
        centre = self.shape.centre
        self.velocity = pose(centre) - self.pose(centre) if pose and self.pose else 0j
        # A bounce between two frames looks like a halt, so speed is remembered for a while.
        self.pace_px = min(max(abs(self.velocity), 0.75 * self.pace_px), self.shape.radius_px)
        self.frame, self.pose = self.frame + self.step, pose
        if pose is not None:
            self.track.poses[self.frame], self.track.match[self.frame] = pose, match
        if pose is not None and match >= self.sure:
            self.held, self.turn, self.look_alikes = self.frame, pose.turn, None
            self.next_search = 1 if self.usual > UNCHANGED else _LOOKING_S * self.rate_hz
            self.usual += (match - self.usual) * min((2 if match > self.usual else 0.7) / self.rate_hz, 1)
        else:
            self.usual -= _FORGETTING / self.rate_hz


def _carried(stretch: Stretch, shape: Shape, t: int, step: int, pose: Pose) -> Pose:
    return pose.moved(complex(middle(step_towards(stretch, t, step, pose(shape.riders)))))


def _advance(
    stretch: Stretch, shape: Shape, t: int, step: int, pose: Pose, velocity: complex, sure: float
) -> tuple[Pose, float]:
    """The pose one frame on, and its match."""
    carried = _carried(stretch, shape, t, step, pose)
    fitted, match = shape.fit(stretch, t, carried)
    # Flow falls short on a small, fast thing, which either flies on or has bounced.
    for guess in (pose.moved(velocity), pose.moved(-velocity)) if velocity else ():
        if match < sure and abs(guess.shift - carried.shift) > 0.2 * shape.radius_px:
            fitted, match = max((fitted, match), shape.fit(stretch, t, guess), key=lambda fit: fit[1])
    if match < HELD:
        return carried, match
    return _tamed(shape, pose, fitted, 1 / stretch.rate_hz if match >= sure else 0), match


def _tamed(shape: Shape, before: Pose, fitted: Pose, duration_s: float) -> Pose:
    """Nothing grows fast, and a shape that is free to shrink can hide from whatever covers it."""
    change, most = fitted.turn / before.turn if duration_s else 1, 1 + _FASTEST_GROWTH * duration_s
    turn = before.turn * change / abs(change) * min(max(abs(change), 1 / most), most)
    return Pose(turn, fitted(shape.centre) - turn * shape.centre)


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
