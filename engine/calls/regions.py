"""Which of these makes the sound?"""

from __future__ import annotations

from collections.abc import Sequence

from engine.calls.analyse import Video, as_clip
from engine.errors import InputError
from engine.methods.synchrony.regions import RegionScore, rank_boxes
from engine.methods.synchrony.settings import SynchronySettings
from engine.progress import Progress, ignore


def rank_regions(
    video: Video,
    boxes: Sequence[Sequence[float]],
    *,
    time_s: float | None = None,
    progress: Progress = ignore,
) -> list[RegionScore]:
    """Rank boxes by how well what moves in each keeps time with the sound, best first.

    A box is x0, y0, x1, y1 in shares of the picture. With `time_s`, it holds what is in it at that time,
    wherever that moves within the shot; without, whatever is in it for most of each shot.
    """
    for box in boxes:
        if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise InputError(
                f"{list(box)} is not a box: give x0, y0, x1, y1 from 0 to 1, with x0 < x1 and y0 < y1."
            )
    return rank_boxes(
        as_clip(video), [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes], time_s, SynchronySettings(), progress
    )
