"""From a cue to a shape. Evidence marks the part that moves; these rules say what it is a part of.

A mouth is part of a head. A round thing that travels on its own, such as a ball, is the whole object.
Anything else, such as a hand or a stick, belongs with what it keeps moving over.
"""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from engine.features.stretch import FLOW_STEP_PX, Stretch
from engine.segment.cue import Cue
from engine.segment.following import FOUND, follow
from engine.segment.sampling import AT_REST, around, bell, distance_to, grid, middle, pieces_with, shrunk
from engine.segment.shape import Shape
from engine.segment.solver import Seeds, solve
from engine.segment.surroundings import Surroundings

# A head in sides of the face finder's square: half its width, half its height, and how far up its centre is.
_HEAD_HALF_WIDTH, _HEAD_HALF_HEIGHT, _HEAD_RISE = 0.52, 0.68, 0.08
_USUAL_REACH_PX = 35  # how far from the part its object is looked for, where the part jolts by a pixel
_BEYOND_BUSY_PX = 14
_FAST_PX_PER_S = 50
_SAMPLED_FRAMES = 32


def shape_from(
    stretch: Stretch, shot: range, cue: Cue, weight: np.ndarray, taken_at: Callable[[int], np.ndarray]
) -> tuple[int, Shape]:
    """The frame on which a source shows best among those with `weight`, and its shape there.

    `taken_at` gives a frame's (H, W) bool mask of other sources, which this one leaves out.
    """
    path = np.nan_to_num(cue.path) @ [1, 1j]
    surroundings = Surroundings(stretch, shot, path)
    clear = weight * surroundings.clear_view(path)
    if cue.face_box is not None and (known := clear * np.isfinite(cue.face_box).all(1)).any():
        frame = int(known.argmax())
        return frame, _head(stretch, shot, frame, cue.face_box[frame], taken_at(frame))
    merit, looks = clear * surroundings.on_the_part(path, weight > 0), []
    # One frame may show a fast body joined to its own trail or to a neighbour, so it gets several tries.
    for _ in range(3 if np.quantile(surroundings.speed(path)[weight > 0], 0.7) > _FAST_PX_PER_S else 1):
        frame = int(merit.argmax())
        strange, taken = surroundings.strangeness(frame), taken_at(frame)
        if body := _free_body(stretch, shot, frame, _blob(strange * ~taken, path[frame], 0.35), taken):
            return frame, body
        looks.append((frame, strange, taken))
        merit[around(frame, 1.5 * stretch.rate_hz, shot)] *= 1e-3
    frame, strange, taken = looks[0]
    return frame, _worked_object(surroundings, frame, path, weight, strange, taken)


def _head(stretch: Stretch, shot: range, frame: int, box: np.ndarray, taken: np.ndarray) -> Shape:
    x0, y0, x1, y1 = box.tolist()
    side = max(np.sqrt(abs((x1 - x0) * (y1 - y0))), 4)
    places = (grid(*taken.shape) - complex((x0 + x1) / 2, (y0 + y1) / 2 - _HEAD_RISE * side)) / np.float32(
        side
    )
    distance = np.hypot(places.real / _HEAD_HALF_WIDTH, places.imag / _HEAD_HALF_HEIGHT)
    inside, expected = distance <= max(0.65, distance.min()), (3 - 2.5 * distance).clip(0, 1)
    seeds = Seeds(frame, inside, (taken | (distance > 1.35)) & ~inside, expected, trust=3, reach=1.4)
    return Shape.of(stretch, frame, solve(stretch, shot, seeds))


def _free_body(
    stretch: Stretch, shot: range, frame: int, moving: np.ndarray, taken: np.ndarray
) -> Shape | None:
    if _roundness(moving) < 0.3:
        return None
    depth = distance_to(~moving)
    inside = depth >= 0.75 * depth.max()
    seeds = Seeds(
        frame, inside, taken & ~inside, moving.astype(np.float32), trust=1, reach=2, by_motion=False
    )
    mask = solve(stretch, shot, seeds)
    if _roundness(mask) < 0.68:
        return None
    shape, frames = Shape.of(stretch, frame, mask), around(frame, 0.6 * stretch.rate_hz, shot)
    track = follow(stretch, frames, shape, frame, AT_REST)
    held = track.match[frames] > FOUND
    centres = track.centres[frames][held]
    travel_px = abs(centres - centres[:, None]).max(initial=0)
    return shape if held.mean() > 0.6 and travel_px > 0.8 * shape.radius_px else None


