"""Line up a separate recorder's file with ten minutes of a camera's sound, and check the repaired file.

Usage: python -m benchmarks.recorder [--minutes 10] [SOUND ...]

What is played is generated, or else joined from the sound of the videos that are given.
"""

from __future__ import annotations

import argparse
import tempfile
import time
import wave
from pathlib import Path

import numpy as np
from scipy import signal

import engine
from engine.media.encode import write_video
from engine.storage.cache import NO_CACHE, use_cache

RATE_HZ, RECORDER_RATE_HZ = 48_000, 44_100
LEAD_S, SPEED = 183.4567, 1 + 100e-6


def events(length_s: float, seed: int) -> np.ndarray:
    """Bursts of coloured noise, at about the pace of syllables."""
    random, sound = np.random.default_rng(seed), np.zeros(round(length_s * RATE_HZ), np.float32)
    for first in random.integers(len(sound), size=round(3 * length_s)):
        burst = sound[first : first + random.integers(RATE_HZ // 20, RATE_HZ // 4)]
        colour = signal.butter(2, random.uniform(400, 3000), fs=RATE_HZ)
        burst += signal.lfilter(*colour, random.normal(0, 0.3, len(burst))) * np.linspace(1, 0, len(burst))
    return sound


def across_a_room(sound: np.ndarray, seed: int = 0) -> np.ndarray:
    """With 0.8 s of reverberation 3 dB above the direct sound, and other events and hiss 10 dB under both."""
    random, count = np.random.default_rng(seed), round(0.8 * RATE_HZ)
    room = random.normal(size=count) * np.logspace(0, -3, count) * (np.arange(count) > 0.003 * RATE_HZ)
    room *= 10 ** (3 / 20) / np.linalg.norm(room)
    room[0] = 1
    heard = signal.oaconvolve(sound, room.astype(np.float32))[: len(sound)]
    others = events(len(sound) / RATE_HZ, seed + 100)
    noise = others / others.std() + random.standard_normal(len(sound), np.float32)
    return 0.5 * (heard + noise * heard.std() * 10 ** (-10 / 20) / noise.std())


def write_camera(path: Path, sound: np.ndarray) -> Path:
    frames = ((k / 5, np.full((36, 64), k % 256, np.uint8)) for k in range(round(5 * len(sound) / RATE_HZ)))
    return write_video(path, frames, [sound], fps=5)


def write_recorder(path: Path, sound: np.ndarray, speed: float = 1.0, noise: float = 0.002) -> Path:
    """A 44.1 kHz WAV in which everything takes `speed` times as long."""
    random, step = np.random.default_rng(0), RATE_HZ / RECORDER_RATE_HZ / speed
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RECORDER_RATE_HZ, 0, "NONE", ""))
        for first in range(0, count := int((len(sound) - 1) / step), 1 << 20):
            places = np.arange(first, min(first + (1 << 20), count)) * step
            before, past = places.astype(int), places % 1
            samples = (
                sound[before] * (1 - past) + sound[before + 1] * past + random.normal(0, noise, len(places))
            )
            file.writeframes((32767 * samples.clip(-1, 1)).astype("<i2").tobytes())
    return path


def errors_ms(sound: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How late the sound is in each ten seconds."""
    windows = (
        each[: len(truth) // RATE_HZ // 10 * 10 * RATE_HZ].reshape(-1, 10 * RATE_HZ)
        for each in (sound, truth)
    )
    lags = [signal.correlate(one, other, "same").argmax() for one, other in zip(*windows, strict=True)]
    return 1000 * (np.array(lags) / RATE_HZ - 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sounds", nargs="*", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    given = parser.parse_args()
    if given.sounds:
        played = np.concatenate([engine.open_clip(path).sound(RATE_HZ) for path in given.sounds])
    else:
        played = events(60 * given.minutes, seed=0)
    played = played[: round(60 * given.minutes * RATE_HZ)]
    recorded = np.concatenate([events(LEAD_S, seed=1), played, events(20, seed=2)])
    with tempfile.TemporaryDirectory() as folder, use_cache(NO_CACHE):
        camera = write_camera(Path(folder, "camera.mp4"), across_a_room(played))
        recorder = write_recorder(Path(folder, "recorder.wav"), recorded, SPEED)
        started_s, used_s = time.perf_counter(), time.process_time()
        offset = engine.measure_offset(camera, audio=recorder)
        took_s, used_s = time.perf_counter() - started_s, time.process_time() - used_s
        repaired = engine.repair(camera, Path(folder, "repaired.mp4"), offset=offset, audio=recorder)
        worst_ms = np.abs(errors_ms(engine.open_clip(repaired.path).sound(RATE_HZ), played)).max()
    print(f"{len(played) / RATE_HZ:.0f} s lined up in {took_s:.2f} s ({used_s:.2f} s of CPU) with decoding.")
    print(
        f"Drift {1e6 * offset.pieces[0].drift:.2f} ppm. The repaired file is at worst {worst_ms:.2f} ms out."
    )


if __name__ == "__main__":
    main()
