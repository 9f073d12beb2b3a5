"""Finding, false alarms and sync on unlabelled clips, each of which shows the source of its own sound.

Usage: python -m benchmarks.accuracy FOLDER [--development]

FOLDER holds the clips and `clips.json`, which gives each one's id, group and source. A third of the sources
are put aside, and only those are scored unless `--development` asks for the others.
"""

import argparse
import hashlib
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import engine
from engine.audio.features import SAMPLE_RATE_HZ, describe_spectra, measure_spectra
from engine.methods.synchrony.analysis import NAME, score
from engine.methods.synchrony.settings import SynchronySettings
from engine.models import YUNET, find
from engine.progress import ignore
from engine.sync.measure import Measurement, measure_sync
from engine.vision.chunks import extracting
from engine.vision.detection import face_detector

OTHER_SOUNDS = 4
SHIFTS_S = (0.3, 0.95)
RIGHT_MS = 200


def is_put_aside(entry: dict) -> bool:
    """By repository, as clips from one are often cut from one video."""
    return int(hashlib.sha1(entry["source"].partition(":")[0].encode()).hexdigest(), 16) % 3 == 0


def outcomes(video: Path, others: list[Path], shift_s: float) -> dict[str, list[bool]]:
    cv2.setNumThreads(1)
    clip, settings = engine.open_clip(video), SynchronySettings()
    with extracting(clip, face_detector(find(YUNET).path), ignore) as made:
        chunks = list(made)

    def heard_with(other: engine.Clip) -> Measurement:
        sound = np.resize(other.sound(SAMPLE_RATE_HZ), round(clip.duration_s * SAMPLE_RATE_HZ))
        audio = describe_spectra(np.vstack(list(measure_spectra([sound]))), clip.start_s, chunks[0].rate_hz)
        with threadpool_limits(1):
            return measure_sync(score(chunks, audio, settings), NAME, settings.false_alarm_rate)

    own, moved = heard_with(clip), heard_with(replace(clip, sound_delay_s=shift_s)).offset
    is_right = moved.offset_ms is not None and abs(moved.offset_ms - 1000 * shift_s) <= RIGHT_MS
    is_wrong = moved.confident and not is_right
    return {
        "found": [own.is_linked],
        "false alarm": [heard_with(engine.open_clip(other)).is_linked for other in others],
        "right": [is_right],
        "sure+right": [moved.confident and is_right],
        "sure+wrong": [is_wrong],
        "and as far out before the shift": (
            [abs(moved.offset_ms - 1000 * shift_s - own.offset.offset_ms) < RIGHT_MS / 2] if is_wrong else []
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    entries = json.loads((arguments.folder / "clips.json").read_text())
    entries = [entry for entry in entries if is_put_aside(entry) != arguments.development]
    for group in sorted({entry["group"] for entry in entries}, reverse=True):
        videos = [arguments.folder / f"{entry['id']}.mp4" for entry in entries if entry["group"] == group]
        random = np.random.default_rng(0)
        others = [random.permutation([v for v in videos if v != video])[:OTHER_SOUNDS] for video in videos]
        shifts_s = random.uniform(*SHIFTS_S, len(videos)) * random.choice([-1, 1], len(videos))
        with ProcessPoolExecutor() as pool:
            rows = list(pool.map(outcomes, videos, others, shifts_s.tolist()))
        cases = {name: [case for row in rows for case in row[name]] for name in rows[0]}
        print(f"{group:7}", *(f"{name} {sum(each)} of {len(each)};" for name, each in cases.items()))


if __name__ == "__main__":
    main()
