"""Time each feature through each interface, as a ratio to decoding the same file with FFmpeg on all cores.

Usage: python -m benchmarks.speed [FEATURE ...] [--clips 360p 720p] [--through python cli page]
"""

from __future__ import annotations

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil
from playwright.sync_api import Browser

import engine
from benchmarks.browser import Server, Visitor, chromium, serve
from benchmarks.memory import sampled_memory
from benchmarks.speed_clips import CLIPS, make_clip
from benchmarks.speed_features import FEATURES, Feature, write_inputs

SOUNDSIGHT = str(Path(sys.executable).with_name("soundsight"))
INTERFACES = ("python", "cli", "page")
SHORT_S = 600


def run(command: list[object], folder: Path) -> tuple[float, float, str]:
    """A command's seconds, peak MB and output."""
    settings = os.environ | {"SOUNDSIGHT_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": str(Path.cwd())}
    started_s = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), cwd=folder, env=settings, stdout=subprocess.PIPE, text=True
    )
    with sampled_memory(process) as samples_mb:
        output = process.communicate()[0]
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - started_s, max(samples_mb), output


def time_call(name: str, video: str, warm_up: str) -> None:
    """Print the seconds of a call in a process that has made it before, on another clip."""
    FEATURES[name].call(Path(warm_up))
    shutil.rmtree("out", ignore_errors=True)
    started_s = time.perf_counter()
    FEATURES[name].call(Path(video))
    print(time.perf_counter() - started_s)


@dataclass
class Timer:
    """Gives the seconds and the peak MB of a feature on one clip, or None if an interface lacks it."""

    video: Path
    warm_up: Path
    folder: Path
    closing: ExitStack

    def __post_init__(self) -> None:
        self._settled: dict[str, Visitor] = {}

    def __call__(self, name: str, interface: str) -> tuple[float, float] | None:
        feature = FEATURES[name]
        with tempfile.TemporaryDirectory(dir=self.folder) as temporary:
            write_inputs(folder := Path(temporary), self.video)
            if interface == "page":
                return None if feature.page is None else self._through_page(feature, folder, name)
            if not (feature.call if interface == "python" else feature.command):
                return None
            if feature.follows:
                shutil.copytree(self._analysed, folder / "cache", copy_function=os.link)
            if interface == "python":
                return self._through_python(name, folder)
            words = [*feature.command.split(), self.video, "--out", "out", "--quiet"]
            return run([SOUNDSIGHT, *words], folder)[:2]

    def _through_python(self, name: str, folder: Path) -> tuple[float, float]:
        code = "import sys; from benchmarks.speed import time_call; time_call(*sys.argv[1:])"
        _, peak_mb, output = run([sys.executable, "-c", code, name, self.video, self.warm_up], folder)
        return float(output), peak_mb

    def _through_page(self, feature: Feature, folder: Path, name: str) -> tuple[float, float]:
        """Downloads change nothing, so they share a visitor. Any other starts with no cached result."""
        server, browser = self._app
        shared = name.startswith("export:")
        with sampled_memory(server.process) as samples_mb:
            if not (visitor := self._settled.get(feature.page) if shared else None):
                visitor = Visitor(browser, server.url)
                seconds = visitor.seconds_to_result(feature.page, self.video)
                shown_s = time.perf_counter()
                visitor.wait_until_idle()
                seconds += (time.perf_counter() - shown_s) * feature.until_idle
                visitor.player.locator("video").first.evaluate("(video) => video.pause()")
            if feature.act:
                started_s = time.perf_counter()
                feature.act(visitor, folder)
                seconds = time.perf_counter() - started_s
        if shared:
            self._settled[feature.page] = visitor
        else:
            visitor.context.close()
        return seconds, max(samples_mb)

    @cached_property
    def _analysed(self) -> Path:
        """A cache with the clip's result and its rough masks."""
        (folder := self.folder / "analysed").mkdir()
        self._through_python("locate+masks", folder)
        return folder / "cache"

    @cached_property
    def _app(self) -> tuple[Server, Browser]:
        """With workers that have analysed other clips before."""
        server = self.closing.enter_context(serve(self.folder / "data", local=1, workers=2))
        browser = self.closing.enter_context(chromium())
        for _ in range(2):
            visitor = Visitor(browser, server.url)
            visitor.seconds_to_result("", self.warm_up)
            visitor.context.close()
        return server, browser


def time_clip(clip: str, names: list[str], interfaces: list[str], kept: Path) -> None:
    video = make_clip(clip, kept)
    with ExitStack() as closing:
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory()))
        timer = Timer(video, make_clip("warm-up", kept), folder, closing)
        length_s, decoding = CLIPS[clip][0], ["ffmpeg", "-v", "error", "-i", video, "-f", "null", "-"]
        decodes_s = [min(run(decoding, folder)[0] for _ in range(3 if length_s <= 10 else 1))]
        print(f"\n{f'{clip}: decoded in {decodes_s[0]:.2f} s':34}", *(f"{each:>18}" for each in interfaces))
        for name in names:
            if length_s <= (FEATURES[name].longest_s or length_s):
                timed = [timer(name, interface) for interface in interfaces]
                if length_s <= SHORT_S:  # a shared machine's pace drifts from minute to minute
                    decodes_s.append(run(decoding, folder)[0])
                decode_s = statistics.median(decodes_s[-3:])
                cells = [f"{each[0] / decode_s:.2f}× {each[1]:4.0f} MB" if each else "–" for each in timed]
                print(f"{name:34}", *(f"{each:>18}" for each in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=list(FEATURES), help=" ".join(FEATURES))
    parser.add_argument("--clips", nargs="+", choices=CLIPS, default=["360p", "720p"])
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--keep", type=Path, help="keep the clips in this folder, and reuse them")
    arguments = parser.parse_args()
    os.environ["SOUNDSIGHT_MASKS"] = "rough"
    compileall.compile_dir(Path(engine.__file__).parent, quiet=1)  # as installing it does
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        help_s, numpy_s = (
            min(run(command, folder)[0] for _ in range(5))
            for command in ([SOUNDSIGHT, "--help"], [sys.executable, "-c", "import numpy"])
        )
        print(f"--help takes {help_s / numpy_s:.2f} times as long as importing NumPy.")
        for clip in arguments.clips:
            time_clip(clip, arguments.features, arguments.through, folder)


if __name__ == "__main__":
    main()
