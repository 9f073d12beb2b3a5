"""A simulated user strokes the largest error in hard scenes, three times. How good are the rough masks?

Usage: python -m benchmarks.correction [--count 12] [--seed 5000]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import engine
from engine.calls.correct import correct_frame
from engine.evaluation import Scores, mean_scores, reference_from_masks, score
from engine.evaluation.metrics import iou
from engine.results import Location
from engine.scenes import Scene
from engine.strokes import Stroke, stroke_mask

KINDS = ("talker", "drummer", "ball")
SIZE_PX = (320, 180)
STROKES = 3
Truth = dict[float, np.ndarray]


@dataclass(frozen=True)
class Trial:
    """One scene: `corrected` holds the result after each stroke, and the times are shares of `locate`'s."""

    truth: Truth
    automatic: Location
    corrected: list[Location]
    paper: Location
    frame_cost: float
    clip_cost: float


def masks_of(location: Location, truth: Truth) -> list[np.ndarray]:
    """The first source's masks at the truth's times."""
    source = next((source for source in location.sources if source.id == 1), None)
    return [source.mask_at(t, SIZE_PX) if source else np.zeros_like(mask) for t, mask in truth.items()]


def mean_iou(truth: Truth, masks: list[np.ndarray]) -> float:
    return float(np.mean(list(map(iou, truth.values(), masks))))


def stroke_on_largest_error(truth: Truth, masks: list[np.ndarray]) -> Stroke:
    """A line along the middle of the largest patch, in any frame, that is wrongly left out or taken in."""
    patches = []
    for (time_s, wanted), got in zip(truth.items(), masks, strict=True):
        for label, error in (("source", wanted & ~got), ("background", got & ~wanted)):
            # Slivers along an edge are no patch that a brush could fill.
            solid = cv2.morphologyEx(error.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            count, pieces, stats, _ = cv2.connectedComponentsWithStats(
                solid if solid.any() else error.view(np.uint8)
            )
            if count > 1:
                largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
                patches.append((stats[largest, cv2.CC_STAT_AREA], time_s, label, pieces == largest))
    _, time_s, label, patch = max(patches, key=lambda entry: entry[0])
    depth = cv2.distanceTransform(np.pad(patch, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    deep = np.argwhere(depth >= 0.5 * depth.max())
    along = deep @ np.linalg.svd(deep - deep.mean(0), full_matrices=False)[2][0]
    parts = [part for part in np.array_split(deep[np.argsort(along)], 7) if len(part)]
    points = [((part[depth[tuple(part.T)].argmax()] + 0.5)[::-1] / SIZE_PX).tolist() for part in parts]
    width = min(0.02, max(1, depth.max() - 1) / SIZE_PX[0])
    lines = (
        Stroke(time=time_s, label=label, points=points[first : first + count], width=width)
        for count in range(len(points), 0, -1)
        for first in range(len(points) - count + 1)
    )
    return next(line for line in lines if len(line.points) == 1 or patch[stroke_mask(line, SIZE_PX)].all())


def trials(count: int, seed: int) -> Iterator[Trial]:
    for index in range(count):
        scene = Scene(KINDS[index % len(KINDS)], seed + index, duration_s=10, hard=True)
        truth = {time_s: scene.masks_at(time_s, SIZE_PX)[0] for time_s in scene.times_s[2::5].tolist()}
        with tempfile.TemporaryDirectory() as folder:
            clip = engine.open_clip(scene.write(Path(folder) / "scene.mp4"))
            automatic, strokes, corrected, frame_s, clip_s = (
                engine.locate(clip, masks="rough"),
                [],
                [],
                [],
                [],
            )
            for _ in range(STROKES):
                strokes.append(stroke_on_largest_error(truth, masks_of([automatic, *corrected][-1], truth)))
                started_s = time.perf_counter()
                correct_frame(clip, strokes, strokes[-1].time, start=automatic)
                frame_s.append(time.perf_counter() - started_s)
                corrected.append(engine.correct(clip, strokes, start=automatic))
                clip_s.append(time.perf_counter() - started_s - frame_s[-1])
            paper = engine.correct(clip, strokes, start=automatic, way="paper")
        costs = (float(np.mean(seconds)) / automatic.seconds for seconds in (frame_s, clip_s))
        yield Trial(truth, automatic, corrected, paper, *costs)


def chart_scores(count: int = 12, seed: int = 5000) -> dict[str, Scores]:
    """The curves of the paper's third pair of charts: automatic against corrected."""
    scores: dict[str, list[Scores]] = {}
    for trial in trials(count, seed):
        reference = reference_from_masks(np.array(list(trial.truth)), trial.truth.values(), origin="scene")
        results = {
            "automatic": trial.automatic,
            "corrected": trial.corrected[-1],
            "corrected, the paper's way": trial.paper,
        }
        for name, location in results.items():
            scores.setdefault(name, []).append(score(reference, location))
    return {name: mean_scores(each) for name, each in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=12, help="scenes")
    parser.add_argument("--seed", type=int, default=5000, help="the first scene's")
    arguments = parser.parse_args()
    names = ["automatic", *(f"stroke {n + 1}" for n in range(STROKES)), "paper", "frame cost", "clip cost"]
    print(" " * 8, *(f"{name:>10}" for name in names))
    rows = []
    for index, trial in enumerate(trials(arguments.count, arguments.seed)):
        ours = [
            mean_iou(trial.truth, masks_of(one, trial.truth)) for one in (trial.automatic, *trial.corrected)
        ]
        # The paper's way gives a map, so it is allowed whichever threshold suits this scene best.
        maps = [cv2.resize(trial.paper.heat.at(time_s), SIZE_PX) for time_s in trial.truth]
        paper = max(mean_iou(trial.truth, [image >= level for image in maps]) for level in range(16, 256, 16))
        rows.append([*ours, paper, trial.frame_cost, trial.clip_cost])
        print(f"{KINDS[index % len(KINDS)]:8}", *(f"{figure:10.2f}" for figure in rows[-1]), flush=True)
    means = np.mean(rows, axis=0)
    print("mean    ", *(f"{figure:10.2f}" for figure in means))
    print(f"Error left, against the paper's way: {(1 - means[STROKES]) / (1 - means[STROKES + 1]):.2f}")


if __name__ == "__main__":
    main()
