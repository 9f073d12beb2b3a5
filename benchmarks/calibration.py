"""How often a picture and a sound that do not belong together are said to, at lengths from 3 s to 10 minutes.

Usage: python -m benchmarks.calibration [VIDEO ...] [--pairs 500 500 200 50]

Without videos, scenes are generated. Each video's first stretch is measured once. For each pair the videos
are dealt into two halves: one gives shots, cut together, and the other gives sounds, end to end.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import engine
from engine.features.hearing import RATE_HZ, TIMBRE_RATE_HZ, Hearing, listen
from engine.features.stretch import analysis_rate_hz, stretches
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.search import SHORTEST_SHOT_S
from engine.methods.synchrony.settings import SynchronySettings
from engine.methods.synchrony.trial import Trial
from engine.methods.synchrony.watching import find_places
from engine.progress import ignore
from engine.scenes import KINDS, Scene

LENGTHS_S = (3, 10, 60, 600)
RATES = (0.1, 0.05, SynchronySettings().false_alarm_rate)
_measured: list[tuple[Places, Hearing]] = []


def measure(video: Path) -> tuple[Places, Hearing]:
    clip = engine.open_clip(video)
    hearing = listen(clip, analysis_rate_hz(clip), ignore)
    return find_places(next(stretches(clip)), hearing), hearing


def end_to_end(sounds: list[Hearing], length_s: int) -> Hearing:
    def joined(name: str, rate_hz: int) -> np.ndarray:
        steps = rate_hz // TIMBRE_RATE_HZ
        parts = [getattr(each, name)[: len(each.timbre) * steps] for each in sounds]
        return np.concatenate(parts)[: length_s * rate_hz]

    fine, coarse = ("series", "loudness"), ("timbre", "low_share")
    return Hearing(0, *(joined(name, RATE_HZ) for name in fine), *(joined(n, TIMBRE_RATE_HZ) for n in coarse))


def false_alarms(length_s: int) -> list[bool]:
    """Whether one fresh mismatched pair is said to have a source, at each of `RATES`."""
    random, half = np.random.default_rng(), len(_measured) // 2
    order = random.permutation(len(_measured))
    heard = end_to_end([_measured[k][1] for k in random.choice(order[:half], length_s)], length_s)
    trial, start_s = Trial(heard, min(SynchronySettings().max_offset_s, length_s / 2), 25), 0.0
    while length_s - start_s > 1.1 * SHORTEST_SHOT_S:
        places, own = _measured[random.choice(order[half:])]
        own_voice = own.voice_odds(*places.times_s[[0, -1]])
        places = places.during(slice(int((length_s - start_s) * places.rate_hz)))
        times_s = places.times_s - places.times_s[0] + start_s
        voice = np.where(places.is_mouth, heard.voice_odds(*times_s[[0, -1]]) / own_voice, 1)
        trial.examine(replace(places, times_s=times_s, prior=places.prior * voice.astype(np.float32)))
        start_s += places.duration_s
    return [trial.verdict(rate)[0] for rate in RATES]


def start_worker(measured: list[tuple[Places, Hearing]]) -> None:
    _measured[:] = measured
    threadpool_limits(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path)
    parser.add_argument(
        "--pairs", type=int, nargs="+", default=[500, 500, 200, 50], help=f"of {LENGTHS_S} seconds"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seeds = np.random.default_rng().integers(10**6, size=32).tolist()
        scenes = [
            Scene(list(KINDS)[k % len(KINDS)], seed, size_px=(480, 270)) for k, seed in enumerate(seeds)
        ]
        videos = arguments.videos or (scene.write(Path(folder) / f"{scene.seed}.mp4") for scene in scenes)
        measured = [measure(video) for video in videos]

    print(f"{'stated rate':14}{'pairs':>6}", *(f"{rate:8.3f}" for rate in RATES))
    with Pool(os.cpu_count(), start_worker, [measured]) as pool:
        for length_s, count in zip(LENGTHS_S, arguments.pairs, strict=False):
            shares = np.mean(pool.map(false_alarms, [length_s] * count, 1), axis=0)
            print(f"{f'{length_s} s':14}{count:6}", *(f"{share:8.3f}" for share in shares), flush=True)


if __name__ == "__main__":
    main()
