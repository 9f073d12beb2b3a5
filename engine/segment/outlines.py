"""Each source's mask and box in every frame of a stretch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.segment.cue import Cue
from engine.segment.following import HELD, Track, follow
from engine.segment.sampling import Pose, shots
from engine.segment.seeding import shape_from
from engine.segment.shape import MASK_STEP_PX, Shape

_MOST_SHAPES = 3  # for one source in one shot
_LONGEST_DOUBT_S = 2.5
_LEAST_WEIGHT = 0.25  # of the cue's highest: below it, the cue may have lost the source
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


def outline(stretch: Stretch, cues: Sequence[Cue | None], previous: Sequence[Memory | None] = ()) -> list[Outline]:
    """Outline and follow each source.

    `cues[i]` goes on from `previous[i]`, the memory of the stretch before. It is None for a source that is
    silent throughout, which is followed by its looks alone.
    """
    parts = np.full((len(stretch.times_s), len(cues)), np.nan, complex)
    for part, cue in zip(parts.T, cues, strict=True):
        if cue is not None:
            part[:] = np.where(_trusted(stretch, cue) > 0, cue.path @ [1, 1j], np.nan)
    outlines = []
    for index, (cue, memory) in enumerate(zip_longest(cues, previous)):
        tracks: list[Track] = []
        for shot in shots(stretch):
            tracks += _tracks(stretch, shot, cue, memory, np.delete(parts, index, 1))
            memory = Memory(tracks[-1].shape, None) if tracks else memory
        outlines.append(drawn(stretch, tracks, memory))
    return outlines


def likeness(first: Memory | None, second: Memory | None) -> float:
    """How alike two sources' colours are, from 0 to 1."""
    return float(np.sqrt(first.shape.palette * second.shape.palette).sum()) if first and second else 0.0


def _trusted(stretch: Stretch, cue: Cue) -> np.ndarray:
    """The cue's weight over a few frames, and 0 where that is too low for the cue to be believed."""
    weight = _smoothed(np.nan_to_num(cue.weight).clip(0), 0.08 * stretch.rate_hz) * (cue.weight > 0)
    return np.where((weight >= _LEAST_WEIGHT * weight.max()) & np.isfinite(cue.path).all(1), weight, 0)


def _tracks(stretch: Stretch, shot: range, cue: Cue | None, memory: Memory | None, taken: np.ndarray) -> list[Track]:
    """Tracks that between them hold a source through a shot."""
    weight = np.zeros(len(stretch.times_s))
    if cue is not None:
        weight[shot] = _trusted(stretch, cue)[shot]
    tracks = []
    if memory is not None:
        pose = None if stretch.cuts[shot.start] else memory.pose
        track = follow(stretch, shot, memory.shape, shot.start, pose)
        if cue is None or _agrees(track, cue, weight):
            tracks.append(track)
    while cue is not None and len(tracks) < _MOST_SHAPES and (doubt := _longest_doubt(stretch, shot, tracks, weight)):
        wanted = np.zeros_like(weight)
        wanted[doubt] = weight[doubt]
        frame, shape = shape_from(stretch, shot, cue, wanted, taken)
        tracks.append(follow(stretch, doubt, shape, frame, Pose(1, 0)))
    return tracks


def _agrees(track: Track, cue: Cue, weight: np.ndarray) -> bool:
    """Whether the sound mostly comes from the tracked object."""
    near = abs(track.centres - cue.path @ [1, 1j]) < 1.5 * track.shape.radius_px + cue.radius_px
    return bool(weight @ near >= 0.5 * weight.sum())


def _longest_doubt(stretch: Stretch, shot: range, tracks: list[Track], weight: np.ndarray) -> range | None:
    """The longest run of frames in which the source sounds and no track holds it, if that is too long."""
    if not tracks:
        return shot if weight.any() else None
    held = shot.start + np.flatnonzero(np.max([track.match[shot] for track in tracks], 0) >= HELD)
    runs = [run for run in map(range, [shot.start, *held + 1], [*held, shot.stop]) if weight[run.start : run.stop].any()]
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
