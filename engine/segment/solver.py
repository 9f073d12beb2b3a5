"""Grow seeds into a whole object on one frame.

A crop is cut into superpixels, which are linked by nearness, colour and common motion. A random walk from
the seeds ranks them, and the object is the run of best-ranked ones that has the clearest edge while staying
close to what was expected.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.features.stretch import Stretch
from engine.segment.sampling import Pose, colours, distance_to, grid, pieces_with, resampled, shrunk
from engine.segment.superpixels import CELL_PX, Superpixels

_CELL_COUNT = 330
_COLOUR_STEP = 9.0  # a difference of colour that starts to look like an edge
_MOTION_GAPS_S = (-0.8, -0.35, 0.35, 0.8)
_JOINED_BY_MOTION = 0.1  # what is left of a link between unlike colours that move as one
_CLEAR_EDGE = 0.07
_FAR_TIES = 0.6
_UNSEEN_EDGE = 0.3  # how strongly an object seems to go on past the edge of the crop


@dataclass(frozen=True, eq=False)
class Seeds:
    """What is known of an object on one frame. Maps are (H, W), at the work size.

    Attributes
    ----------
    inside, outside : bool; these pixels are certain.
    expected : float32 from 0 to 1; where the object probably is.
    trust : how much straying from `expected` costs, against a faint edge.
    reach : the size of the crop that is searched, as a multiple of the size of `expected`.
    by_motion : whether common motion counts, which doubles the cost.
    """

    frame: int
    inside: np.ndarray
    outside: np.ndarray
    expected: np.ndarray
    trust: float
    reach: float
    by_motion: bool = True


def solve(stretch: Stretch, shot: range, seeds: Seeds) -> np.ndarray:
    """The object's (H, W) bool mask, which holds every `inside` pixel and no `outside` one."""
    mask, faintness, cut_off = _solve_in_crop(stretch, shot, seeds)
    if seeds.by_motion and cut_off and faintness < _CLEAR_EDGE:
        # It is plainly one thing, and larger than was thought.
        depth, radius_px = distance_to(~mask), np.float32(np.sqrt(mask.sum() / np.pi))
        inside, expected = (
            seeds.inside | (depth > 0.3 * depth.max()),
            np.exp(-2 * distance_to(mask) / radius_px),
        )
        mask, _, _ = _solve_in_crop(
            stretch, shot, Seeds(seeds.frame, inside, seeds.outside, expected, 1, 1.6)
        )
    return mask


def _solve_in_crop(stretch: Stretch, shot: range, seeds: Seeds) -> tuple[np.ndarray, float, bool]:
    """The mask, how faint its edge is from 0 to 1, and whether it runs into the side of the crop."""
    to_frame, size_px = _crop(seeds)
    pixels = colours(stretch, seeds.frame, to_frame, size_px)
    cells = Superpixels.of(pixels)
    known = cv2.merge([layer.astype(np.float32) for layer in (seeds.inside, seeds.outside, seeds.expected)])
    inside, outside, expected = cells.means(resampled(known, to_frame, size_px)).T
    is_out = (outside > 0.25) & (outside >= inside)
    is_in = (inside >= min(0.25, inside.max())) & (inside > 0) & ~is_out

    pairs = cells.sizes * cells.sizes[:, None]
    near = np.exp(
        -np.minimum(_squared_distances(cells.means(grid(*size_px[::-1]).view(np.float32)) / CELL_PX) / 2, 20)
    )
    near *= pairs
    np.fill_diagonal(near, 0)
    unlike = _squared_distances(cells.means(pixels) / _COLOUR_STEP)
    links = near / ((1 + unlike) * np.sqrt(1 + unlike))
    if seeds.by_motion:
        flows = _flows(stretch, shot, seeds.frame, to_frame, size_px)
        # Each time has one vote, because the flow to any of them may be wrong.
        together = sum(1 / (1 + _squared_distances(cells.means(flow))) for flow in flows) / len(flows)
        links = (links + _JOINED_BY_MOTION * (near - links)) * together**2
    # Things of one colour tend to share a side, even when something lies between them.
    alike = np.exp(-np.minimum(unlike, 20)) * pairs
    ties = links + _FAR_TIES * alike / np.sqrt(alike.sum(1) * alike.sum(1)[:, None])

    pull = 0.03 * (1 + seeds.trust / 5) * cells.sizes + 100 * (is_in | is_out)
    target = np.where(is_in, 1, np.where(is_out, 0, expected))
    order = np.argsort(-np.linalg.solve(np.diag(ties.sum(1) + pull) - ties, pull * target))
    faintness = _faintness(cells, links, near, order)
    cost = np.log(faintness + 0.02) - seeds.trust * np.log(_agreement(cells, expected, order))
    cost += 1e3 * (np.cumsum(is_out[order]) > 0) + 1e3 * (np.cumsum(is_in[order]) < is_in.sum())
    # Among runs that are about as good, the middle one changes least with noise.
    odds = np.cumsum(np.exp((cost.min() - cost) / 0.03))
    last, chosen = np.searchsorted(odds, odds[-1] / 2), np.zeros(len(order), np.float32)
    chosen[order[: last + 1]] = 1

    smooth = cv2.GaussianBlur(chosen[cells.labels], (0, 0), 2)
    mask = resampled(smooth, to_frame.inverse, stretch.size_px, extend=False) > 0.5
    mask = _filled(pieces_with(mask | seeds.inside, seeds.inside)) & ~seeds.outside
    beyond = resampled(np.ones_like(smooth), to_frame.inverse, stretch.size_px, extend=False) == 0
    return (
        mask,
        float(faintness[last]),
        bool((cv2.dilate(mask.view(np.uint8), None, iterations=3) & beyond).any()),
    )


