"""How often a picture and a sound that do not belong together are said to, at lengths from 3 s to 10 minutes.

Usage: python -m benchmarks.calibration [VIDEO ...] [--pairs 300 ...]

Without videos, scenes are generated. Each video's first stretch is measured once. A pair joins pieces of
pictures to the sounds of other videos, shot after shot, until it is as long as asked.
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

import engine
from engine.features.hearing import RATE_HZ, Hearing, listen
from engine.features.stretch import analysis_rate_hz, stretches
from engine.methods.synchrony.chance import combined_p
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.search import lag_prior, lags_for, search_lags
from engine.methods.synchrony.settings import SynchronySettings
from engine.methods.synchrony.watching import find_places
from engine.progress import ignore
from engine.scenes import KINDS, Scene

RATES = (0.1, 0.05, SynchronySettings().false_alarm_rate)


def measure(video: Path) -> tuple[Places, Hearing]:
    clip = engine.open_clip(video)
    hearing = listen(clip, analysis_rate_hz(clip), ignore)
    return find_places(next(stretches(clip)), hearing), hearing


def mismatched(seen: tuple[Places, Hearing], heard: Hearing, longest_s: float) -> tuple[float, float]:
    """The length and the surprise of one picture with another's sound."""
    places, own = seen
    length_s = min(longest_s, len(places.times_s) / places.rate_hz, len(heard.series) / RATE_HZ)
    voice = heard.voice_odds(0, length_s) / own.voice_odds(*places.times_s[[0, -1]])
    prior = places.prior * np.where(places.is_mouth, voice, 1).astype(np.float32)
    places = replace(places.during(slice(int(length_s * places.rate_hz))), prior=prior)
    heard = replace(heard, series=heard.series[: int(length_s * RATE_HZ)])
    lags_s = lags_for(min(2, length_s / 2), places.rate_hz)
    return length_s, search_lags(places, heard, lags_s).surprise(lag_prior(lags_s))


def show(name: str, clips: list[list[float]]) -> None:
    p_values = np.array([combined_p(surprises) for surprises in clips])
    print(f"{name:14}{len(clips):6}", *(f"{np.mean(p_values <= rate):8.3f}" for rate in RATES), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path)
    parser.add_argument("--pairs", type=int, default=1000, help="of whole clips; half as many of 3 s")
    arguments = parser.parse_args()
    random = np.random.default_rng()
    with tempfile.TemporaryDirectory() as folder:
        seeds = random.integers(10**6, size=33).tolist()
        scenes = [
            Scene(list(KINDS)[k % len(KINDS)], seed, size_px=(480, 270)) for k, seed in enumerate(seeds)
        ]
        videos = arguments.videos or (scene.write(Path(folder) / f"{scene.seed}.mp4") for scene in scenes)
        measured = [measure(video) for video in videos]

    pairs = random.permutation(list(permutations(range(len(measured)), 2)))[: arguments.pairs]
    print(f"{'stated rate':14}{'pairs':>6}", *(f"{rate:8.3f}" for rate in RATES))
    show("3 s", [[mismatched(measured[i], measured[j][1], 3)[1]] for i, j in pairs[::2]])
    lengths_s, surprises = np.array([mismatched(measured[i], measured[j][1], np.inf) for i, j in pairs]).T
    show(f"{lengths_s.min():.0f} to {lengths_s.max():.0f} s", [[each] for each in surprises])
    for minutes in (1, 10):
        shots = round(60 * minutes / lengths_s.mean())
        show(f"{minutes} min", [random.choice(surprises, shots).tolist() for _ in range(2000)])


if __name__ == "__main__":
    main()
