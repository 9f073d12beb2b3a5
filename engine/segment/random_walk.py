"""Grows seeds into an object on one frame, by colour alone.

A crop is cut into superpixels, which are linked by nearness and colour. A random walk from the seeds ranks
them, and the object is the run of best-ranked ones that has the clearest edge while staying close to what
was expected.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engine.segment.geometry import distance_to, filled, pieces_with, size_of, weighted_yuv
from engine.segment.superpixels import CELL_PX, Superpixels

_CELL_COUNT = 330
_COLOUR_STEP = 9.0  # a difference of colour that starts to look like an edge
_CLEAR_EDGE = 0.07
_FAR_TIES = 0.6
_NOTCH = 0.3  # of an object's radius: a narrower gap in its outline is a spot on it
_ROUND = 0.65  # the share of its enclosing circle that a nearly round mask fills
_UNSEEN_EDGE = 0.3  # how strongly an object seems to go on past the edge of the crop


@dataclass(frozen=True, eq=False)
class Seeds:
    """What is known of an object on one frame, as (H, W) maps.

    Attributes
    ----------
    inside, outside : bool; these pixels are certain.
    expected : float32 from 0 to 1; where the object probably is.
    trust : how much straying from `expected` costs, against a faint edge.
    reach : the size of the crop that is searched, as a multiple of the size of `expected`.
    """

    inside: np.ndarray
    outside: np.ndarray
    expected: np.ndarray
    trust: float
    reach: float


class Solution(NamedTuple):
    """A mask with every `inside` pixel and no `outside` one, and how faint its edge is from 0 to 1."""

    mask: np.ndarray
    faintness: float


def solve(rgb: np.ndarray, seeds: Seeds) -> Solution:
    mask, faintness, cut_off = _solve_in_crop(rgb, seeds)
    if cut_off and faintness < _CLEAR_EDGE:
        # It is plainly one thing, and larger than was thought.
        depth, radius_px = distance_to(~mask), np.float32(np.sqrt(mask.sum() / np.pi))
        inside = seeds.inside | (depth > 0.3 * depth.max())
        expected = np.exp(-2 * distance_to(mask) / radius_px)
        mask, faintness, _ = _solve_in_crop(rgb, Seeds(inside, seeds.outside, expected, 1, 1.6))
    return Solution(mask, faintness)


def _solve_in_crop(rgb: np.ndarray, seeds: Seeds) -> tuple[np.ndarray, float, bool]:
    """The mask, how faint its edge is from 0 to 1, and whether it runs into the side of the crop."""
    crop, size_px = _crop(seeds)
    pixels = weighted_yuv(cv2.resize(rgb[crop], size_px, interpolation=cv2.INTER_AREA))
    cells = Superpixels.of(pixels)
    known = cv2.merge(
        [layer[crop].astype(np.float32) for layer in (seeds.inside, seeds.outside, seeds.expected)]
    )
    inside, outside, expected = cells.means(cv2.resize(known, size_px, interpolation=cv2.INTER_AREA)).T
    is_out = (outside > 0.25) & (outside >= inside)
    is_in = (inside >= min(0.25, inside.max())) & (inside > 0) & ~is_out

    pairs = cells.sizes * cells.sizes[:, None]
    centres = cells.means(np.moveaxis(np.indices(cells.labels.shape), 0, -1)) / CELL_PX
    near = np.exp(-np.minimum(_squared_distances(centres) / 2, 20)) * pairs
    np.fill_diagonal(near, 0)
    unlike = _squared_distances(cells.means(pixels) / _COLOUR_STEP)
    links = near / ((1 + unlike) * np.sqrt(1 + unlike))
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

    mask, beyond = np.zeros_like(seeds.inside), np.ones_like(seeds.inside)
    mask[crop] = cv2.resize(cv2.GaussianBlur(chosen[cells.labels], (0, 0), 2), size_of(mask[crop])) > 0.5
    beyond[crop] = False
    mask = _without_notches(pieces_with(mask | seeds.inside, seeds.inside)) & ~seeds.outside
    return mask, float(faintness[last]), bool((distance_to(mask)[beyond] <= 3).any())


def _without_notches(mask: np.ndarray) -> np.ndarray:
    """A spot at an object's rim leaves a notch. What is nearly a disc is taken to be convex."""
    area, hull = mask.sum(), cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    if area > _ROUND * np.pi * (cv2.minEnclosingCircle(hull)[1] + 0.5) ** 2:
        return cv2.fillConvexPoly(mask.astype(np.uint8), hull, 1).view(bool)
    notch_px = _NOTCH * np.sqrt(area / np.pi)
    return filled(mask | (distance_to(distance_to(mask) > notch_px) > notch_px + 0.5))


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


def _crop(seeds: Seeds) -> tuple[tuple[slice, slice], tuple[int, int]]:
    """A crop about the seeds, and the size at which it holds a fixed number of superpixels."""
    x, y, w, h = cv2.boundingRect(((seeds.expected > 0.4) | seeds.inside).view(np.uint8))
    margin = int(max(8, (seeds.reach - 1) / 2 * np.sqrt(w * h)))
    crop = np.s_[max(y - margin, 0) : y + h + margin, max(x - margin, 0) : x + w + margin]
    scale = np.sqrt(seeds.inside[crop].size / _CELL_COUNT) / CELL_PX
    across, down = (max(int(side / scale) + 1, 4 * CELL_PX) for side in size_of(seeds.inside[crop]))
    return crop, (across, down)


def _squared_distances(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(0)
    norms = (rows**2).sum(1)
    return np.maximum(norms + norms[:, None] - 2 * rows @ rows.T, 0)
