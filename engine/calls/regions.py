"""Which of these makes the sound?"""

from __future__ import annotations

from collections.abc import Sequence

from engine.calls.analyse import Video, as_clip, stored_chunks
from engine.methods.registry import DEFAULT_METHOD, find_method
from engine.methods.synchrony.regions import rank_boxes
from engine.models import YUNET, find
from engine.progress import Progress, between, ignore
from engine.results.regions import RegionScore, checked_boxes


def rank_regions(
    video: Video,
    boxes: Sequence[Sequence[float]],
    *,
    time_s: float | None = None,
    method: str = DEFAULT_METHOD,
    progress: Progress = ignore,
) -> list[RegionScore]:
    """Rank boxes by how well what moves in each keeps time with the sound, best first.

    A box is x0, y0, x1, y1 in normalized coordinates. With `time_s`, it holds what is in it at that time,
    wherever that moves within the shot; without, whatever is in it for most of each shot.
    """
    if find_method("track", method).name == "appearance":
        from engine.methods.appearance import ranking  # slow to import

        return list(ranking.rank_regions(as_clip(video), boxes, time_s=time_s, progress=progress))
    checked, clip = checked_boxes(boxes), as_clip(video)
    with stored_chunks(clip, find(YUNET, between(progress, 0, 0)), progress) as chunks:
        return rank_boxes(clip, chunks, checked, time_s)
