"""Ten browsers upload at once: does each get their own result, and what do the wait and the memory come to?

    python -m benchmarks.visitors

Each clip's sound is late by another amount, so a result that reached the wrong visitor would show.
"""

from __future__ import annotations

import argparse
import re
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Route

import engine
from benchmarks.browser import Visitor, chromium, serve
from benchmarks.memory import sampled_memory
from engine.scenes import Scene
from engine.scoring.calibration import calibration

MOST_MEMORY_MB = 2500
TOLERANCE_MS = 30


def late_clips(folder: Path, count: int, scene: Scene) -> dict[Path, int]:
    """Copies of one scene, each with how late its sound is. A drawn source is given a real one's lead."""
    original = scene.write(folder / "original.mp4")
    delays_ms = {folder / f"visitor-{k}.mp4": 300 + 100 * k for k in range(count)}
    for path, late_ms in delays_ms.items():
        engine.repair(original, path, offset=-late_ms - 1000 * calibration().leads_s["object"])
    return delays_ms


def round_trip_s(bystander: Visitor, view: str) -> float:
    """A change that the page's script must run for: it writes the view into the address."""
    started_s = time.perf_counter()
    bystander.player.get_by_role("radio", name=view).check()
    bystander.page.wait_for_url(f"**view={view}*")
    return time.perf_counter() - started_s


def upload_at_once(visitors: dict[Path, Visitor]) -> None:
    """Choosing ten files takes a while, so each upload is held back until all have been chosen."""
    held: list[Route] = []
    for path, visitor in visitors.items():
        visitor.page.route("**/uploads/*", lambda route: held.append(route))
        visitor.send(path)
    while len(held) < len(visitors):
        visitor.page.wait_for_timeout(10)
    for route in held:
        route.continue_()


def crowd(
    visitors: dict[Path, Visitor], bystander: Visitor
) -> tuple[dict[Path, tuple[int, float]], set[Path], list[float]]:
    """Each visitor's offset and wait, who was shown a place in the queue, and the bystander's round trips."""
    upload_at_once(visitors)
    started_s, answers, queued, trips_s = time.perf_counter(), {}, set(), []
    for view in cycle(("outline", "heat")):
        trips_s.append(round_trip_s(bystander, view))
        for path in visitors.keys() - answers.keys():
            text = " ".join(visitors[path].page.locator(".answer h1, .progress").all_inner_texts())
            if "in the queue" in text:
                queued.add(path)
            if late := re.search(r"The sound is (\d+) ms late", text):
                answers[path] = int(late[1]), time.perf_counter() - started_s
        if len(answers) == len(visitors) or time.perf_counter() - started_s > 600:
            break
    return answers, queued, trips_s


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--visitors", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=10, help="each clip's length")
    parser.add_argument("--height", type=int, default=720, help="each clip's height in pixels")
    options = parser.parse_args()
    scene = Scene("ball", duration_s=options.seconds, size_px=(options.height * 16 // 9, options.height))

    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder, "data")) as server,
        chromium() as browser,
    ):
        delays_ms = late_clips(Path(folder), options.visitors, scene)
        # Paused videos: the browsers share the server's cores here, which real visitors' do not.
        bystander, *others = (
            Visitor(browser, server.url, reduced_motion="reduce") for _ in range(len(delays_ms) + 1)
        )
        for visitor in (bystander, *others):
            visitor.open("" if visitor is bystander else "sync")
            visitor.wait_until_idle()
        idle_s = statistics.median(round_trip_s(bystander, view) for view in ("heat", "boxes", "spotlight"))
        with sampled_memory(server.process) as samples_mb:
            answers, queued, trips_s = crowd(dict(zip(delays_ms, others, strict=True)), bystander)

    right = sum(abs(late_ms - delays_ms[path]) <= TOLERANCE_MS for path, (late_ms, _) in answers.items())
    waits_s = sorted(wait_s for _, wait_s in answers.values()) or [float("nan")]
    print(f"own, right result     {right} of {len(delays_ms)}")
    print(f"shown a queue place   {len(queued)}")
    print(f"wait                  first {waits_s[0]:.1f} s, last {waits_s[-1]:.1f} s")
    print(f"another page answers  median {statistics.median(trips_s):.2f} s, worst {max(trips_s):.2f} s")
    print(f"  on an idle server   {idle_s:.2f} s")
    print(f"server and workers    {max(samples_mb):.0f} MB at most")
    return int(right < len(delays_ms) or max(samples_mb) > MOST_MEMORY_MB)


if __name__ == "__main__":
    sys.exit(main())
