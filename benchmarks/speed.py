"""Time each feature through each interface, as a ratio to decoding the same file with FFmpeg on all cores.

Usage: python -m benchmarks.speed [FEATURE ...] [--clips 360p 720p] [--through python cli page]
"""

from __future__ import annotations

import argparse
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.browser import Server, Visitor, chromium, serve
from benchmarks.speed_features import FEATURES, OFFSET_MS, Feature, write_inputs
from engine.scenes import Scene

# Name: seconds, size, frames a second and Mbit/s.
CLIPS = {
    "360p": (3, (640, 360), 30, 1),
    "720p": (10, (1280, 720), 30, 5),
    "1080p": (60, (1920, 1080), 30, 10),
    "1080p-long": (600, (1920, 1080), 30, 10),
    "4k": (10, (3840, 2160), 60, 45),
    "1080p-hour": (3600, (1920, 1080), 30, 10),
}
LONGEST_DRAWN_S = 15  # a longer clip repeats this much
SOUNDSIGHT = str(Path(sys.executable).with_name("soundsight"))
_until_exit = ExitStack()


def ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def make_clip(name: str, folder: Path) -> Path:
    """A fresh scene, encoded as a camera would: H.264 High with B-frames, at a camera's bit rate."""
    seconds, size_px, fps, mbit_s = CLIPS[name]
    clip, once = folder / f"{name}.mp4", folder / f"{size_px[1]}p.once.mp4"
    if not once.exists():
        drawn_s = min(seconds, LONGEST_DRAWN_S)
        scene = Scene("talker", secrets.randbelow(10**6), drawn_s, size_px, fps, offset_ms=OFFSET_MS)
        rate = ["-b:v", f"{mbit_s}M", "-g", 2 * fps]
        ffmpeg(
            "-i",
            scene.write(folder / "drawn.mp4"),
            "-preset",
            "veryfast",
            *rate,
            "-c:a",
            "pcm_s16le",
            "-f",
            "mov",
            once,
        )
    if not clip.exists():
        ffmpeg("-stream_loop", -1, "-i", once, "-t", seconds, "-c:v", "copy", clip)
    return clip


@contextmanager
def peak_memory(root: psutil.Process) -> Iterator[list[float]]:
    """Samples, in MB, of the resident memory of a process and all of its children."""
    samples, stop = [0.0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                samples.append(sum(each.memory_info().rss for each in (root, *root.children(True))) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        stop.set()


def run(command: list[object], folder: Path) -> tuple[float, float, str]:
    """A command's seconds, peak MB and output."""
    settings = os.environ | {"SOUNDSIGHT_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": str(Path.cwd())}
    started_s = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), cwd=folder, env=settings, stdout=subprocess.PIPE, text=True
    )
    with peak_memory(process) as samples:
        output = process.communicate()[0]
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - started_s, max(samples), output


def through_cli(name: str, video: Path, folder: Path) -> tuple[float, float]:
    return run([SOUNDSIGHT, *FEATURES[name].command.split(), video, "--out", "out", "--quiet"], folder)[:2]


def through_python(name: str, video: Path, folder: Path) -> tuple[float, float] | None:
    if FEATURES[name].call is None:
        return None
    code = "import sys; from benchmarks.speed import time_call; time_call(*sys.argv[1:])"
    _, peak_mb, output = run([sys.executable, "-c", code, name, video], folder)
    return float(output), peak_mb


def time_call(name: str, video: str) -> None:
    """Print the seconds of a call in a process that has made it before, on another clip."""
    warm_up = Scene("talker", duration_s=3, size_px=(320, 180)).write("warm-up.mp4")
    FEATURES[name].call(warm_up, Path.cwd())
    shutil.rmtree("out", ignore_errors=True)
    started_s = time.perf_counter()
    FEATURES[name].call(Path(video), Path.cwd())
    print(time.perf_counter() - started_s)


@cache
def warm_app() -> tuple[Server, Browser]:
    """One app for the whole run, whose workers have analysed other clips before."""
    folder = Path(_until_exit.enter_context(tempfile.TemporaryDirectory()))
    server = _until_exit.enter_context(serve(folder / "data", local=1, workers=2))
    browser = _until_exit.enter_context(chromium())
    for seed in range(3):
        visitor = Visitor(browser, server.url)
        visitor.seconds_to_result("", Scene("talker", seed, 3, (320, 180)).write(folder / "warm-up.mp4"))
        visitor.context.close()
    return server, browser


def through_page(name: str, video: Path, folder: Path) -> tuple[float, float] | None:
    """From the upload until the result plays, or from the visitor's first move until its outcome shows."""
    feature = FEATURES[name]
    if feature.page is None:
        return None
    server, browser = warm_app()
    visitor = Visitor(browser, server.url)  # a new visitor has no cached result
    with closing(visitor.context), peak_memory(server.process) as mb:
        seconds = visitor.seconds_to_result(feature.page, video)
        visitor.wait_until_idle()
        if feature.act:
            visitor.player.locator("video").first.evaluate("(video) => video.pause()")
            started_s = time.perf_counter()
            feature.act(visitor, folder)
            seconds = time.perf_counter() - started_s
    return seconds, max(mb)


INTERFACES = {"python": through_python, "cli": through_cli, "page": through_page}


def cell(name: str, feature: Feature, interface: str, video: Path, analysed: Path, decode_s: float) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_inputs(folder)
        if feature.follows:
            if not (analysed / "cache").exists():
                through_cli("locate:synchrony", video, analysed)
            shutil.copytree(analysed / "cache", folder / "cache")
        measured = INTERFACES[interface](name, video, folder)
    return "–" if measured is None else f"{measured[0] / decode_s:.2f}× {measured[1]:4.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=list(FEATURES), help=" ".join(FEATURES))
    parser.add_argument("--clips", nargs="+", choices=CLIPS, default=list(CLIPS)[:-1])
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--keep", type=Path, help="keep the clips in this folder, and reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        help_s, numpy_s = (
            min(run(command, folder)[0] for _ in range(5))
            for command in ([SOUNDSIGHT, "--help"], [sys.executable, "-c", "import numpy"])
        )
        print(f"--help takes {help_s / numpy_s:.2f} times as long as importing NumPy.")
        for clip in arguments.clips:
            video, analysed = make_clip(clip, folder), Path(tempfile.mkdtemp(dir=temporary))
            decode_s = run(["ffmpeg", "-v", "error", "-i", video, "-f", "null", "-"], folder)[0]
            print(
                f"\n{f'{clip}: decoded in {decode_s:.2f} s':34}",
                *(f"{each:>18}" for each in arguments.through),
            )
            for name in arguments.features:
                feature = FEATURES[name]
                if CLIPS[clip][0] <= (feature.longest_s or CLIPS[clip][0]):
                    cells = [
                        cell(name, feature, each, video, analysed, decode_s) for each in arguments.through
                    ]
                    print(f"{name:34}", *(f"{each:>18}" for each in cells), flush=True)


if __name__ == "__main__":
    with _until_exit:
        main()
