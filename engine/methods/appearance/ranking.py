"""Which of several given regions makes the sound, by mutual information."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.media import Clip
from engine.methods.appearance.model import Learner
from engine.methods.appearance.patches import cut
from engine.methods.appearance.settings import AppearanceSettings
from engine.methods.paper_footage import one_blas_thread
from engine.progress import Progress, Update, between, ignore

LONGEST_S = 15.0
MOST_REGIONS = 20
CHANCE_TRIES = 10
SMALLEST_SIDE_PX = 12


@dataclass(frozen=True)
class RegionRank:
    """The box at `index`: what it shares with the sound, and the level that chance seldom passes."""

    index: int
    information_nats: float
    chance_nats: float

    @property
    def beats_chance(self) -> bool:
        return self.information_nats > self.chance_nats


@one_blas_thread
def rank_regions(
    clip: Clip,
    boxes: Sequence[Sequence[float]],
    *,
    time_s: float | None = None,
    settings: AppearanceSettings | None = None,
    progress: Progress = ignore,
) -> list[RegionRank]:
    """Rank boxes, given as x0, y0, x1, y1 in shares of the picture, with the furthest above chance first.

    Each box is on the frame at `time_s` (by default the middle one), and is followed through the 15 s around.
    """
    if not 1 <= len(boxes) <= MOST_REGIONS:
        raise InputError(f"Give from 1 to {MOST_REGIONS} boxes to rank, not {len(boxes)}.")
    corners = np.clip(np.array(boxes, float), 0, 1)
    if not (corners[:, 2:] > corners[:, :2]).all():
        raise InputError("Each box to rank needs a width and a height inside the picture.")
    time_s = (clip.start_s + clip.end_s) / 2 if time_s is None else time_s
    start_s = max(clip.start_s, min(time_s - LONGEST_S / 2, clip.end_s - LONGEST_S))
    clip = clip.between(start_s, min(clip.end_s, start_s + LONGEST_S))
    learner = Learner.of(clip, settings or AppearanceSettings(), between(progress, 0, 0.15))
    drawn_on = min(max(round((time_s - start_s) * learner.footage.rate_hz), 0), len(learner.frames) - 1)
    ranks = []
    for index, box in enumerate(corners * (learner.footage.size_px * 2)):
        progress(Update(0.15 + 0.85 * index / len(corners), "Testing each box"))
        evidence = learner.evidence(_followed(learner, box, drawn_on), CHANCE_TRIES)
        ranks.append(RegionRank(index, evidence.information_nats, evidence.chance_nats))
    return sorted(ranks, key=lambda rank: rank.chance_nats - rank.information_nats)


def _followed(learner: Learner, box_px: np.ndarray, drawn_on: int) -> np.ndarray:
    """(T, D) the pixels of a box that stays on what it held in frame `drawn_on`."""
    frames = learner.frames
    width, height = np.maximum(np.round(box_px[2:] - box_px[:2]).astype(int), SMALLEST_SIDE_PX).tolist()
    drawn = np.array([*(box_px[:2] + box_px[2:] - 1) / 2, 0])
    poses, side_px = np.tile(drawn, (len(frames), 1)), min(width, height)
    poses = learner.line_up(poses, side_px, drawn_on, min(learner.footage.size_px) // 4)
    # Lining up may slide all patches towards a livelier neighbour: put them back on what was drawn.
    poses += drawn - poses[drawn_on]
    longest = max(width, height)
    left, top = (longest - width) // 2, (longest - height) // 2
    return cut(frames, poses, longest)[:, top : top + height, left : left + width].reshape(len(frames), -1)
