"""Offsets, drift and jumps on generated scenes with exact truth.

Usage: python -m benchmarks.sync [--seed 7000] [--count 1] [fine] [paper] [changing]
"""

import argparse
import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import engine
from engine.scenes import SOUND_RATE_HZ, Scene
from engine.sync.verdict import verdict

KINDS = ("talker", "ball", "drummer", "duet")
FRAME_RATES = (24, 25, 30, 60)
PAPER_SHIFTS = (44, -14, 41, -6)
CHANGES = {
    "0.1% over ten minutes": {"duration_s": 600, "drift": 0.001},
    "4% over one minute": {"duration_s": 60, "drift": 0.04},
    "a jump of 300 ms": {"duration_s": 60, "jump": (33.3, 300)},
}
CHECK_S = 2


def fine(video: Path, seed: int, count: int) -> None:
    random, errors_ms, covered = np.random.default_rng(seed), {kind: [] for kind in KINDS}, []
    for index, (kind, fps, _) in enumerate(itertools.product(KINDS, FRAME_RATES, range(count))):
        scene = Scene(kind, seed + index, fps=fps, offset_ms=random.uniform(-900, 900))
        offset = engine.measure_offset(scene.write(video))
        errors_ms[kind].append(offset.offset_ms - scene.offset_ms)
        covered.append(offset.confident and offset.interval_ms[0] <= scene.offset_ms <= offset.interval_ms[1])
    for kind, errors in {**errors_ms, "all": np.concatenate(list(errors_ms.values()))}.items():
        print(f"{kind:8} median error {np.median(np.abs(errors)):4.1f} ms, bias {np.mean(errors):+5.1f} ms")
    print(f"confident, with the truth in the interval: {sum(covered)} of {len(covered)}")


def paper(video: Path, seed: int, count: int) -> None:
    for index, (kind, frames) in enumerate(zip(KINDS, PAPER_SHIFTS, strict=True)):
        Scene(kind, seed + index, duration_s=10, offset_ms=40 * frames).write(video)
        found = {name: engine.measure_offset(video, method=name).offset_ms for name in ("synchrony", "cca")}
        print(f"{kind:8} {frames:+3} frames:", *(f"{name} {ms / 40:+.1f}" for name, ms in found.items()))


def changing(video: Path, seed: int, count: int) -> None:
    for index, (name, change) in enumerate(CHANGES.items()):
        scene = Scene(KINDS[index], seed + index, size_px=(320, 180), offset_ms=-120, **change)
        offset = engine.measure_offset(scene.write(video))
        print(f"{name}: {verdict(offset).headline}")
        if offset.confident:
            repaired = engine.repair(video, video.with_stem("repaired"), offset=offset)
            left_ms = offsets_left_ms(repaired.path, replace(scene, offset_ms=0, drift=0, jump=None))
            jumps = "".join(f", jump at {piece.start_s:.2f} s" for piece in offset.pieces[1:])
            print(f"  after repair: worst {np.abs(left_ms).max():.0f} ms in {len(left_ms)} windows{jumps}")


def offsets_left_ms(repaired: Path, in_sync: Scene) -> np.ndarray:
    """The repaired sound against the true one, window by window. The picture and the method play no part."""

    def loudness(blocks):
        each_ms = [np.abs(block).reshape(-1, SOUND_RATE_HZ // 1000).mean(axis=1) for block in blocks]
        return cv2.GaussianBlur(np.concatenate(each_ms)[:, None], (1, 0), 1, sigmaY=5)

    got, true = (
        loudness(engine.open_clip(repaired).sound_blocks(SOUND_RATE_HZ)),
        loudness(in_sync.sound_blocks()),
    )
    length, reach = 1000 * CHECK_S, 500
    # Sound that drifted past the file's end is gone, and no repair brings it back.
    firsts = range(reach, len(true) - 3 * length, length)
    matches = (
        cv2.matchTemplate(got[k - reach : k + length + reach], true[k : k + length], cv2.TM_CCOEFF_NORMED)
        for k in firsts
    )
    return np.array([match.argmax() - reach for match in matches])


def main() -> None:
    parts = {part.__name__: part for part in (fine, paper, changing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument(
        "--count", type=int, default=1, help="for fine: scenes of each kind at each frame rate"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.parts or parts:
            parts[name](Path(folder) / "scene.mp4", args.seed, args.count)


if __name__ == "__main__":
    main()
