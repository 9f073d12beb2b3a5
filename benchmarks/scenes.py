"""Masks, boxes, identities, who sounds when and events, on generated scenes with exact truth.

Usage: python -m benchmarks.scenes [--count 2] [--seed 9000] [NAME ...]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import engine
from engine.evaluation.metrics import iou
from engine.results import Location
from engine.scenes import KINDS, Scene

SIZE_PX = (320, 180)
MISHAPS = {
    "pause": {"pause_s": 3.5},
    "occlusion": {"occlusion_s": 4.5},
    "absence": {"absence_s": 4.0},
    "camera": {"pan": 1.0, "zoom": 1.0},
    "cut": {"cut_s": 5.0},
}
EVENT_S = 0.03
SINGLES = ("talker", "ball", "drummer")
FIGURES = ("mask IoU", "box IoU", "swaps", "who when", "count", "events")


def scenes_for(name: str, count: int, seed: int) -> list[Scene]:
    """`count` scenes of a kind, or of each one-source kind with a mishap."""
    kinds, changes = ((name,), {}) if name in KINDS else (SINGLES, MISHAPS[name])
    seed += 100 * [*KINDS, *MISHAPS].index(name)
    return [Scene(kind, seed + index, duration_s=10, **changes) for kind in kinds for index in range(count)]


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis. Two missing boxes agree, and one alone scores 0."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    overlap = sides.clip(0).prod(-1)
    areas = sum((box[..., 2:] - box[..., :2]).prod(-1) for box in (first, second))
    return np.nan_to_num(overlap / (areas - overlap)) + (np.isnan(first[..., 0]) & np.isnan(second[..., 0]))


def figures(scene: Scene, location: Location) -> list[float]:
    """`FIGURES` for one scene. A source that was not found scores 0, and NaN means not applicable."""
    times_s, sources = scene.times_s[2::5].tolist(), location.sources
    right_count = float(len(sources) == scene.source_count)
    true_boxes = np.array([scene.boxes_at(time_s) for time_s in times_s])
    boxes = np.array([[source.box_at(t) or [np.nan] * 4 for source in sources] for t in times_s])
    overlaps = box_iou(true_boxes[:, :, None], boxes.reshape(len(times_s), 1, len(sources), 4))
    pairs = dict(zip(*linear_sum_assignment(overlaps.mean(0), maximize=True), strict=True))
    mask_ious, who_right = [], []
    for time_s in times_s:
        sounding = np.flatnonzero(scene.sounding_at(time_s))
        for index, mask in zip(sounding, scene.masks_at(time_s, SIZE_PX)[sounding], strict=True):
            if mask.any():
                mask_ious.append(
                    iou(mask, sources[pairs[index]].mask_at(time_s, SIZE_PX)) if index in pairs else 0
                )
        heard = {number for number, source in enumerate(sources) if source.sounds_at(time_s)}
        who_right.append(heard == {pairs.get(index) for index in sounding})
    if not scene.source_count:
        return [np.nan, np.nan, np.nan, float(np.mean(who_right)), right_count, np.nan]
    # A swap: a track that lies well on one true source comes to lie well on another.
    owners = [
        track.argmax(1)[(track.max(1) > 0.5) & ((track > 0.2).sum(1) == 1)]
        for track in overlaps.transpose(2, 0, 1)
    ]
    swaps = sum(np.count_nonzero(np.diff(owner)) for owner in owners)
    box = sum(overlaps[:, index, number].mean() for index, number in pairs.items()) / scene.source_count
    events = [
        index in pairs
        and any(abs(onset_s - true_s) <= EVENT_S for onset_s, _ in sources[pairs[index]].events_s)
        for index, onsets_s in enumerate(scene.onsets_s)
        for true_s in onsets_s
    ]
    return [
        float(np.mean(mask_ious)),
        box,
        swaps,
        float(np.mean(who_right)),
        right_count,
        float(np.mean(events)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*KINDS, *MISHAPS], help=" ".join([*KINDS, *MISHAPS]))
    parser.add_argument("--count", type=int, default=2, help="seeds for each kind")
    parser.add_argument("--seed", type=int, default=9000, help="the first")
    parser.add_argument("--each", action="store_true", help="also print each scene's figures")
    arguments = parser.parse_args()

    def show(name: str, rows: list[list[float]]) -> None:
        means = np.ma.masked_invalid(rows).mean(0).filled(np.nan)
        print(f"{name:16}{len(rows):7}", *(f"{figure:9.2f}" for figure in means), flush=True)

    print(f"{'scenes':>23}", *(f"{name:>9}" for name in FIGURES))
    every = []
    for name in arguments.names:
        rows = []
        for scene in scenes_for(name, arguments.count, arguments.seed):
            with tempfile.TemporaryDirectory() as folder:
                rows.append(
                    figures(scene, engine.track(scene.write(Path(folder) / "scene.mp4"), masks="rough"))
                )
            if arguments.each:
                show(f"  {scene.kind} {scene.seed}", rows[-1:])
        show(name, rows)
        every += rows
    show("all", every)


if __name__ == "__main__":
    main()
