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
from engine.segment.sampling import Pose, colours, grid, resampled

P = dict(nl=0.3, nc=1.0, cells=330, sc=9.0, sm=1.0, floor=0.05, ps=8, gaps=(-0.8,-0.35,0.35,0.8), leak=0.03, sp=1.0, mw=2.0)
_CELL_PX = 6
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
    """

    frame: int
    inside: np.ndarray
    outside: np.ndarray
    expected: np.ndarray
    trust: float
    reach: float


def solve(stretch: Stretch, shot: range, seeds: Seeds) -> tuple[np.ndarray, float]:
    """The object's (H, W) bool mask, and how faint its edge is, from 0 to 1."""
    height, width = seeds.inside.shape
    to_frame, size_px = _crop(seeds)
    pixels = colours(stretch, seeds.frame, to_frame, size_px)
    labels = _superpixels(pixels)
    areas = np.bincount(labels.ravel()).astype(np.float32)

    def means(image: np.ndarray) -> np.ndarray:
        planes = image.reshape(labels.size, -1).T
        return (np.stack([np.bincount(labels.ravel(), plane) for plane in planes], 1) / areas[:, None]).astype(np.float32)

    places = means(grid(*labels.shape).view(np.float32))
    known = np.dstack([seeds.inside, seeds.outside, seeds.expected]).astype(np.float32)
    inside, outside, expected = means(resampled(known, to_frame, size_px)).T
    shares = areas / _CELL_PX**2
    near = np.exp(-_squared_distances(places / (P['sp'] * _CELL_PX)) / 2) * shares * shares[:, None]
    np.fill_diagonal(near, 0)
    moves = means(_motions(stretch, shot, seeds.frame, to_frame, size_px))
    # Each time has one vote, because the flow to any of them may be wrong.
    motion = np.mean([1 / (1 + _squared_distances(move) / P['sm'] ** 2) for move in np.hsplit(moves, len(P['gaps']))], 0)
    apart = _squared_distances(means(pixels)) / P['sc'] ** 2
    links = near * motion ** P['mw'] * (P['floor'] + (1 - P['floor']) / (1 + apart) ** 1.5)

    is_in, is_out = (inside > 0.25) & (inside > outside), (outside > 0.25) & (outside >= inside)
    is_in[inside.argmax()] |= inside.max() > 0
    rim = np.ones(labels.shape, bool)
    rim[1:-1, 1:-1] = False
    pull = P['leak'] * shares * (1 + seeds.trust) + 100 * (is_in | is_out)
    target = np.where(is_in, 1, np.where(is_out, 0, expected))
    # Things of one colour tend to share a side, even when something lies between them.
    alike = np.exp(-apart * P['nc']) * shares * shares[:, None]
    ties = links + P['nl'] * alike / np.sqrt(alike.sum(1) * alike.sum(1)[:, None])
    rank = np.linalg.solve(np.diag(ties.sum(1) + pull) - ties, pull * target)
    order = np.argsort(-rank)

    # Each prefix of the order is a candidate; running sums give all of their edges at once.
    missing = (near.sum(1) / shares).max() * shares - near.sum(1)
    missing *= means(rim)[:, 0] > 0
    edge, length = (
        np.cumsum(weights.sum(1)[order] + beyond[order] - 2 * np.tril(weights[np.ix_(order, order)]).sum(1))
        for weights, beyond in ((links, _UNSEEN_EDGE * missing), (near, missing))
    )
    faintness = edge / (length + 1e-6)
    overlap, area = np.cumsum((expected * areas)[order]), np.cumsum(areas[order])
    agreement = overlap / (area + expected @ areas - overlap)
    cost = faintness - seeds.trust * np.log(agreement + 1e-6) + 1e3 * (np.cumsum(is_out[order]) > 0)
    cost[: max(is_in.sum() - 1, 0)] = np.inf
    count = int(cost.argmin()) + 1
    chosen = np.zeros(len(areas), np.float32)
    chosen[order[:count]] = 1
    smooth = cv2.GaussianBlur(chosen[labels], (0, 0), 1.5)
    mask = resampled(smooth, to_frame.inverse, (width, height), extend=False) > 0.5
    return _whole(mask | seeds.inside, seeds) & ~seeds.outside, float(faintness[count - 1])


def _crop(seeds: Seeds) -> tuple[Pose, tuple[int, int]]:
    """The pose and size of a crop about the seeds, scaled to hold a fixed number of superpixels."""
    height, width = seeds.inside.shape
    x, y, w, h = cv2.boundingRect(((seeds.expected > 0.4) | seeds.inside).view(np.uint8))
    margin = max(8, (seeds.reach - 1) / 2 * np.sqrt(w * h))
    x0, y0 = max(x - margin, 0), max(y - margin, 0)
    x1, y1 = min(x + w + margin, width), min(y + h + margin, height)
    scale = np.sqrt((x1 - x0) * (y1 - y0) / P['cells']) / _CELL_PX
    size_px = (max(int(np.ceil((x1 - x0) / scale)), 24), max(int(np.ceil((y1 - y0) / scale)), 24))
    return Pose(scale, complex(x0, y0) + (scale - 1) / 2 * (1 + 1j)), size_px


def _superpixels(pixels: np.ndarray) -> np.ndarray:
    """Labels from 0, by a watershed from a grid of markers."""
    padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    padded = cv2.convertScaleAbs(1.5 * (padded - padded.min((0, 1))))
    markers = np.zeros(padded.shape[:2], np.int32)
    spots = markers[_CELL_PX // 2 : -1 : _CELL_PX, _CELL_PX // 2 : -1 : _CELL_PX]
    spots[:] = 1 + np.arange(spots.size).reshape(spots.shape)
    labels = cv2.watershed(padded, markers)[1:-1, 1:-1].astype(np.float32)
    while (ridges := labels <= 0).any():
        labels = np.where(ridges, cv2.dilate(labels, None), labels)
    return labels.astype(np.intp) - 1


def _motions(stretch: Stretch, shot: range, frame: int, to_frame: Pose, size_px: tuple[int, int]) -> np.ndarray:
    """(h, w, K) float32: where each pixel of a crop goes at a few other times, each scaled to its own spread.

    The stretch's flow is too coarse to tell a thing from what is behind it, and a sway shows only over many frames.
    """
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    finder.setPatchSize(int(P['ps']))
    finder.setPatchStride(4)
    finder.setGradientDescentIterations(8)
    now = resampled(stretch.grey[frame], to_frame, size_px)
    flows = []
    for gap_s in P['gaps']:
        other = min(max(frame + round(gap_s * stretch.rate_hz), shot.start), shot.stop - 1)
        flow = finder.calc(now, resampled(stretch.grey[other], to_frame, size_px), None)
        flows.append(flow)
    return np.dstack(flows)


def _squared_distances(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(0)
    norms = (rows**2).sum(1)
    return np.maximum(norms + norms[:, None] - 2 * rows @ rows.T, 0)


def _whole(mask: np.ndarray, seeds: Seeds) -> np.ndarray:
    """The pieces that hold a seed, with their holes filled."""
    whole = np.zeros(mask.shape, np.uint8)
    _, pieces = cv2.connectedComponents(mask.view(np.uint8))
    seeded = np.zeros(pieces.max() + 1, np.uint8)
    seeded[pieces[seeds.inside]] = 1
    contours, _ = cv2.findContours(seeded[pieces], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(whole, contours, -1, 1, cv2.FILLED).view(bool)
