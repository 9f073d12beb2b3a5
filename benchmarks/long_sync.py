"""Three jumps and a drift in twenty minutes of talkers, joined end to end.

Usage: python -m benchmarks.long_sync VIDEO... [--minutes 20]

Each video's picture is analysed once, and comes back as often as need be. Its own offset is taken out
first, as the joined clip would otherwise jump at every cut.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np

import engine
from benchmarks.fit import Sample, measure, shortened
from engine.audio.features import SAMPLE_RATE_HZ, describe_spectra, measure_spectra
from engine.methods.synchrony.analysis import NAME, score
from engine.methods.synchrony.settings import SynchronySettings
from engine.sync.measure import measure_sync
from engine.sync.model import OffsetModel
from engine.sync.plan import late_ms_at

SETTINGS = SynchronySettings()
LEVELS_S, JUMP_SHARES, DRIFT = (0.1, 0.5, -0.25, 1.2), (0.22, 0.51, 0.83), 0.0005


def offset_of(chunks: list, audio: object) -> engine.Offset:
    return measure_sync(score(chunks, audio, SETTINGS), NAME, SETTINGS.false_alarm_rate).offset


def in_sync_sound(sample: Sample, sound: np.ndarray) -> np.ndarray:
    own = offset_of([sample.chunk], sample.audio)
    late = round(own.offset_ms / 1000 * SAMPLE_RATE_HZ) if own.confident else 0
    steps = late + np.arange(round(len(sample.chunk) / sample.chunk.rate_hz * SAMPLE_RATE_HZ))
    return np.interp(steps, np.arange(len(sound)), sound / sound.std(), left=0, right=0)


def run(clips: list[tuple[Sample, np.ndarray]], length_s: float) -> None:
    chunks, sounds, start_s = [], [], 0.0
    for sample, sound in itertools.cycle([(sample, in_sync_sound(sample, sound)) for sample, sound in clips]):
        chunks.append(shortened(sample.chunk, len(sample.chunk), start_s))
        sounds.append(sound)
        if (start_s := start_s + len(sound) / SAMPLE_RATE_HZ) >= length_s:
            break
    truth = OffsetModel(0, LEVELS_S, tuple(start_s * share for share in JUMP_SHARES), DRIFT)
    sound = np.concatenate(sounds)
    heard_s = np.arange(len(sound)) / SAMPLE_RATE_HZ
    faulty = np.interp(heard_s - truth(heard_s - truth(heard_s)), heard_s, sound, left=0, right=0)
    spectra = measure_spectra(np.array_split(faulty.astype(np.float32), round(start_s)))

    started_s = time.process_time()
    offset = offset_of(chunks, describe_spectra(np.concatenate(list(spectra)), 0, 25))
    times_s = np.arange(0, start_s, 0.5)
    errors_ms = np.abs([late_ms_at(offset.pieces, time_s) for time_s in times_s] - 1000 * truth(times_s))
    print(f"confident: {offset.confident}; within 60 ms for {np.mean(errors_ms <= 60):.3f} of the time")
    print(
        "jumps at",
        [round(piece.start_s, 1) for piece in offset.pieces[1:]],
        "for",
        np.round(truth.jumps_s, 1),
    )
    print(f"{time.process_time() - started_s:.0f} s of processor time, without the picture")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    arguments = parser.parse_args()
    run(
        [(measure(video), engine.open_clip(video).sound()) for video in arguments.videos],
        60 * arguments.minutes,
    )


if __name__ == "__main__":
    main()