def _roundness(mask: np.ndarray) -> float:
    """The share of its enclosing circle that a mask fills."""
    (outline, *_), _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.contourArea(outline) / (np.pi * cv2.minEnclosingCircle(outline)[1] ** 2)


def _worked_object(
    surroundings: Surroundings,
    frame: int,
    path: np.ndarray,
    weight: np.ndarray,
    strange: np.ndarray,
    taken: np.ndarray,
) -> Shape:
    stretch, shot = surroundings.stretch, surroundings.shot
    near = around(frame, 4 * stretch.rate_hz, shot)
    running = np.cumsum(weight[near] + 0.2 * weight[near].mean())
    frames = near.start + np.searchsorted(
        running, (np.arange(_SAMPLED_FRAMES) + 0.5) / _SAMPLED_FRAMES * running[-1]
    )
    drift = surroundings.drift[frames] - surroundings.drift[frame]
    point = complex(middle(path[frames] - drift))
    # What is larger in the picture also moves by more pixels.
    reach_px = _USUAL_REACH_PX * np.clip(surroundings.jolts(frames, point + drift) ** 0.4, 0.6, 1.7)
    maps = _busy_area(surroundings.change(frames, frame), point, reach_px)
    busy, expected = (cv2.resize(image, stretch.size_px) for image in maps)
    inside = _blob(busy * strange * expected * ~taken, point, 0.8)
    # However clear the edge of a table or a screen that it is on, the object ends near what is busy.
    far = distance_to(expected > 0.4) > _BEYOND_BUSY_PX
    # Of the busy area, what is there just now counts for more than the backdrop that shows between visits.
    present = (2 * strange / (strange[inside].mean() + 1e-6)).clip(0, 1)
    expected = (expected * (0.5 + 1.6 * present)).clip(0, 1)
    seeds = Seeds(frame, inside, (taken | far) & ~inside, expected, trust=2, reach=1.9)
    return Shape.of(stretch, frame, solve(stretch, shot, seeds), restless=busy)


def _busy_area(change: np.ndarray, point: complex, reach_px: float) -> tuple[np.ndarray, np.ndarray]:
    """Two maps from 0 to 1: the change against that at a point, and the ellipse that the change fills."""
    places = shrunk(FLOW_STEP_PX)(grid(*change.shape))
    away = abs(places - point)
    calm, top = np.median(change[away <= away.min() + 2 * reach_px]), (change * bell(away / 12)).max()
    busy, centre = ((change - calm) / max(top - calm, 1e-3)).clip(0, 1), point
    for _ in range(2):
        votes = (busy**1.5 + 1e-6) * bell(abs(places - centre) / reach_px)
        votes /= votes.sum()
        centre = complex((votes * places).sum())
    offsets = (places - centre).astype(np.complex64).view(np.float32).reshape(-1, 2)
    spread = offsets.T @ (offsets * votes.reshape(-1, 1)) + 7**2 * np.eye(2)
    deviations = np.sqrt((offsets @ np.linalg.inv(spread) * offsets).sum(1)).reshape(busy.shape)
    return busy, ((1 + busy) / (1 + (deviations / 1.9) ** 3)).clip(0, 1).astype(np.float32)


def _blob(level: np.ndarray, point: complex, share: float) -> np.ndarray:
    """The connected pixels that pass a share of the peak near a point."""
    nearby = (level + 1e-6) * bell(abs(grid(*level.shape) - point) / 10)
    peak = np.zeros(level.shape, bool)
    peak.flat[nearby.argmax()] = True
    return pieces_with(peak | (level > share * level[peak]), peak)
