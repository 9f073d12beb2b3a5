"""An object as it looked on one frame: enough to draw it, and to know it again, in any other."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from engine.features.stretch import Stretch, halved
from engine.segment.sampling import Pose, colours, distance_to, grid, in_picture, resampled, shrunk

MASK_STEP_PX = 2
_PATCH_PIXELS = 22 * 22
_RIDERS = 48
_STIFFNESS = np.diag([0.002, 0.002, 0.05, 0.05])  # scale and turn change only on firm evidence
_HISTOGRAM_EDGES = [0, 256, 64, 192, 64, 192]


@dataclass(frozen=True, eq=False)
class Shape:
    """Points are in the object's own axes, which are those of the frame that it was outlined on.

    Attributes
    ----------
    soft : (H/2, W/2) uint8, 128 or more inside and fading with distance outside.
    hull : the corners of its convex hull.
    riders : points inside it, at which its flow is read.
    patch, weights : (h, w, 3) a small picture of it, and (h, w) how much each pixel counts, summing to 1.
    from_patch : the pose from the patch's pixels to the object's axes.
    contrast : the squared error of a match that is no better than luck.
    descent : (4, h·w·3) takes an error of the patch to the shift, scale and turn that explain it.
    palette : a histogram of its colours that sums to 1.
    """

    soft: np.ndarray
    hull: np.ndarray
    riders: np.ndarray
    radius_px: float
    patch: np.ndarray
    weights: np.ndarray
    from_patch: Pose
    contrast: float
    descent: np.ndarray
    palette: np.ndarray

    @classmethod
    def of(cls, stretch: Stretch, frame: int, mask: np.ndarray, restless: np.ndarray | None = None) -> Shape:
        """From an (H, W) bool mask with some pixels. `restless`, 0 to 1, marks parts that move alone."""
        x, y, w, h = cv2.boundingRect(mask.view(np.uint8))
        scale = max(0.75, np.sqrt(w * h / _PATCH_PIXELS))
        size_px = (int(w / scale) + 3, int(h / scale) + 3)
        centre = complex(size_px[0] - 1, size_px[1] - 1) / 2
        from_patch = Pose(scale, complex(x + (w - 1) / 2, y + (h - 1) / 2) - scale * centre)
        patch, places = colours(stretch, frame, from_patch, size_px), grid(size_px[1], size_px[0])
        steady = mask.astype(np.float32) if restless is None else mask * (1 - 0.9 * restless)
        side = 2 * int(scale / 2) + 1
        weights = resampled(cv2.blur(steady, (side, side)), from_patch, size_px, extend=False) + 1e-6
        weights /= weights.sum()
        radius_px = float(np.sqrt(mask.sum() / np.pi))
        shifted = (
            colours(stretch, frame, from_patch.moved(radius_px * way), size_px) for way in (1, 1j, -1, -1j)
        )
        contrast = np.mean([(((other - patch) ** 2).sum(-1) * weights).sum() for other in shifted]) + 20
        # A plain patch of its mean colour must not match well, however unlike the surroundings are.
        variance = (np.square(patch - np.tensordot(weights, patch)).sum(-1) * weights).sum()
        contrast = min(contrast, 2.5 * variance + 60)
        picks = np.searchsorted(np.cumsum(weights), (np.arange(_RIDERS) + 0.5) / _RIDERS)
        hull = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))).reshape(-1, 2) @ [1, 1j]
        yuv = cv2.merge([stretch.grey[frame], stretch.chroma[frame].clip(64, 191)])
        palette = cv2.calcHist([yuv], [0, 1, 2], mask.view(np.uint8), [4, 10, 10], _HISTOGRAM_EDGES).ravel()
        return cls(
            _soft(mask, radius_px),
            hull,
            from_patch(places.ravel()[picks]).astype(np.complex64),
            radius_px,
            patch,
            weights,
            from_patch,
            float(contrast),
            _descent(patch, weights, places - centre),
            palette / palette.sum(),
        )

    @cached_property
    def centre(self) -> complex:
        return self.from_patch.turn * self._patch_centre + self.from_patch.shift

    @cached_property
    def _patch_centre(self) -> complex:
        return complex(self.weights.shape[1] - 1, self.weights.shape[0] - 1) / 2

    def fit(self, stretch: Stretch, frame: int, pose: Pose, rounds: int = 3) -> tuple[Pose, float]:
        """The pose near `pose` at which it best matches a frame, and that match: 1 is perfect, 0 is luck."""
        best, size_px, centre = (pose, -np.inf), self.weights.shape[::-1], self._patch_centre
        for _ in range(rounds):
            to_frame = pose.after(self.from_patch)
            error = colours(stretch, frame, to_frame, size_px) - self.patch
            if not _wholly_in_picture(stretch, to_frame, size_px):
                seen = in_picture(stretch, to_frame(grid(*self.weights.shape)))
                error *= (seen / np.sqrt(max((seen * self.weights).sum(), 0.1)))[..., None]
            match = (
                1
                - float(self.weights.ravel() @ np.square(error).reshape(-1, 3) @ np.ones(3, np.float32))
                / self.contrast
            )
            if match < best[1]:
                break
            limit = self.contrast**0.5 / 2
            across, down, grow, turn = (
                self.descent @ np.minimum(np.maximum(error.ravel(), -limit), limit)
            ).tolist()
            change = 1 + complex(grow, turn) / abs(centre)
            best = pose, match
            pose = to_frame.after(Pose(change, complex(across, down) + centre * (1 - change)).inverse)
            pose = pose.after(self.from_patch.inverse)
            if abs(across) + abs(down) + abs(grow) + abs(turn) < 0.35:
                return pose, match
        return best

    def matches(self, stretch: Stretch, frame: int, turn: complex) -> tuple[np.ndarray, np.ndarray]:
        """A coarse search of a whole frame at one scale and turn: a grid of shifts, and the match at each."""
        height, width = stretch.grey.shape[1:]
        step = max(2.0, abs(turn) * self.radius_px / 4)
        half = max(1, int(abs(turn * self.from_patch.turn) * max(self.weights.shape) / step / 2))
        to_patch = self.from_patch.inverse.after(
            Pose(step / turn, self.centre - step / turn * half * (1 + 1j))
        )
        side = (2 * half + 1,) * 2
        weights = resampled(self.weights, to_patch, side, extend=False) + np.float32(1e-9)
        weights /= weights.sum()
        patch = resampled(cv2.blur(self.patch, (3, 3)), to_patch, side)
        picture = colours(
            stretch, frame, shrunk(step), (max(1, int(width / step)), max(1, int(height / step)))
        )
        error = cv2.filter2D(np.square(picture) @ np.ones(3, np.float32), -1, weights)
        for seen, wanted in zip(cv2.split(picture), cv2.split(patch), strict=True):
            error += (weights * wanted**2).sum() - 2 * cv2.filter2D(seen, -1, weights * wanted)
        return shrunk(step)(grid(*error.shape)) - turn * self.centre, 1 - error / self.contrast

    def drawn(self, pose: Pose) -> np.ndarray:
        """The soft mask at a pose."""
        to_work = shrunk(MASK_STEP_PX)
        return resampled(
            self.soft, to_work.inverse.after(pose.inverse.after(to_work)), self.soft.shape[::-1], extend=False
        )


def _wholly_in_picture(stretch: Stretch, pose: Pose, size_px: tuple[int, int]) -> bool:
    """Whether a patch is, but for its rim. In plain numbers, as this is asked for every fit."""
    right, bottom = size_px[0] - 2, size_px[1] - 2
    corners = (pose(complex(x, y)) for x in (1, right) for y in (1, bottom))
    width, height = stretch.size_px
    return all(-1 <= corner.real <= width and -1 <= corner.imag <= height for corner in corners)


def _soft(mask: np.ndarray, radius_px: float) -> np.ndarray:
    """Rises to 255 over a few pixels at the edge, and has a tail outside that is as wide as the object."""
    depth = halved(np.minimum(distance_to(~mask), 9) - distance_to(mask) + (0.5 - mask.astype(np.float32)))
    level = np.maximum(127.5 + 36 * depth, 90 * np.exp(np.minimum(depth, 0) / (0.6 * radius_px)))
    return level.clip(0, 255).round().astype(np.uint8)


def _descent(patch: np.ndarray, weights: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The inverse compositional Lucas-Kanade step, for places measured from the patch's centre."""
    across, down = (cv2.Sobel(patch, cv2.CV_32F, *way, scale=1 / 8) for way in ((1, 0), (0, 1)))
    x, y = (part[..., None] / abs(places[0, 0]) for part in (places.real, places.imag))
    slopes = np.stack([across, down, across * x + down * y, down * x - across * y]).reshape(4, -1)
    weighted = slopes * np.repeat(weights.ravel(), 3)
    curvature = weighted @ slopes.T
    return np.linalg.solve(curvature + _STIFFNESS * (curvature[:2, :2].trace() + 1), weighted).astype(
        np.float32
    )
