"""From a small soft mask to the opacity of each pixel of the full-size frame."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from engine.media.inset import Inset
from engine.render.surface import resized_part, window_around

WORK_SIDE_PX = 480  # the colours on each side of the edge are averaged at this size
DOUBT_PX = 2  # at that size, how far from the mask's edge the true one may lie
COLOUR_REACH_PX = 4
NOISE_LEVELS = 12.0  # colours that differ by less tell nothing about the edge


@dataclass(frozen=True, eq=False)
class Matte:
    """The opacity, and the (N, 3) colours without the background of the pixels at `edge` of its window."""

    alpha: Inset
    edge: tuple[np.ndarray, ...]
    edge_colours: np.ndarray


def matte_of(frame: np.ndarray, soft: np.ndarray, level: float) -> Matte:
    """The matte of what lies above `level` in a uint8 mask of any size, on an RGB frame.

    Near the mask's edge, a pixel is taken for a mix of the mean colours just inside and just outside.
    Where those are alike, or vary as much as they differ, the mask's own edge stands.
    """
    step = max(1, round(max(frame.shape[:2]) / WORK_SIDE_PX))
    shape, margin = frame.shape[:2], step * (COLOUR_REACH_PX + 3 * DOUBT_PX + 1)
    rows, columns = (  # they start on whole steps, so that the grid stays still
        slice(each.start // step * step, each.stop)
        for each in window_around(cv2.boundingRect((soft > level).view(np.uint8)), soft.shape, shape, margin)
    )
    alpha = cv2.threshold(resized_part(soft, shape, (rows, columns)), level, 255, cv2.THRESH_BINARY)[1]
    edge, colours = _refine_edge(frame[rows, columns], alpha, step)
    return Matte(Inset(alpha, (rows, columns), shape), edge, colours)


def _refine_edge(
    frame: np.ndarray, alpha: np.ndarray, step: int
) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Softens a hard `alpha` in place. Gives the pixels at its edge, and their colours."""
    size_px, grid = frame.shape[1::-1], np.s_[step // 2 :: step, step // 2 :: step]
    small, inside = np.ascontiguousarray(frame[grid]), (alpha[grid] > 0).view(np.uint8)
    doubt = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * DOUBT_PX + 1,) * 2)
    core, rim = cv2.erode(inside, doubt), cv2.dilate(inside, doubt)
    rows, columns = np.nonzero(rim != core)
    if not len(rows):
        return (rows, columns), np.zeros((0, 3), np.uint8)
    (front, front_variance), (back, back_variance) = (
        _colours(small, side, rows, columns) for side in (core, 1 - rim)
    )
    contrast = front - back
    power = np.square(contrast).sum(axis=1)
    trust = np.square(power / (power + front_variance + back_variance + NOISE_LEVELS**2))

    # Each small pixel of the band stands for step × step of the frame's.
    within = np.indices((step, step)).reshape(2, 1, -1)
    edge = (
        np.minimum(rows[:, None] * step + within[0], size_px[1] - 1),
        np.minimum(columns[:, None] * step + within[1], size_px[0] - 1),
    )
    pixels = frame[edge].astype(np.float32)
    by_colour = ((pixels - back[:, None]) @ contrast[..., None])[..., 0] / (power[:, None] + 1)
    by_colour = np.clip(1.2 * by_colour - 0.1, 0, 1)  # noise must not make the sides half transparent
    # Towards the sides of the band the mask has the last word, or a shadow would leave a step there.
    depth = cv2.blur(alpha, ((2 * DOUBT_PX * step) | 1,) * 2)[edge] / np.float32(255)
    by_colour = np.clip(by_colour, 3.5 * depth - 2.5, 3.5 * depth)
    by_mask = cv2.blur(alpha, (step | 3, step | 3))[edge] / np.float32(255)
    trust = np.clip(2 * trust - 0.6, 0, 1)[:, None]
    opacity = trust * by_colour + (1 - trust) * by_mask
    alpha[edge] = 255 * opacity + 0.5
    colours = pixels + (trust * (1 - opacity))[..., None] * contrast[:, None]
    return (edge[0].ravel(), edge[1].ravel()), np.clip(colours, 0, 255).astype(np.uint8).reshape(-1, 3)


def _colours(
    image: np.ndarray, side: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 3) mean and (N,) variance of one side's colours around some pixels; infinite with none near."""
    reach = COLOUR_REACH_PX + 2 * DOUBT_PX
    sums, squares = cv2.integral2(
        cv2.bitwise_and(image, image, mask=side), sdepth=cv2.CV_32S, sqdepth=cv2.CV_64F
    )
    top, bottom = np.clip([rows - reach, rows + reach + 1], 0, image.shape[0])
    left, right = np.clip([columns - reach, columns + reach + 1], 0, image.shape[1])

    def around(table: np.ndarray) -> np.ndarray:
        return (table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]).astype(
            np.float32
        )

    count = around(cv2.integral(side))[:, None]
    mean, mean_square = (around(table) / np.maximum(count, 1) for table in (sums, squares))
    return mean, np.where(count[:, 0] > 0, (mean_square - np.square(mean)).sum(axis=1), np.inf)
