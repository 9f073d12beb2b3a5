"""A clip's frames on a result's clock, and the flow between them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import cv2
import numpy as np

from engine.media import Clip
from engine.segment.geometry import size_of
from engine.vision.dense_flow import flow_between

_SMALLEST_FLOW_PX = 32  # the flow needs room for its patches
_SEEK_FROM_S = 3.0  # for a shorter way, decoding on is quicker than starting from a key frame of the codec


class FrameReader:
    """RGB frames by their index in evenly spaced `times_s`. Reading in order decodes each frame once."""

    def __init__(self, clip: Clip, times_s: np.ndarray, size_px: tuple[int, int]) -> None:
        self._clip, self._times_s, self._size_px = clip, times_s, size_px
        self.rate_hz = (len(times_s) - 1) / float(np.ptp(times_s)) if np.ptp(times_s) else clip.fps
        self._frames: Iterator[np.ndarray] | None = None
        self._index, self._frame = -1, np.zeros(0)

    def frame(self, index: int) -> np.ndarray:
        if self._frames is None or not 0 <= index - self._index <= _SEEK_FROM_S * self.rate_hz:
            self._frames, self._index = self._decoded_from(index), index - 1
        frames, self._frames = self._frames, None  # so that after an error it starts again
        for frame in islice(frames, index - self._index):
            self._frame = frame
        self._frames, self._index = (frames if index < len(self._times_s) - 1 else None), index
        return self._frame

    def _decoded_from(self, index: int) -> Iterator[np.ndarray]:
        clip = self._clip
        start_s = min(float(self._times_s[index]), clip.length_s - 1 / clip.fps)
        return replace(clip, start_s=start_s, end_s=clip.length_s).even_frames(self.rate_hz, self._size_px)


@dataclass
class Footage:
    """The frames at some `indices`, which are decoded when the first is needed."""

    reader: FrameReader
    indices: range
    flow_pixels: int
    _frames: dict[int, np.ndarray] = field(default_factory=dict)
    _greys: dict[int, np.ndarray] = field(default_factory=dict)
    _flows: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)

    def rgb(self, index: int) -> np.ndarray:
        self._frames = self._frames or {each: self.reader.frame(each) for each in self.indices}
        return self._frames[index]

    def grey(self, index: int) -> np.ndarray:
        """At the flow's size."""
        if index not in self._greys:
            grey = cv2.cvtColor(self.rgb(index), cv2.COLOR_RGB2GRAY)
            scale = min(math.sqrt(self.flow_pixels / grey.size), 1)
            size_px = [max(round(side * scale), _SMALLEST_FLOW_PX) for side in size_of(grey)]
            self._greys[index] = cv2.resize(grey, size_px, interpolation=cv2.INTER_AREA)
        return self._greys[index]

    def flow(self, index: int, other: int) -> np.ndarray:
        """(h, w, 2) how far each pixel of `grey(index)` is from its place in `grey(other)`."""
        if (index, other) not in self._flows:
            self._flows[index, other] = flow_between(self.grey(index), self.grey(other))
        return self._flows[index, other]
