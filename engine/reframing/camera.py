"""The size and the path of a window around a subject. Everything is in the source's pixels."""

from __future__ import annotations

import numpy as np

from engine.gaussian import gaussian_over_time

GLIDE_S = 0.5
SLACK = 0.3  # how far the subject's centre may stray from its place, as a share of the window
STILL = 0.08  # a subject that strays less than this gets a locked-off window
LEAP = 0.2  # a box that moves this share of the picture in one step is in another shot
EYE_LINE = 0.36  # the middle of a head lies this far down the window
TIGHT_HEADS = 2.4  # the height of a head-and-shoulders window
TIGHT_PARTS = 2.0
MOST_ZOOM = 3.0


def window_size(area: np.ndarray, shape: float, boxes: np.ndarray, is_face: bool, tight: bool) -> np.ndarray:
    """The (width, height) of a window of that shape within (2, 2) corners, for (T, 2, 2) boxes."""
    room = area[1] - area[0]
    height = min(room[1], room[0] / shape)
    if tight:
        box_width, box_height = np.percentile(boxes[:, 1] - boxes[:, 0], 90, axis=0)
        wanted = max((TIGHT_HEADS if is_face else TIGHT_PARTS) * box_height, 1.5 * box_width / shape)
        height = np.clip(wanted, height / MOST_ZOOM, height)
    return np.minimum(np.array([height * shape, height]), room)


def window_corners(
    area: np.ndarray,
    size: np.ndarray,
    boxes: np.ndarray,
    times_s: np.ndarray,
    is_face: bool,
    leaps: np.ndarray,
) -> np.ndarray:
    """(T, 2) the top left corner of a window that keeps the boxes in it, with headroom for a face."""
    spare = np.maximum(size - np.median(boxes[:, 1] - boxes[:, 0], axis=0), 0) / 2
    lift = min((0.5 - EYE_LINE) * size[1], spare[1] / 2) * is_face
    slack = np.clip(0.8 * spare - [0, lift], STILL * size, SLACK * size)
    path = boxes.mean(axis=1) + np.array([0, lift]) - size / 2
    glide = steadied(path, times_s, GLIDE_S, leaps)
    for part in np.split(glide, leaps):
        still = np.ptp(part, axis=0) < 2 * STILL * size
        part[:, still] = np.median(part, axis=0)[still]
    # A quick subject pulls the window along, so that it never leaves it.
    for spread_s in (GLIDE_S / 3, GLIDE_S / 6):
        glide = steadied(np.clip(glide, path - slack, path + slack), times_s, spread_s, leaps)
    glide = np.clip(glide, path - 1.25 * slack, path + 1.25 * slack)
    return np.clip(glide, area[0], area[1] - size)


def leaps_in(centres: np.ndarray) -> np.ndarray:
    """The indices at which (T, 2) normalized centres jump, as at a cut that nothing has marked."""
    return np.flatnonzero(np.abs(np.diff(centres, axis=0)).max(axis=1, initial=0) > LEAP) + 1


def steadied(values: np.ndarray, times_s: np.ndarray, spread_s: float, leaps: np.ndarray) -> np.ndarray:
    """(T, K) values under a Gaussian in time, which never reaches across a leap."""
    sigma = spread_s * (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3) + 1e-3
    return np.concatenate([gaussian_over_time(part, sigma) for part in np.split(values, leaps)])
