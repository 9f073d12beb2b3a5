"""Tries the three claims of `appearance`'s paper on generated talkers who sway before a flickering screen.

Usage: python -m benchmarks.paper_claims [--count 6] [--seed 7000]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import engine
from engine.methods.appearance.ranking import rank_regions
from engine.scenes import Scene

PAUSE_S, COVER_S = (3.0, 6.0), (7.0, 8.0)


def appearance_figures(seed: int, folder: Path) -> dict[str, float]:
    scene = Scene("talker", seed, 10, (360, 240), pause_s=PAUSE_S[0], occlusion_s=COVER_S[0])
    clip = engine.open_clip(scene.write(folder / f"talker-{seed}.mp4"))
    times_s = scene.times_s[::3]
    truth = np.array([scene.boxes_at(time_s)[0] for time_s in times_s])

    def on_talker(**settings: object) -> np.ndarray:
        boxes = engine.track(clip, method="appearance", **settings).sources[0].boxes[::3]
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        return ((centres > truth[:, :2]) & (centres < truth[:, 2:])).all(axis=1)

    on = on_talker()
    x0, y0, x1, y1 = scene.boxes_at(1.0)[0]
    ranks = rank_regions(clip, [(x0, y0, x1, y1), (1 - x1, 0.15, 1 - x0, 0.6)], time_s=1.0)
    beats = {rank.index: rank.beats_chance for rank in ranks}
    return {
        "on the talker": on.mean(),
        "in the pause": on[(times_s >= PAUSE_S[0]) & (times_s < PAUSE_S[1])].mean(),
        "wholly hidden": on[(times_s >= COVER_S[0]) & (times_s < COVER_S[1])].mean(),
        "with one start": on_talker(starts=1).mean(),
        "talker ranked first": ranks[0].index == 0,
        "talker beats chance": beats[0],
        "screen beats chance": beats[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=6, help="talkers")
    parser.add_argument("--seed", type=int, default=7000, help="the first scene's")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [appearance_figures(arguments.seed + index, Path(folder)) for index in range(arguments.count)]
    for name in rows[0]:
        print(f"appearance, {name}: {np.mean([row[name] for row in rows]):.2f}")


if __name__ == "__main__":
    main()
