"""A clip as a run of stretches: a few seconds of small frames and their flow, held in memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.media import Clip

WORK_PIXELS = 320 * 200
FLOW_STEP_PX = 4
LONGEST_S = 12.0


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames on an even clock. H×W is the work size; each side is a multiple of 8.

    Attributes
    ----------
    times_s : (T,)
    grey : (T, H, W) uint8 luma.
    chroma : (T, H, W, 2) uint8 U and V.
    detail : (T, 2H, 2W) uint8 luma.
    flow : (T, H/4, W/4, 2) float32: what is at p in frame t was at p − flow[t] in frame t−1, in work pixels.
    cuts : (T,) bool: frame t starts a new shot, and its flow is zero.
    """

    times_s: np.ndarray
    grey: np.ndarray
    chroma: np.ndarray
    detail: np.ndarray
    flow: np.ndarray
    cuts: np.ndarray
    rate_hz: float


def stretches(clip: Clip) -> Iterator[Stretch]:
    width, height = clip.size_for(WORK_PIXELS, 8)
    rate_hz = clip.fps / max(1, round(clip.fps / 30))
    planes = np.stack(list(clip.even_frames(rate_hz, (2 * width, 2 * height), "yuv420p")))
    detail = planes[:, : 2 * height]
    chroma = np.moveaxis(planes[:, 2 * height :].reshape(-1, 2, height, width), 1, -1).copy()
    grey = np.stack([cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA) for image in detail])
    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(1)
    dis.setVariationalRefinementIterations(0)
    flow = np.zeros((len(grey), height // 4, width // 4, 2), np.float32)
    for t in range(1, len(grey)):
        back = dis.calc(grey[t], grey[t - 1], None)
        flow[t] = -cv2.resize(back, (width // 4, height // 4), interpolation=cv2.INTER_AREA)
    times_s = clip.start_s + np.arange(len(grey)) / rate_hz
    yield Stretch(times_s, grey, chroma, detail, flow, np.zeros(len(grey), bool), rate_hz)