def _faintness(cells: Superpixels, links: np.ndarray, near: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each run from the start of `order`, the mean strength of the links that its edge cuts."""
    past_crop = ((near.sum(1) / cells.sizes).max() * cells.sizes - near.sum(1)) * cells.on_rim
    places = np.argsort(order)
    # A cell that joins a run cuts its links to later cells, and mends those to earlier ones.
    cuts = np.sign(places - places[:, None]).astype(np.float32)
    edge, length = (
        np.cumsum(((weights * cuts).sum(1) + beyond)[order]).clip(0)
        for weights, beyond in ((links, _UNSEEN_EDGE * past_crop), (near, past_crop))
    )
    return edge / (length + 1e-6)


def _agreement(cells: Superpixels, expected: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each run from the start of `order`, its soft IoU with what was expected."""
    overlap = np.cumsum((expected * cells.sizes)[order])
    return overlap / (np.cumsum(cells.sizes[order]) + overlap[-1] - overlap) + 1e-6


def _crop(seeds: Seeds) -> tuple[Pose, tuple[int, int]]:
    """The pose and size of a crop about the seeds, scaled to hold a fixed number of superpixels."""
    height, width = seeds.inside.shape
    x, y, w, h = cv2.boundingRect(((seeds.expected > 0.4) | seeds.inside).view(np.uint8))
    margin = max(8, (seeds.reach - 1) / 2 * np.sqrt(w * h))
    x0, y0 = max(x - margin, 0), max(y - margin, 0)
    x1, y1 = min(x + w + margin, width), min(y + h + margin, height)
    scale = float(np.sqrt((x1 - x0) * (y1 - y0) / _CELL_COUNT) / CELL_PX)
    across, down = (max(int(side / scale) + 1, 4 * CELL_PX) for side in (x1 - x0, y1 - y0))
    return shrunk(scale).moved(complex(x0, y0)), (across, down)


def _flows(
    stretch: Stretch, shot: range, frame: int, to_frame: Pose, size_px: tuple[int, int]
) -> list[np.ndarray]:
    """Where each pixel of a crop is at a few other times.

    The stretch's own flow is too coarse to part a thing from its backdrop, and a sway is slow to show.
    """
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    finder.setGradientDescentIterations(8)
    others = np.clip(
        frame + np.round(np.multiply(_MOTION_GAPS_S, stretch.rate_hz)).astype(int), shot[0], shot[-1]
    )
    now, *then = (resampled(stretch.grey[t], to_frame, size_px) for t in (frame, *others))
    return [finder.calc(now, other, None) for other in then]


def _squared_distances(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(0)
    norms = (rows**2).sum(1)
    return np.maximum(norms + norms[:, None] - 2 * rows @ rows.T, 0)


def _filled(mask: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, 1, cv2.FILLED).view(bool)
