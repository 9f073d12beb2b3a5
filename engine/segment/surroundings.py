"""How things near a sounding part move against what is around them."""

from __future__ import annotations

import cv2
import numpy as np

from engine.features.stretch import FLOW_STEP_PX, Stretch, halved
from engine.segment.sampling import Pose, around, bell, colours, grid, middle, resampled, shrunk

_REACH_PX = 60
_JOLT_S = 0.12


class Surroundings:
    """The motion of a wide area about a path, which is a camera's or that of whatever carries the source.

    Attributes
    ----------
    drift : (T,) complex; how far the area has moved since the first frame.
    """

    def __init__(self, stretch: Stretch, shot: range, path: np.ndarray) -> None:
        self.stretch, self.shot = stretch, shot
        self._frames = np.arange(len(stretch))
        self._moves = middle(self._flow(self._frames, path[:, None] + _lattice(9, _REACH_PX)))
        self.drift = np.cumsum(self._moves)

    def clear_view(self, path: np.ndarray) -> np.ndarray:
        """(T,) up to 1, and lower where more than usual moves around a path, as when something passes by."""
        flow = self._own_flow(self._frames, path[:, None] + _lattice(9, 2 * _REACH_PX))
        commotion = np.minimum(abs(flow), 2).mean(1)
        return bell((commotion - np.median(commotion[self.shot])).clip(0) / 0.15)

    def speed(self, path: np.ndarray) -> np.ndarray:
        """(T,) of what is on a path, in pixels per second."""
        return abs(self._own_flow(self._frames, path[:, None])[:, 0]) * self.stretch.rate_hz

    def on_the_part(self, path: np.ndarray, sounding: np.ndarray) -> np.ndarray:
        """(T,) how surely a path is on the moving part: not on backdrop that it has left, nor on a stray."""
        speed = self.speed(path)
        steady, nearby = path - self.drift, np.linspace(-1.5, 1.5, 21) * self.stretch.rate_hz
        usual = middle(steady[(self._frames[:, None] + nearby).astype(int).clip(self.shot[0], self.shot[-1])])
        return (np.minimum(speed, np.quantile(speed[sounding], 0.7)) + 0.25) * bell(abs(steady - usual) / 20)

    def jolts(self, frames: np.ndarray, points: np.ndarray) -> float:
        """How sharply the flow near (F,) points changes, in pixels per 40 ms."""
        near = points[:, None] + _lattice(7, 15)
        earlier = np.maximum(frames - round(_JOLT_S * self.stretch.rate_hz), self.shot.start)
        return float(
            abs(self._own_flow(frames, near) - self._own_flow(earlier, near)).mean()
            * self.stretch.rate_hz
            / 25
        )

    def strangeness(self, frame: int) -> np.ndarray:
        """(H, W) how far each pixel is from the colours that its place has at other times.

        A backdrop looks as it does now at several other times, even where it is often covered.
        """
        stretch, halves = self.stretch, shrunk(2)
        size_px, near = (
            (stretch.size_px[0] // 2, stretch.size_px[1] // 2),
            around(frame, 1.2 * stretch.rate_hz, self.shot),
        )
        now, *others = (
            colours(stretch, t, halves.moved(self.drift[t] - self.drift[frame]), size_px)
            for t in (frame, *np.linspace(near[0], near[-1], 10).astype(int))
        )
        # The three nearest of the ten, kept in order as they come: sorting all of them takes longer.
        nearest = [np.full(size_px[::-1], np.inf, np.float32)] * 3
        for other in others:
            gap = cv2.transform(np.square(other - now), np.ones((1, 3)))
            for place, kept in enumerate(nearest):
                nearest[place], gap = cv2.min(kept, gap), cv2.max(kept, gap)
        return cv2.resize(cv2.GaussianBlur(np.sqrt(nearest[-1]), (0, 0), 1.5), stretch.size_px)

    def change(self, frames: np.ndarray, frame: int) -> np.ndarray:
        """(H/4, W/4) the change in `frames` that camera and surroundings leave, placed as in `frame`."""
        stretch, size_px = self.stretch, self.stretch.flow.shape[2:0:-1]
        total = np.zeros(size_px[::-1], np.float32)
        frames = frames[frames > self.shot.start]
        cameras = middle(self._flow(frames, grid(*stretch.grey.shape[1:])[::12, ::12].reshape(1, -1)))
        for t, camera in zip(frames, cameras, strict=True):
            now, before = halved(stretch.grey[t]), halved(stretch.grey[t - 1])
            moved = (
                resampled(before, Pose(1, -move / 2), now.shape[::-1]) for move in (camera, self._moves[t])
            )
            unexplained = halved(cv2.min(*(cv2.absdiff(now, one) for one in moved)))
            total += resampled(
                unexplained,
                Pose(1, (self.drift[t] - self.drift[frame]) / FLOW_STEP_PX),
                size_px,
                extend=False,
            )
        return cv2.GaussianBlur(total, (0, 0), 1)

    def _own_flow(self, frames: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The flow at (F, N) points in (F,) frames, less that of the surroundings."""
        return self._flow(frames, points) - self._moves[frames, None]

    def _flow(self, frames: np.ndarray, points: np.ndarray) -> np.ndarray:
        height, width = self.stretch.flow.shape[1:3]
        cells = points / FLOW_STEP_PX
        rows, columns = cells.imag.astype(int).clip(0, height - 1), cells.real.astype(int).clip(0, width - 1)
        return self.stretch.flow.view(np.complex64)[frames[:, None], rows, columns, 0]


def _lattice(side: int, reach_px: float) -> np.ndarray:
    """side² points about zero, out to a reach."""
    return (grid(side, side).ravel() / (side - 1) * 2 - (1 + 1j)) * reach_px
