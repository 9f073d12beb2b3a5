"""Carry strokes through their shots, decoding only the windows of the clip that those reach."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.features.stretch import USUAL_S, Stretch, analysis_rate_hz, stretches
from engine.media import Clip
from engine.progress import Progress, Update, between
from engine.results import MapSequence, Source
from engine.results.location import INSIDE
from engine.results.maps import nearest_index
from engine.segment.following import Track, follow
from engine.segment.outlines import Memory, Outline, drawn
from engine.segment.sampling import shots
from engine.segment.stroked import KeyFrame, stroked_tracks
from engine.strokes import Stroke

_SAME_OBJECT_IOU = 0.85


@dataclass(frozen=True, eq=False)
class Revision:
    """A source's new masks and boxes for a run of frames, which lasts until `end_s`."""

    masks: MapSequence
    boxes: np.ndarray
    end_s: float


def windows(clip: Clip) -> list[tuple[float, float]]:
    """The (start, end) of parts that are one stretch each, and that each share a frame with the next."""
    rate_hz = analysis_rate_hz(clip)
    count = max(1, round(clip.duration_s / USUAL_S))
    length = math.ceil(clip.duration_s / count * rate_hz)
    starts_s = (clip.start_s + np.arange(count) * length / rate_hz).tolist()
    starts_s = starts_s[:1] + [start_s for start_s in starts_s[1:] if start_s < clip.end_s - 1]
    return list(
        zip(starts_s, [start_s + 0.9 / rate_hz for start_s in starts_s[1:]] + [clip.end_s], strict=True)
    )


def window_at(spans_s: list[tuple[float, float]], time_s: float) -> int:
    return max(0, int(np.searchsorted([start_s for start_s, _ in spans_s], time_s, "right")) - 1)


def decoded(clip: Clip, span_s: tuple[float, float], progress: Progress) -> Stretch:
    part = clip if span_s == (clip.start_s, clip.end_s) else clip.between(*span_s)
    (stretch,) = stretches(part, progress)
    return stretch


def key_frames(
    stretch: Stretch, shot: range, strokes: Sequence[Stroke], source: Source | None
) -> list[KeyFrame]:
    """A shot's stroked frames, in the order in which they were last drawn on."""
    by_frame: dict[int, list[Stroke]] = {}
    for stroke in strokes:
        if (frame := nearest_index(stretch.times_s, stroke.time)) in shot:
            by_frame[frame] = [*by_frame.pop(frame, []), stroke]
    blank = np.zeros(stretch.grey.shape[1:], bool)
    return [
        KeyFrame(frame, own, source.mask_at(stretch.times_s[frame], stretch.size_px) if source else blank)
        for frame, own in by_frame.items()
    ]


def revisions(
    clip: Clip, strokes: Sequence[Stroke], sources: Mapping[int, Source], progress: Progress
) -> dict[int, list[Revision]]:
    """What the strokes change, by source id."""
    spans_s = windows(clip)
    journey = _Journey(sources, len(spans_s))
    homes = [window_at(spans_s, stroke.time) for stroke in strokes]
    waiting, done = sorted(set(homes)), 0
    while waiting or journey.onward:
        stroked = bool(waiting)
        window = waiting.pop(0) if stroked else journey.onward[0].window
        share, next_share = (1 - 0.9**count for count in (done, done + 1)) if len(spans_s) > 1 else (0, 0.6)
        stretch = decoded(clip, spans_s[window], between(progress, share, next_share))
        progress(Update(next_share, "Following the strokes"))
        if stroked:
            journey.apply(
                stretch, window, [s for s, home in zip(strokes, homes, strict=True) if home == window]
            )
        else:
            journey.go_on(stretch, window)
        done += 1
    return journey.revised


@dataclass(frozen=True)
class _Handover:
    """A corrected object that reaches the edge of a window, and so goes on into its neighbour."""

    source_id: int
    window: int
    forward: bool
    memory: Memory


@dataclass
class _Journey:
    sources: Mapping[int, Source]
    window_count: int
    revised: dict[int, list[Revision]] = field(default_factory=dict)
    onward: list[_Handover] = field(default_factory=list)
    _visited: set[tuple[int, int, range]] = field(default_factory=set)

    def apply(self, stretch: Stretch, window: int, strokes: list[Stroke]) -> None:
        for source_id in sorted({stroke.source for stroke in strokes}):
            own = [stroke for stroke in strokes if stroke.source == source_id]
            for shot in shots(stretch):
                if keys := key_frames(stretch, shot, own, self.sources.get(source_id)):
                    self._keep(
                        stretch, window, shot, source_id, stroked_tracks(stretch, shot, keys), (False, True)
                    )

    def go_on(self, stretch: Stretch, window: int) -> None:
        arrivals = [handover for handover in self.onward if handover.window == window]
        self.onward = [handover for handover in self.onward if handover.window != window]
        for handover in arrivals:
            shot, frame = (
                (shots(stretch)[0], 0) if handover.forward else (shots(stretch)[-1], len(stretch) - 1)
            )
            if (handover.source_id, window, shot) not in self._visited:
                track = follow(stretch, shot, handover.memory.shape, frame, handover.memory.pose)
                self._keep(stretch, window, shot, handover.source_id, [track], (handover.forward,))

    def _keep(
        self,
        stretch: Stretch,
        window: int,
        shot: range,
        source_id: int,
        tracks: list[Track],
        ways: tuple[bool, ...],
    ) -> None:
        self._visited.add((source_id, window, shot))
        outline, frames = drawn(stretch, tracks, None), slice(shot.start, shot.stop)
        masks = MapSequence.of(stretch.times_s[frames], outline.masks[frames])
        end_s = float(masks.times_s[-1] + 1 / stretch.rate_hz)
        self.revised.setdefault(source_id, []).append(Revision(masks, outline.boxes[frames], end_s))
        for forward in ways:
            frame, neighbour = (len(stretch) - 1, window + 1) if forward else (0, window - 1)
            present = [track for track in tracks if track.present[frame]]
            if (
                present
                and 0 <= neighbour < self.window_count
                and self._differs(stretch, frame, source_id, outline)
            ):
                memory = Memory(present[-1].shape, present[-1].pose(frame))
                self.onward.append(_Handover(source_id, neighbour, forward, memory))

    def _differs(self, stretch: Stretch, frame: int, source_id: int, outline: Outline) -> bool:
        """Whether the correction still changes the result. Once it does not, it need go no further."""
        if source_id not in self.sources:
            return True
        new = outline.masks[frame] >= INSIDE
        old = self.sources[source_id].mask_at(stretch.times_s[frame], (new.shape[1], new.shape[0]))
        return bool((new & old).sum() < _SAME_OBJECT_IOU * (new | old).sum())
