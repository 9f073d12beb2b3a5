"""Finds a rigid object again by its pixels."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.segment.geometry import box_of, centre_of, size_of, weighted_yuv

LIKELY = 0.45  # the score from which a match near the expected place is the object
CERTAIN = 0.65  # the score from which a match anywhere is
_SIDE_PX = 22
_NOISE = 60  # the squared error that compression alone leaves in a plain patch
_DOUBT_PER_SIZE = 0.1  # what a match loses by being the object's own size away from where it was expected


@dataclass(frozen=True)
class Match:
    """A `shift` from the template's own place, in normalized coordinates. A `score` of 1 is perfect."""

    shift: np.ndarray
    score: float


@dataclass(frozen=True, eq=False)
class Template:
    """An object's `pixels` in a frame that is shrunk to `frame_px`, with `weights` that sum to 1.

    `contrast` is the squared error that scores 0: that of a plain patch, or of the object's surroundings.
    """

    pixels: np.ndarray
    weights: np.ndarray
    centre: np.ndarray
    frame_px: np.ndarray
    contrast: float

    @classmethod
    def of(cls, rgb: np.ndarray, mask: np.ndarray) -> Template:
        box = box_of(mask)
        sides_px = (box[2:] - box[:2]) * size_of(mask)
        shrink = max(np.sqrt(sides_px.prod()) / _SIDE_PX, np.sqrt(mask.size / (320 * 200)), 1)
        frame_px, centre = np.maximum(np.round(np.divide(size_of(mask), shrink)), 1), centre_of(box)
        window_px = 2 * (sides_px / shrink / 2).astype(int) + 3
        small = _shrunk(rgb, frame_px)
        pixels = _window(small, centre, window_px)
        weights = _window(_shrunk(mask.astype(np.float32), frame_px), centre, window_px) ** 2 + 1e-6
        weights /= weights.sum()
        steps = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) * np.sqrt(mask.sum() / np.pi) / size_of(mask)
        beside = np.mean(
            [_error(pixels, _window(small, centre + step, window_px), weights) for step in steps]
        )
        plain = _error(pixels, np.tensordot(weights, pixels), weights)
        return cls(pixels, weights, centre, frame_px, min(float(beside), 2.5 * plain) + _NOISE)

    @property
    def size(self) -> np.ndarray:
        """Width and height, in normalized coordinates."""
        return np.divide(size_of(self.weights), self.frame_px)

    def turned(self, angle_deg: float) -> Template:
        size_px = size_of(self.weights)
        matrix = cv2.getRotationMatrix2D(np.subtract(size_px, 1) / 2, angle_deg, 1)
        pixels = cv2.warpAffine(self.pixels, matrix, size_px, borderMode=cv2.BORDER_REPLICATE)
        weights = cv2.warpAffine(self.weights, matrix, size_px) + np.float32(1e-9)
        return replace(self, pixels=pixels, weights=weights / weights.sum())

    def match(self, rgb: np.ndarray, shift: np.ndarray, reach: np.ndarray, scale: float = 1.0) -> Match:
        """The best match within `reach` of `shift`, for the object grown by `scale`."""
        shifts, scores = self.scores(rgb, shift, reach, scale)
        away = np.linalg.norm((shifts - shift) * self.frame_px / scale, axis=-1) / np.sqrt(self.weights.size)
        row, column = np.unravel_index(
            (scores - _DOUBT_PER_SIZE * np.minimum(away, 1)).argmax(), scores.shape
        )
        between_px = _vertex(scores[row], column), _vertex(scores[:, column], row)
        return Match(
            shifts[row, column] + scale * np.divide(between_px, self.frame_px), float(scores[row, column])
        )

    def scores(
        self, rgb: np.ndarray, shift: np.ndarray, reach: np.ndarray, scale: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """A (h, w, 2) grid of shifts within `reach` of `shift`, and the (h, w) score of each."""
        frame_px = np.maximum(np.round(self.frame_px / scale), 1)
        reach_px = np.ceil(np.minimum(reach, 1) * frame_px).astype(int)
        window = _window(_shrunk(rgb, frame_px), self.centre + shift, 2 * reach_px + size_of(self.weights))
        # The weighted sum of squared differences, multiplied out into two correlations.
        mean = np.tensordot(self.weights, self.pixels)
        window, pixels = window - mean, self.pixels - mean
        error = cv2.matchTemplate(np.square(window) @ np.ones(3, np.float32), self.weights, cv2.TM_CCORR)
        error -= 2 * cv2.matchTemplate(window, pixels * self.weights[..., None], cv2.TM_CCORR)
        error += _error(pixels, 0, self.weights)
        steps_px = np.dstack(np.meshgrid(*(np.arange(-side, side + 1) for side in reach_px)))
        return shift + steps_px / frame_px, 1 - error / self.contrast


def _shrunk(image: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    width, height = size_px.astype(int).tolist()
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:  # far quicker than one area filter
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    image = cv2.resize(image, (width, height))
    return weighted_yuv(image) if image.ndim == 3 else image


def _window(image: np.ndarray, centre: np.ndarray, size_px: np.ndarray) -> np.ndarray:
    corner_px = centre * size_of(image) - size_px / 2
    matrix = np.column_stack([np.eye(2), -corner_px])
    return cv2.warpAffine(image, matrix, size_px.tolist(), borderMode=cv2.BORDER_REPLICATE)


def _error(pixels: np.ndarray, others: np.ndarray | float, weights: np.ndarray) -> float:
    return float((np.square(pixels - others).sum(-1) * weights).sum())


def _vertex(scores: np.ndarray, peak: int | np.integer) -> float:
    """How far from `peak` the parabola through it and its neighbours has its top."""
    if not 0 < peak < len(scores) - 1:
        return 0.0
    before, at, after = scores[peak - 1 : peak + 2].tolist()
    return float(np.clip((after - before) / max(2 * (2 * at - before - after), 1e-9), -0.5, 0.5))
