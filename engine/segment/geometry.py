"""Plain operations on (H, W) bool masks. Boxes are x0, y0, x1, y1 in normalized coordinates."""

from __future__ import annotations

import cv2
import numpy as np

from engine.results.location import INSIDE

_LEVELS_PER_PX = 42  # so a soft mask goes from 0 to 255 within three pixels either side of its edge
_FAR_PX = 1e4


def size_of(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def distance_to(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest that is set; very far if none is."""
    return np.minimum(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), _FAR_PX)


def signed_distance(mask: np.ndarray) -> np.ndarray:
    """float32 pixels from the edge, positive inside. It can be warped and blended without blurring."""
    return distance_to(~mask) - distance_to(mask) + (0.5 - mask.astype(np.float32))


def soft(distance_px: np.ndarray) -> np.ndarray:
    """A signed distance as uint8, with the edge at `INSIDE` and without the steps of its pixels."""
    smooth_px = cv2.GaussianBlur(distance_px, (3, 3), 0.7)
    levels = (smooth_px * _LEVELS_PER_PX + INSIDE).clip(0, 255).astype(np.uint8)
    # No pixel changes sides, or each further stroke would wear a thin part away.
    return np.where(distance_px > 0, np.maximum(levels, INSIDE), np.minimum(levels, INSIDE - 1))


def hard(levels: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """A soft mask as bool, at a (width, height)."""
    return cv2.resize(levels, size_px) >= INSIDE


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Intersection over union; 1 for two empty masks."""
    union = np.count_nonzero(first | second)
    return np.count_nonzero(first & second) / union if union else 1.0


def pieces_with(mask: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The connected pieces of a mask that hold a marked pixel."""
    count, pieces = cv2.connectedComponents(mask.view(np.uint8))
    marked = np.zeros(count, bool)
    marked[pieces[marks & mask]] = True
    return marked[pieces]


def filled(mask: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, 1, cv2.FILLED).view(bool)


def moved(mask: np.ndarray, shift: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """The mask scaled about its box's centre, then shifted in normalized coordinates."""
    return moved_soft(mask * np.uint8(255), box_of(mask), shift, scale) >= INSIDE if mask.any() else mask


def moved_soft(levels: np.ndarray, box: np.ndarray, shift: np.ndarray, scale: float) -> np.ndarray:
    """As `moved`, for a soft mask in that box."""
    size_px = size_of(levels)
    offset_px = (1 - scale) * (centre_of(box) * size_px - 0.5) + shift * size_px
    matrix = np.column_stack([scale * np.eye(2), offset_px])
    # What the picture's edge cuts off, such as a talker's body, goes on beyond it.
    return cv2.warpAffine(levels, matrix, size_px, borderMode=cv2.BORDER_REPLICATE)


def box_of(mask: np.ndarray) -> np.ndarray:
    """NaN for an empty mask."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.divide((x, y, x + width, y + height), size_of(mask) * 2) if width else np.full(4, np.nan)


def centre_of(box: np.ndarray) -> np.ndarray:
    return (box[..., :2] + box[..., 2:]) / 2


def radii_from(box: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """(H, W) float32: 0 at a box's centre, and 1 on the ellipse that fits it."""
    x, y = (
        ((np.arange(side) + 0.5) / side - centre) / max(length / 2, 1 / side)
        for side, centre, length in zip(size_px, centre_of(box), box[2:] - box[:2], strict=True)
    )
    return np.hypot(x, y[:, None]).astype(np.float32)


def ellipse_in(box: np.ndarray, size_px: tuple[int, int], radius: float = 1.0) -> np.ndarray:
    """The ellipse that fits a box, scaled by `radius`; never empty."""
    radii = radii_from(box, size_px)
    return radii <= max(radius, radii.min())


def bell(deviations: np.ndarray) -> np.ndarray:
    """A Gaussian with a peak of 1 that never quite reaches 0."""
    return np.exp(-0.5 * np.minimum(deviations, 9) ** 2)


def weighted_yuv(rgb: np.ndarray) -> np.ndarray:
    """float32. Shading changes brightness far more than hue, so hue says more about what belongs together."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV) * np.array([0.45, 1.4, 1.1], np.float32)
