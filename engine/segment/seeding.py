"""From a cue to a shape. Evidence marks the part that moves; these rules say what it is a part of."""

from __future__ import annotations

import cv2
import numpy as np

from engine.features.stretch import FLOW_STEP_PX, Stretch
from engine.segment.cue import Cue
from engine.segment.following import HELD, follow
from engine.segment.sampling import Pose, around, colours, grid, middle, resampled, shrunk
from engine.segment.shape import Shape
from engine.segment.solver import Seeds, solve

Q = dict(nth=2, nov=0.35, ft=0.5, fw=0.56, fh=0.78, fy=0.1, zt=0.12, zr=2.5, thr=0.2, pt=0.15, win=60, grow=0.8, faint=0.15, ring=0.1, blur=4, core=0.8, spread=50)
DEBUG = {}


def shape_from(stretch: Stretch, shot: range, cue: Cue, weight: np.ndarray, taken: np.ndarray) -> tuple[int, Shape]:
    """The frame on which a source shows best among those with `weight`, and its shape there.

    `taken` is (T, N) complex: the sounding parts of other sources, which this one must leave out.
    """
    if cue.face_box is not None and (known := weight * np.isfinite(cue.face_box).all(1)).any():
        frame = int(known.argmax())
        DEBUG['way'] = 'face'
        return frame, _head(stretch, shot, frame, cue.face_box[frame], _discs(stretch, taken[frame]))
    path = np.nan_to_num(cue.path) @ [1, 1j]
    flow = _own_flow(stretch, path)
    rows, columns = _cells(stretch, path)
    speed = abs(flow[np.arange(len(flow)), rows, columns])
    frame = int((weight * (np.minimum(speed, np.quantile(speed[weight > 0], 0.9)) + 0.01)).argmax())
    outside = _discs(stretch, taken[frame])
    DEBUG['way'] = 'free'
    drift = np.cumsum(stretch.flow[:, 0, 0] @ [1, 1j] - flow[:, 0, 0])
    drift -= drift[frame]
    strange = _strangeness(stretch, shot, frame, drift)
    if not Q.get('skip') and (body := _free_body(stretch, shot, frame, path[frame], strange, outside)):
        return frame, body
    DEBUG['way'] = 'zone'
    return frame, _worked_object(stretch, shot, frame, path, weight, flow, drift, strange, outside)


def _head(stretch: Stretch, shot: range, frame: int, box: np.ndarray, outside: np.ndarray) -> Shape:
    x0, y0, x1, y1 = box
    side = np.sqrt((x1 - x0) * (y1 - y0))
    places = grid(*outside.shape) - complex((x0 + x1) / 2, (y0 + y1) / 2 - Q['fy'] * side)
    distance = np.hypot(places.real / (Q['fw'] * side), places.imag / (Q['fh'] * side)).astype(np.float32)
    inside = distance <= max(0.65, distance.min())
    seeds = Seeds(frame, inside, (outside | (distance > 1.35)) & ~inside, (3 - 2.5 * distance).clip(0, 1), Q['ft'], 1.4)
    DEBUG['seeds'] = seeds
    return Shape.of(stretch, frame, solve(stretch, shot, seeds)[0])


def _free_body(stretch: Stretch, shot: range, frame: int, point: complex, strange: np.ndarray, outside: np.ndarray) -> Shape | None:
    """The thing that moves at a point, if it is a whole thing that travels on its own, such as a ball."""
    moving = _blob(strange, point, Q['nov'])
    DEBUG['strange'] = strange
    depth = cv2.distanceTransform(moving.view(np.uint8), cv2.DIST_L2, 3)
    inside = depth >= 0.75 * depth.max()
    seeds = Seeds(frame, inside, outside & ~inside, moving.astype(np.float32), Q['pt'], 2.0)
    mask, faintness = solve(stretch, shot, seeds)
    DEBUG['seeds'] = seeds
    _, enclosing_px = cv2.minEnclosingCircle(cv2.findNonZero(mask.view(np.uint8)))
    roundness = mask.sum() / (np.pi * enclosing_px**2)
    DEBUG['free'] = f"faint {faintness:.2f} round {roundness:.2f} iou {(mask & moving).sum() / (mask | moving).sum():.2f}"
    if faintness > Q['faint'] or roundness < 0.55:
        return None
    shape, frames = Shape.of(stretch, frame, mask), around(frame, 0.6 * stretch.rate_hz, shot)
    track = follow(stretch, frames, shape, frame, Pose(1, 0))
    held = track.match[frames] >= HELD
    centres = track.centres[frames][held]
    travel = abs(centres - centres[:, None]).max(initial=0) / shape.radius_px
    DEBUG['free'] += f" held {held.mean():.2f} travel {travel:.2f} r {shape.radius_px:.0f}"
    return shape if held.mean() > 0.7 and travel > 0.7 else None


