"""Seconds from starting the app for the first time until its demo plays.

Usage: python -m benchmarks.first_visit [SOUNDSIGHT]

Nothing is analysed, or compiled by numba, yet. With a fresh install's program, Python's compiling counts too.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.browser import Visitor, chromium, serve
from benchmarks.speed import SOUNDSIGHT


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else SOUNDSIGHT
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        os.environ["NUMBA_CACHE_DIR"] = folder
        started_s = time.perf_counter()
        with serve(Path(folder, "data"), [program, "app"], prepare_ahead=True) as server:
            listening_s = time.perf_counter() - started_s
            visitor = Visitor(browser, server.url)
            visitor.open()
            visitor.wait_for_overlay()
            visitor.wait_for_motion()
            playing_s = time.perf_counter() - started_s
    print(f"It listens after {listening_s:.1f} s, and plays after {playing_s:.1f} s.")


if __name__ == "__main__":
    main()
