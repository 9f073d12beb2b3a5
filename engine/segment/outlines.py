"""Each source's mask and box in every frame of a stretch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.results.location import INSIDE
from engine.segment.cue import Cue
from engine.segment.following import FOUND, HELD, Track, follow
from engine.segment.sampling import AT_REST, Pose, grid, shots
from engine.segment.seeding import shape_from
from engine.segment.shape import MASK_STEP_PX, Shape

_MOST_SHAPES = 3  # for one source in one shot
_LONGEST_DOUBT_S = 2.5
_LEAST_WEIGHT = 0.25  # of the cue's highest: below it, the cue may have lost the source
_SAME_OBJECT = 0.7  # the share of a cue's weight that lies on another source, if they are one
_HANDOVER_S = 0.3


@dataclass(frozen=True, eq=False)
class Memory:
    """A source's shape, and its pose in the last frame of a stretch if it was in the picture."""

    shape: Shape
    pose: Pose | None


@dataclass(frozen=True, eq=False)
class Outline:
    """One source in one stretch.

    Attributes
    ----------
    masks : (T, H/2, W/2) uint8; 128 or more is inside, and the level fades with distance outside.
    boxes : (T, 4) x0, y0, x1, y1 in shares of the picture; NaN while the source is out of it.
    memory : what the next stretch needs to go on; None if the source has never been seen.
    """

    masks: np.ndarray
    boxes: np.ndarray
    memory: Memory | None


def outline(
    stretch: Stretch, cues: Sequence[Cue | None], previous: Sequence[Memory | None] = ()
) -> list[Outline]:
    """Outline and follow each source.

    `cues[i]` goes on from `previous[i]`, the memory of the stretch before. It is None for a source that is
    silent throughout, which is followed by its looks alone. A cue that lies on the object of an earlier one
    gets that same outline; different outlines never share a pixel.
    """
    outlines: list[Outline] = []
    for cue, memory in zip_longest(cues, previous):
        weight, others = np.zeros(len(stretch)), list(dict.fromkeys(outlines))
        if cue is not None:
            weight = _trusted(stretch, cue)
            on_others = [weight * _lies_on(cue, other) for other in others]
            if weight.any() and any(
                shares := [part.sum() > _SAME_OBJECT * weight.sum() for part in on_others]
            ):
                outlines.append(others[shares.index(True)])
                continue
            weight = np.where(np.any(on_others, 0), 0, weight)
        tracks: list[Track] = []
        for shot in shots(stretch):
            tracks += _tracks(stretch, shot, cue, weight, memory, others)
            memory = Memory(tracks[-1].shape, None) if tracks else memory
        outlines.append(drawn(stretch, tracks, memory))
        for other in others:
            _part(other, outlines[-1])
    return outlines


def likeness(first: Memory | None, second: Memory | None) -> float:
    """How alike two sources' colours are, from 0 to 1."""
    return float(np.sqrt(first.shape.palette * second.shape.palette).sum()) if first and second else 0.0


def _trusted(stretch: Stretch, cue: Cue) -> np.ndarray:
    """The cue's weight over a few frames, and 0 where that is too low for the cue to be believed."""
    weight = _smoothed(np.nan_to_num(cue.weight).clip(0), 0.08 * stretch.rate_hz) * (cue.weight > 0)
    return np.where((weight >= _LEAST_WEIGHT * weight.max()) & np.isfinite(cue.path).all(1), weight, 0)


def _lies_on(cue: Cue, found: Outline) -> np.ndarray:
    """(T,) bool."""
    count, height, width = found.masks.shape
    x, y = (np.nan_to_num(cue.path) / MASK_STEP_PX).astype(int).clip(0, (width - 1, height - 1)).T
    return found.masks[np.arange(count), y, x] >= INSIDE


def _part(first: Outline, second: Outline) -> None:
    """Where two masks overlap, give each pixel to the one whose centre is nearer."""
    meet = (first.boxes[:, :2] < second.boxes[:, 2:]) & (second.boxes[:, :2] < first.boxes[:, 2:])
    height, width = first.masks.shape[1:]
    for t in np.flatnonzero(meet.all(1)):
        one, two = (
            abs(grid(height, width) - found.boxes[t] @ [width, height * 1j, width, height * 1j] / 2)
            for found in (first, second)
        )
        for mask, other, further in (
            (first.masks[t], second.masks[t], one > two),
            (second.masks[t], first.masks[t], one <= two),
        ):
            mask[further & (mask >= INSIDE) & (other >= INSIDE)] = INSIDE - 1


