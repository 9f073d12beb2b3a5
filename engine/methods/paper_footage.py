"""How the published methods take a clip: small frames on an even clock, checked for something to work on."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from engine.errors import AnalysisError, LimitError
from engine.media import Clip
from engine.progress import Progress, Update

FASTEST_HZ = 31.0  # the papers count in frames of ordinary video
SHORTEST_SIDE_PX = 32
STILL_LEVELS = 8  # a codec changes a still picture by a few grey levels
SILENT_RMS = 1e-5
MOST_HELD_PIXELS = 45_000_000


@dataclass(frozen=True)
class PaperFootage:
    """A clip at a method's work size and frame rate."""

    clip: Clip
    size_px: tuple[int, int]
    rate_hz: float

    @classmethod
    def of(cls, clip: Clip, pixels: int) -> PaperFootage:
        width, height = (max(side, SHORTEST_SIDE_PX) for side in clip.size_for(pixels, 2))
        return cls(clip, (width, height), clip.fps / math.ceil(clip.fps / FASTEST_HZ))

    def times_s(self) -> Iterator[float]:
        """The time of frame 0, 1, … without end."""
        return (self.clip.start_s + index / self.rate_hz for index in itertools.count())

    def frames(self, progress: Progress, stage: str, *, fewest: int) -> Iterator[np.ndarray]:
        """RGB frames. Raises `AnalysisError` at their end if they were too few, or all alike."""
        count, first, moved = 0, None, False
        for count, frame in enumerate(self.clip.even_frames(self.rate_hz, self.size_px), 1):
            progress(Update(min(1.0, count / self.rate_hz / self.clip.duration_s), stage))
            if not moved:
                grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
                first = grey if first is None else first
                moved = cv2.norm(grey, first, cv2.NORM_INF) > STILL_LEVELS
            yield frame
        if count < fewest:
            raise AnalysisError(
                f"{self.clip.name} is too short for this method: it gives {count} frames, and these settings "
                f"need {fewest} ({fewest / self.rate_hz:.1f} s)."
            )
        if not moved:
            raise AnalysisError(f"Nothing moves in {self.clip.name}: its picture is still.")

    def held(self, progress: Progress, *, fewest: int) -> list[np.ndarray]:
        """All the frames, for a method that needs them at once."""
        longest_s = MOST_HELD_PIXELS / (self.rate_hz * math.prod(self.size_px))
        if self.clip.duration_s > longest_s:
            raise LimitError(
                f"At this picture_pixels the method takes at most {math.floor(longest_s)} s of "
                f"{self.clip.name}: choose a shorter range or fewer pixels."
            )
        return list(self.frames(progress, "Reading", fewest=fewest))

    def require_sound(self, energy: np.ndarray) -> None:
        """Raise `AnalysisError` if all the sound's mean squares are those of silence."""
        if energy.max(initial=0) < SILENT_RMS**2:
            raise AnalysisError(f"The sound of {self.clip.name} is silent in this range.")


def greys(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    return (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames)
