"""Another model's answer for a clip."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from engine.errors import InputError
from engine.evaluation.reference import no_maps, scoring_size, timed_maps
from engine.media import Clip
from engine.methods.paper_maps import source_from_heat
from engine.results import Location, MapSequence
from engine.results.maps import nearest_index
from engine.sources.edits import Speaker

_REACH_S = (0.05, 0.6)  # from about a frame to over half of the second that an AVSBench mask stands for


@dataclass(frozen=True, eq=False)
class Prediction:
    """Maps of where the sound is made, who speaks when, or both.

    Attributes
    ----------
    origin : where it came from, in words.
    maps : probabilities from 0 to 255. They serve as the heat, and from 128 as the mask.
    """

    origin: str
    maps: MapSequence = field(default_factory=no_maps)
    speakers: tuple[Speaker, ...] = ()

    def maps_at(self, times_s: np.ndarray) -> MapSequence:
        """The nearest map for each time. In a gap between maps it is empty: nothing was predicted there."""
        maps = self.maps
        reach_s = np.clip(0.6 * self._step_s, *_REACH_S)
        empty = MapSequence.of(np.zeros(1), [np.zeros_like(maps[0])]).packed[0]
        nearest = ((time_s, nearest_index(maps.times_s, time_s)) for time_s in times_s)
        packed = (maps.packed[k] if abs(maps.times_s[k] - t) <= reach_s else empty for t, k in nearest)
        return replace(maps, times_s=np.asarray(times_s, float), packed=tuple(packed))

    def as_location(self, clip: Clip) -> Location:
        """The maps as a method's result, to draw or to export."""
        times_s = np.arange(clip.start_s, clip.end_s, max(min(self._step_s / 4, 0.25), 1 / clip.fps))
        if not len(self.maps):
            return Location(self.origin, MapSequence.of(times_s, np.zeros((len(times_s), 2, 2), np.uint8)))
        heat = self.maps_at(times_s)
        source = source_from_heat(heat)
        return Location(self.origin, heat, (source,) if source.spans_s else ())

    @property
    def _step_s(self) -> float:
        return float(np.median(np.diff(self.maps.times_s))) if len(self.maps) > 1 else 0.0


def prediction_from_maps(
    times_s: Iterable[float], maps: Iterable[np.ndarray], *, origin: str = "prediction"
) -> Prediction:
    """A prediction from (H, W) maps at ascending times, each covering the whole picture.

    A map is boolean, floating point from 0 to 1, or uint8 from 0 to 255. Raises `InputError` otherwise.
    """
    size_px: tuple[int, int] | None = None

    def levels(values: np.ndarray) -> np.ndarray:
        nonlocal size_px
        values = np.asarray(values)
        if values.ndim != 2 or not values.size or values.dtype.kind not in "biuf":
            raise InputError(
                f"Each map in {origin} must be H×W numbers, not {values.shape} of {values.dtype}."
            )
        if values.dtype != np.uint8:
            if not (values.min() >= 0 and values.max() <= 1):
                raise InputError(
                    f"The maps in {origin} must lie between 0 and 1, not {values.min():g} and "
                    f"{values.max():g}: apply a sigmoid to logits, or normalize."
                )
            values = np.ceil(255 * values.astype(np.float32) - 0.5).astype(np.uint8)  # 0.5 itself is outside
        size_px = size_px or scoring_size(values.shape[1], values.shape[0])
        return cv2.resize(values, size_px, interpolation=cv2.INTER_AREA)

    return Prediction(origin, timed_maps(times_s, map(levels, maps), origin))
