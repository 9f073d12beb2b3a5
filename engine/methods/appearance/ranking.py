"""Which of several given regions makes the sound, by mutual information."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.errors import InputError
from engine.media import Clip
from engine.methods.appearance.model import Learner
from engine.methods.appearance.patches import cut
from engine.methods.appearance.settings import AppearanceSettings
from engine.parallel import one_blas_thread
from engine.progress import Progress, Update, between, ignore
from engine.results.regions import RegionScore, checked_boxes

LONGEST_S = 15.0
MOST_REGIONS = 20
SURROGATES = 10
SMALLEST_SIDE_PX = 12


@dataclass(frozen=True)
class RegionInformation(RegionScore):
    """A score with what the box shares with the sound, and a level that chance seldom passes."""

    information_nats: float
    chance_nats: float


@one_blas_thread
def rank_regions(
    clip: Clip,
    boxes: Sequence[Sequence[float]],
    *,
    time_s: float | None = None,
    settings: AppearanceSettings | None = None,
    progress: Progress = ignore,
) -> list[RegionInformation]:
    """Rank boxes, given as x0, y0, x1, y1 in normalized coordinates, with the furthest above chance first.

    Each box is on the frame at `time_s` (by default the middle one), and is followed through the 15 s around.
    """
    if not 1 <= len(boxes) <= MOST_REGIONS:
        raise InputError(f"Give from 1 to {MOST_REGIONS} boxes to rank, not {len(boxes)}.")
    checked = checked_boxes(boxes)
    time_s = (clip.start_s + clip.end_s) / 2 if time_s is None else time_s
    start_s = max(clip.start_s, min(time_s - LONGEST_S / 2, clip.end_s - LONGEST_S))
    clip = clip.between(start_s, min(clip.end_s, start_s + LONGEST_S))
    learner = Learner.of(clip, settings or AppearanceSettings(), between(progress, 0, 0.15))
    drawn_on = min(max(round((time_s - start_s) * learner.footage.rate_hz), 0), len(learner.frames) - 1)
    ranks = []
    for index, box in enumerate(checked):
        progress(Update(0.15 + 0.85 * index / len(checked), "Testing each box"))
        box_px = np.multiply(box, learner.footage.size_px * 2)
        test = learner.test_information(_followed(learner, box_px, drawn_on), SURROGATES)
        found, chance = test.information_nats, test.chance_nats
        score = (found - max(test.null_mean_nats, 0.0)) / test.null_spread_nats
        ranks.append(
            RegionInformation(index, box, score, NormalDist().cdf(-score), found > chance, found, chance)
        )
    return sorted(ranks, key=lambda rank: -rank.score)


def _followed(learner: Learner, box_px: np.ndarray, drawn_on: int) -> np.ndarray:
    """(T, D) the pixels of a box that stays on what it held in frame `drawn_on`."""
    frames = learner.frames
    width, height = np.maximum(np.round(box_px[2:] - box_px[:2]).astype(int), SMALLEST_SIDE_PX).tolist()
    drawn = np.array([*(box_px[:2] + box_px[2:] - 1) / 2, 0])
    poses, side_px = np.tile(drawn, (len(frames), 1)), min(width, height)
    poses = learner.align(poses, side_px, drawn_on, min(learner.footage.size_px) // 4)
    # Alignment may slide all patches towards a livelier neighbour: put them back on what was drawn.
    poses += drawn - poses[drawn_on]
    longest = max(width, height)
    left, top = (longest - width) // 2, (longest - height) // 2
    return cut(frames, poses, longest)[:, top : top + height, left : left + width].reshape(len(frames), -1)