def _tracks(
    stretch: Stretch,
    shot: range,
    cue: Cue | None,
    weight: np.ndarray,
    memory: Memory | None,
    others: list[Outline],
) -> list[Track]:
    """Tracks that between them hold a source through a shot."""

    def taken_at(frame: int) -> np.ndarray:
        masks = [cv2.resize(other.masks[frame], stretch.size_px) >= INSIDE for other in others]
        return np.any([np.zeros(stretch.grey.shape[1:], bool), *masks], 0)

    weight = _within(shot, weight)
    tracks = []
    if memory is not None:
        pose = None if stretch.cuts[shot.start] else memory.pose
        track = follow(stretch, shot, memory.shape, shot.start, pose)
        if cue is None or weight @ _near(track, cue) >= 0.5 * weight.sum():
            tracks.append(track)
    while (
        cue is not None
        and len(tracks) < _MOST_SHAPES
        and (doubt := _longest_doubt(stretch, shot, tracks, cue, weight))
    ):
        frame, shape = shape_from(stretch, shot, cue, _within(doubt, weight), taken_at)
        tracks.append(follow(stretch, doubt, shape, frame, AT_REST))
    return tracks


def _within(frames: range, weight: np.ndarray) -> np.ndarray:
    return np.pad(weight[frames], (frames.start, len(weight) - frames.stop))


def _near(track: Track, cue: Cue) -> np.ndarray:
    """(T,) bool: the sounding part is on the tracked object, or at its edge."""
    radius_px = abs(track.poses[:, 0]) * track.shape.radius_px
    return abs(track.centres - cue.path @ [1, 1j]) < radius_px + cue.radius_px


def _holds(stretch: Stretch, track: Track, cue: Cue, weight: np.ndarray) -> np.ndarray:
    """(T,) bool. A middling match may be a backdrop that the source has left, so the cue must agree."""
    astray, heard = (_smoothed(part, 0.7 * stretch.rate_hz) for part in (weight * ~_near(track, cue), weight))
    return track.match >= np.where(astray > 0.75 * heard, FOUND, HELD)


def _longest_doubt(
    stretch: Stretch, shot: range, tracks: list[Track], cue: Cue, weight: np.ndarray
) -> range | None:
    """The longest run of frames in which the source sounds and no track holds it, if that is too long."""
    if not tracks:
        return shot if weight.any() else None
    held = shot.start + np.flatnonzero(
        np.any([_holds(stretch, track, cue, weight)[shot] for track in tracks], 0)
    )
    runs = [
        run
        for run in map(range, [shot.start, *held + 1], [*held, shot.stop])
        if weight[run.start : run.stop].any()
    ]
    longest = max(runs, key=len, default=range(0))
    return longest if len(longest) > _LONGEST_DOUBT_S * stretch.rate_hz else None


def drawn(stretch: Stretch, tracks: list[Track], memory: Memory | None) -> Outline:
    """One outline from tracks, of which the last that is present counts, with soft handovers."""
    count, height, width = stretch.grey.shape
    masks = np.zeros((count, height // MASK_STEP_PX, width // MASK_STEP_PX), np.uint8)
    boxes = np.full((count, 4), np.nan)
    for track in tracks:
        share = np.ones(count)
        for shot in shots(stretch):
            share[shot] = 2 * _smoothed(track.present[shot], _HANDOVER_S / 2 * stretch.rate_hz) - 1
        share[np.isnan(boxes[:, 0])] = 1
        corners = track.poses[:, :1] * track.shape.hull + track.poses[:, 1:]
        x, y = corners.real, corners.imag
        own = np.stack([x.min(1), y.min(1), x.max(1) + 1, y.max(1) + 1], 1) / np.tile([width, height], 2)
        for t in np.flatnonzero(track.present).tolist():
            mask, part = track.shape.drawn(track.pose(t)), max(share[t], 0)
            masks[t] = mask if part > 0.99 else cv2.addWeighted(mask, part, masks[t], 1 - part, 0)
            boxes[t] = own[t] if part > 0.99 else part * own[t] + (1 - part) * boxes[t]
        if track.present[-1]:
            memory = Memory(track.shape, track.pose(-1))
    return Outline(masks, boxes.clip(0, 1), memory)


def _smoothed(series: np.ndarray, sigma_frames: float) -> np.ndarray:
    row = series.astype(np.float64)[None]
    return cv2.GaussianBlur(row, (0, 0), sigma_frames, borderType=cv2.BORDER_REPLICATE)[0]