def _worked_object(
    stretch: Stretch, shot: range, frame: int, path: np.ndarray, weight: np.ndarray, flow: np.ndarray, drift: np.ndarray, strange: np.ndarray, outside: np.ndarray
) -> Shape:
    """What lies under and around the place where the part keeps moving, such as a drum under a hand."""
    height, width = outside.shape
    frames = around(frame, 4 * stretch.rate_hz, shot)
    share = np.cumsum(weight[frames] + 0.2 * weight[frames].mean())
    picks = frames.start + np.searchsorted(share, (np.arange(40) + 0.5) / 40 * share[-1])
    size_px, cells = (width // FLOW_STEP_PX, height // FLOW_STEP_PX), shrunk(FLOW_STEP_PX)
    busy = np.zeros(size_px[::-1], np.float32)
    for t in np.maximum(picks, min(shot.start + 1, shot.stop - 1)).tolist():
        before = resampled(stretch.grey[t - 1], Pose(1, drift[t - 1] - drift[t]), (width, height))
        change = cv2.resize(cv2.absdiff(stretch.grey[t], before), size_px, interpolation=cv2.INTER_AREA)
        busy += resampled(np.sqrt(change * abs(flow[t])), Pose(1, drift[t] / FLOW_STEP_PX), size_px, extend=False)
    point = complex(middle((path - drift)[picks]))
    busy = cv2.resize(cv2.GaussianBlur(busy, (0, 0), Q['blur'] / 4), (width, height))
    busy = (busy - np.quantile(busy[::4, ::4], 0.3)).clip(1e-6)
    busy *= np.exp(-0.5 * (abs(grid(height, width) - point) / Q['spread']) ** 2)
    zone = _blob(busy, point, Q['thr'])
    restless = (busy / busy[zone].max()).clip(0, 1)
    inside = _blob(busy * strange, point, Q['core'])
    beyond = cv2.distanceTransform((~zone).view(np.uint8), cv2.DIST_L2, 3)
    expected = np.exp(-beyond / np.float32(Q['grow'] * np.sqrt(zone.sum() / np.pi)))
    seeds = Seeds(frame, inside, outside & ~inside, expected, Q['zt'], Q['zr'])
    DEBUG['seeds'] = seeds
    DEBUG['mask'] = solve(stretch, shot, seeds)[0]
    return Shape.of(stretch, frame, DEBUG['mask'], restless)


def _strangeness(stretch: Stretch, shot: range, frame: int, drift: np.ndarray) -> np.ndarray:
    halves, (width, height) = shrunk(2), stretch.size_px
    size_px, frames = (width // 2, height // 2), around(frame, 1.2 * stretch.rate_hz, shot)
    now = colours(stretch, frame, halves, size_px)
    others = [colours(stretch, t, halves.moved(drift[t]), size_px) for t in np.linspace(frames[0], frames[-1], 10).astype(int)]
    # The backdrop looks as it does now at several other times, even if it is often covered.
    strange = np.sort([np.square(other - now) @ np.ones(3, np.float32) for other in others], 0)[Q['nth']]
    return cv2.resize(cv2.GaussianBlur(np.sqrt(strange), (0, 0), 1.5), (width, height))


def _own_flow(stretch: Stretch, path: np.ndarray) -> np.ndarray:
    """(T, H/4, W/4) complex: the flow, less that of the wide surroundings of a path."""
    flow = np.ascontiguousarray(stretch.flow).view(np.complex64)[..., 0]
    offsets = ((grid(9, 9) - (4 + 4j)) * Q['win'] / 4).ravel()
    rows, columns = _cells(stretch, path[:, None] + offsets)
    return flow - middle(flow[np.arange(len(flow))[:, None], rows, columns])[:, None, None]


def _cells(stretch: Stretch, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the flow that are nearest to points."""
    height, width = stretch.flow.shape[1:3]
    cells = points / FLOW_STEP_PX
    return cells.imag.astype(int).clip(0, height - 1), cells.real.astype(int).clip(0, width - 1)


def _blob(level: np.ndarray, point: complex, share: float) -> np.ndarray:
    """The connected pixels that pass a share of the peak near a point."""
    nearness = np.exp(-0.5 * np.minimum(abs(grid(*level.shape) - point) / 10, 9) ** 2)
    peak = np.unravel_index(((level + 1e-6) * nearness).argmax(), level.shape)
    _, pieces = cv2.connectedComponents((level >= share * level[peak]).view(np.uint8))
    return pieces == pieces[peak]


def _discs(stretch: Stretch, points: np.ndarray) -> np.ndarray:
    discs = np.zeros(stretch.grey.shape[1:], np.uint8)
    for point in points[np.isfinite(points)]:
        cv2.circle(discs, (round(point.real), round(point.imag)), 6, 1, cv2.FILLED)
    return discs.view(bool)
