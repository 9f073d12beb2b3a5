"""Velocity and acceleration, and the colours that they are drawn in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.methods.paper_footage import greys
from engine.parallel import side_by_side
from engine.progress import Progress
from engine.vision.dense_flow import flow_between, magnitude

FULL_PERCENTILE = 99.9  # with the very largest as the scale, one bad vector would black out the video
LEAST_FULL_PX = 0.05
STEP_PX = 1 / 256


def packed(flow_px: np.ndarray) -> np.ndarray:
    """A flow in int16 steps of `STEP_PX`: half the memory, and far quicker to convert than float16."""
    return np.clip(np.rint(flow_px / STEP_PX), -32767, 32767).astype(np.int16)


@dataclass(frozen=True, eq=False)
class FlowField:
    """An (H, W, 2) flow for each frame, as from `packed`, and the size that is drawn at full brightness."""

    flows: Sequence[np.ndarray]
    full_px: float

    @classmethod
    def of(cls, flows: Sequence[np.ndarray]) -> FlowField:
        sizes_px = [magnitude(flow[::4, ::4]) * STEP_PX for flow in flows]
        return cls(flows, max(float(np.percentile(sizes_px, FULL_PERCENTILE)), LEAST_FULL_PX))

    def flow_px(self, index: int) -> np.ndarray:
        return self.flows[index] * np.float32(STEP_PX)

    def colours(self, index: int, saturation: float) -> np.ndarray:
        """(H, W, 3) float32 RGB from 0 to 1: hue from direction, and value from size."""
        size_px, hue = cv2.cartToPolar(*cv2.split(self.flow_px(index)), angleInDegrees=True)
        hsv = cv2.merge([hue, np.full_like(hue, saturation), np.minimum(size_px / self.full_px, 1)])
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)


def motion_fields(frames: Sequence[np.ndarray], progress: Progress) -> dict[str, FlowField]:
    """The "velocity" U⁺ and "acceleration" U⁺ + U⁻ of three or more RGB frames."""
    grey = list(greys(frames))

    def around(before: int) -> tuple[np.ndarray, np.ndarray]:
        ahead, behind = (flow_between(grey[before + 1], grey[other]) for other in (before + 2, before))
        return packed(ahead), packed(ahead + behind)

    inner = side_by_side(around, range(len(grey) - 2), progress, "Measuring motion")
    # The first and last frames lack a neighbour, and take that of the frame beside them.
    velocity, acceleration = zip(inner[0], *inner, inner[-1], strict=True)
    return {"velocity": FlowField.of(velocity), "acceleration": FlowField.of(acceleration)}
