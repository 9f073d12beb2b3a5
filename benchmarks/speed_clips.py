"""The clips that are timed."""

from __future__ import annotations

import secrets
import subprocess
from pathlib import Path

from benchmarks.speed_features import OFFSET_MS
from engine.scenes import Scene

# Name: seconds, size, frames a second and Mbit/s.
CLIPS = {
    "warm-up": (3, (320, 180), 30, 1),
    "360p": (3, (640, 360), 30, 1),
    "720p": (10, (1280, 720), 30, 5),
    "1080p": (60, (1920, 1080), 30, 10),
    "1080p-long": (600, (1920, 1080), 30, 10),
    "4k": (10, (3840, 2160), 60, 45),
    "360p-hour": (3600, (640, 360), 30, 1),
    "1080p-hour": (3600, (1920, 1080), 30, 10),
}
LONGEST_DRAWN_S = 15  # a longer clip repeats this much


def ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def make_clip(name: str, folder: Path) -> Path:
    """A fresh scene as a camera would encode it: H.264 High with B-frames, and two audio tracks."""
    seconds, size_px, fps, mbit_s = CLIPS[name]
    drawn_s = min(seconds, LONGEST_DRAWN_S)
    clip, once = folder / f"{name}.mp4", folder / f"{size_px[1]}p-{drawn_s}s.mov"
    if not once.exists():
        scene = Scene("talker", secrets.randbelow(10**6), drawn_s, size_px, fps, offset_ms=OFFSET_MS)
        coding = ["-preset", "veryfast", "-b:v", f"{mbit_s}M", "-g", 2 * fps, "-c:a", "pcm_s16le"]
        ffmpeg("-i", scene.write(folder / "drawn.mp4"), "-t", drawn_s, *coding, once)
    if not clip.exists():
        tracks = ["-map", "0", "-map", "0:a", "-aac_coder", "fast"]
        ffmpeg("-stream_loop", -1, "-i", once, "-t", seconds, *tracks, "-c:v", "copy", clip)
        # The same sound from a recorder that started two seconds earlier.
        ffmpeg("-i", clip, "-vn", "-af", "adelay=2000", "-ar", 44_100, clip.with_suffix(".wav"))
    return clip
