"""A generated clip, and the exact truth about it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from engine.errors import InputError
from engine.media.encode import write_video
from engine.media.encodings import PREVIEW
from engine.results import MapSequence
from engine.scenes.casts import KINDS
from engine.scenes.sounds import SOUND_RATE_HZ, Spans
from engine.scenes.stage import Stage

_BLOCK_S = 5
_ROOM_NOISE = 0.004
_ENCODING = replace(PREVIEW, options={"preset": "superfast", "crf": "22"})

_stage_for = lru_cache(maxsize=4)(Stage)


@dataclass(frozen=True)
class Scene:
    """A recipe for a clip. The same recipe always gives the same pictures and sound.

    Attributes
    ----------
    kind : a name in `KINDS`.
    offset_ms : how late the sound is at the start.
    drift : the share of time by which the offset grows.
    jump : (time_s, ms): added to the offset from that time on.
    shake, pan, zoom : how much the camera does of each; 1 is an ordinary amount.
    cut_s : when the picture cuts to the opposite side of the set, before another backdrop.
    pause_s : when 3 s of silence start.
    occlusion_s : when 1 s starts in which a board covers the first source.
    absence_s : when 2.5 s start in which the first source leaves the picture and returns, and all is silent.
    rhythm : the sources keep a strict beat, so that several offsets fit.
    hard : half of each object fades into the backdrop; heads wear wide hats; drums come in pairs.
    noise : the amount of sensor noise and room noise.
    """

    kind: str
    seed: int = 0
    duration_s: float = 8.0
    size_px: tuple[int, int] = (640, 360)
    fps: float = 25.0
    offset_ms: float = 0.0
    drift: float = 0.0
    jump: tuple[float, float] | None = None
    shake: float = 1.0
    pan: float = 0.0
    zoom: float = 0.0
    cut_s: float | None = None
    pause_s: float | None = None
    occlusion_s: float | None = None
    absence_s: float | None = None
    rhythm: bool = False
    hard: bool = False
    noise: float = 1.0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no scene called {self.kind!r}: choose from {', '.join(KINDS)}.")

    @property
    def times_s(self) -> np.ndarray:
        return np.arange(round(self.duration_s * self.fps)) / self.fps

    @property
    def source_count(self) -> int:
        return KINDS[self.kind].source_count

    @property
    def spans_s(self) -> tuple[Spans, ...]:
        """For each source, the (start, end) of each span in which it sounds, on the picture's clock."""
        return tuple(actor.heard.spans_s for actor in _stage_for(self).sources if actor.heard)

    @property
    def onsets_s(self) -> tuple[np.ndarray, ...]:
        """For each source, when each of its blows, notes or syllables starts, on the picture's clock."""
        every = (actor.heard.onsets_s for actor in _stage_for(self).sources if actor.heard)
        return tuple(onsets_s[onsets_s < self.duration_s] for onsets_s in every)

    def offset_ms_at(self, time_s: float | np.ndarray) -> float | np.ndarray:
        """How much later than it is seen an event at `time_s` is heard."""
        jump_s, jump_ms = self.jump or (0, 0)
        return self.offset_ms + 1000 * self.drift * time_s + jump_ms * (time_s >= jump_s)

    def frame_at(self, time_s: float) -> np.ndarray:
        """The (H, W, 3) uint8 RGB picture."""
        return _stage_for(self).film(time_s)

    def frames(self) -> Iterator[np.ndarray]:
        return map(self.frame_at, self.times_s.tolist())

    def sound_blocks(self) -> Iterator[np.ndarray]:
        """Mono float32 at `SOUND_RATE_HZ`, in blocks that run from start to end without a gap."""
        cast = _stage_for(self).cast
        performances = [p for p in (cast.unseen, *(actor.heard for actor in cast.actors)) if p]
        total, random = round(len(self.times_s) / self.fps * SOUND_RATE_HZ), np.random.default_rng(self.seed)
        for first in range(0, total, _BLOCK_S * SOUND_RATE_HZ):
            hiss = random.standard_normal((1, min(_BLOCK_S * SOUND_RATE_HZ, total - first)), np.float32)
            block = _ROOM_NOISE * self.noise * (0.3 * hiss + 5 * cv2.blur(hiss, (25, 1)))[0]
            for performance in performances:
                heard_s = performance.onsets_s + self.offset_ms_at(performance.onsets_s) / 1000
                performance.add_to(block, first / SOUND_RATE_HZ, heard_s, 1 + self.drift)
            yield np.tanh(block)

    def masks_at(self, time_s: float, size_px: tuple[int, int] | None = None) -> np.ndarray:
        """(sources, H, W) bool: the pixels in which each source can be seen."""
        return _stage_for(self).masks(time_s, size_px or self.size_px, visible=True)

    def sounding_at(self, time_s: float) -> np.ndarray:
        """(sources,) bool."""
        return np.array([any(a <= time_s < b for a, b in spans) for spans in self.spans_s], bool)

    def sounding_mask_at(self, time_s: float, size_px: tuple[int, int] | None = None) -> np.ndarray:
        """(H, W) bool: the pixels of the sources that sound at that time."""
        return self.masks_at(time_s, size_px)[self.sounding_at(time_s)].any(0)

    def boxes_at(self, time_s: float) -> np.ndarray:
        """(sources, 4) normalized x0, y0, x1, y1, covered or not; NaN if out of the picture."""
        boxes = np.full((self.source_count, 4), np.nan)
        for box, mask in zip(boxes, _stage_for(self).masks(time_s, self.size_px, visible=False), strict=True):
            x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
            if width:
                box[:] = x, y, x + width, y + height
        return boxes / np.tile(self.size_px, 2)

    def truth(self, size_px: tuple[int, int] | None = None, step: int = 1) -> MapSequence:
        """Maps of every `step`-th frame that are 255 on the sources that sound, and 0 elsewhere."""
        times_s = self.times_s[::step]
        return MapSequence.of(times_s, (self.sounding_mask_at(t, size_px) * np.uint8(255) for t in times_s))

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Save as a video file with sound."""
        frames = zip(self.times_s.tolist(), self.frames(), strict=True)
        return write_video(
            Path(path),
            frames,
            self.sound_blocks(),
            fps=self.fps,
            sound_rate_hz=SOUND_RATE_HZ,
            encoding=_ENCODING,
        )
