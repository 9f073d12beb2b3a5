"""The heat map: each hypothesis's sounding part, as bright as it is believed to be heard."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from engine.results import MapSequence
from engine.results.diagnostics import SynchronyDiagnostics
from engine.series import smooth
from engine.sources.hypothesis import Hypothesis
from engine.vision.chunks import Chunk

QUIET = 0.45  # the best guess stays visible while nothing is heard
LONG_S = 300  # from this length, maps are fewer and smaller


class HeatPainter:
    """Takes a clip's chunks in order. `diagnostics` shows the one with the strongest hypothesis."""

    def __init__(self, duration_s: float) -> None:
        self._rate_hz, self._shrink = (16, 2) if duration_s < LONG_S else (5, 4)
        self._parts, self._strongest = list[MapSequence](), -math.inf
        self.diagnostics: SynchronyDiagnostics | None = None

    @property
    def maps(self) -> MapSequence:
        return MapSequence.joined(self._parts)

    def add(self, chunk: Chunk, hypotheses: Sequence[Hypothesis], audible: np.ndarray) -> None:
        frames = range(0, len(chunk), math.ceil(chunk.rate_hz / self._rate_hz))
        size_px = chunk.size_px[0] // self._shrink, chunk.size_px[1] // self._shrink
        maps = _heat_maps(hypotheses, smooth(audible, 0.1 * chunk.rate_hz), frames, size_px)
        self._parts.append(part := MapSequence.of(chunk.times_s[frames], maps))
        best = max((each.evidence for each in hypotheses), default=-math.inf)
        if chunk.views and best > self._strongest:
            still, self._strongest = chunk.stills[0], best
            self.diagnostics = SynchronyDiagnostics(still.rgb, part.at(chunk.times_s[still.frame]))


def _heat_maps(
    hypotheses: Sequence[Hypothesis], audible: np.ndarray, frames: range, size_px: tuple[int, int]
) -> Iterator[np.ndarray]:
    """A uint8 map for each of `frames`; `audible` is (T,), from 0 in silence to 1."""
    beliefs = np.array([each.belief * each.seen for each in hypotheses]).reshape(-1, len(audible))
    levels = np.sqrt(beliefs / beliefs.max(axis=0, initial=1e-30)) * (QUIET + (1 - QUIET) * audible)
    for frame in frames:
        heat = np.zeros(size_px[::-1], np.uint8)
        for index in np.flatnonzero(levels[:, frame] > 0.02).tolist():
            own = hypotheses[index]
            picture = (
                _head(own.boxes[frame], size_px) if own.field is None else _part(own.field[frame], size_px)
            )
            cv2.max(
                heat,
                cv2.convertScaleAbs(picture, alpha=255 * levels[index, frame] / (picture.max() + 1e-9)),
                heat,
            )
        yield heat


def _part(field: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    return cv2.resize(np.sqrt(field), size_px)


def _head(box: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """Warm all over, and hottest at the mouth."""

    def profile(count: int, first: float, last: float, peak: float) -> np.ndarray:
        across = (
            ((np.arange(count, dtype=np.float32) + 0.5) / count - (first + last) / 2) * 2 / (last - first)
        )
        return (0.8 + 0.2 * np.exp(-2 * (across - peak) ** 2)) / (1 + (across / 1.1) ** 8)

    return np.outer(profile(size_px[1], box[1], box[3], 0.35), profile(size_px[0], box[0], box[2], 0)).astype(
        np.float32
    )
