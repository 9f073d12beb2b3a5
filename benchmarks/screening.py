"""Screen clips, some broken: on one and two cores, killed and resumed, and on Dask with a worker killed.

Usage: python -m benchmarks.screening {scaling,recovery} [--count 200] [--large]
"""

import argparse
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from engine.scenes import KINDS, Scene
from tests.screening.collection import dask_cluster, make_collection, rows_in, start_screen, wait_for_rows


def timed(clips: Path, out: Path, cores: int) -> float:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started_s = time.perf_counter()
    start_screen(clips, "--out", out, preexec_fn=partial(os.sched_setaffinity, 0, allowed)).communicate()
    return time.perf_counter() - started_s


def killed_and_resumed(clips: Path, out: Path, count: int) -> None:
    process = start_screen(clips, "--out", out)
    wait_for_rows(out / "screen.csv", count // 2, process)
    process.kill()
    process.communicate()
    print(f"Killed at {len(rows_in(out / 'screen.csv'))} rows.")
    start_screen(clips, "--out", out).communicate()


def on_dask_with_a_worker_killed(clips: Path, out: Path, count: int) -> None:
    with dask_cluster() as (address, workers):
        process = start_screen(clips, "--out", out, "--scheduler", address)
        wait_for_rows(out / "screen.csv", count // 2, process)
        workers[0].kill()
        process.communicate()


def scaling(clips: Path, folder: Path) -> None:
    one_s, two_s = (timed(clips, folder / f"on {cores}", cores) for cores in (1, 2))
    print(f"One core {one_s:.1f} s, two cores {two_s:.1f} s: {one_s / two_s:.2f} times as fast.")


def recovery(clips: Path, folder: Path, count: int, broken: set[str]) -> bool:
    killed_and_resumed(clips, folder / "resumed", count)
    on_dask_with_a_worker_killed(clips, folder / "dask", count)
    rows, on_dask = (rows_in(folder / name / "screen.csv") for name in ("resumed", "dask"))
    files, failed = {row["file"] for row in rows}, {Path(row["file"]).name for row in rows if row["error"]}
    print(f"{len(rows)} rows, {len(files)} files, {len(failed)} errors. The same on Dask: {rows == on_dask}.")
    return rows == on_dask and failed == broken and len(rows) == len(files) == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scaling", "recovery"])
    parser.add_argument("--count", type=int, default=200, help="clips, of which one in twenty is broken")
    parser.add_argument("--large", action="store_true", help="8 s at 640×360 in place of 3 s at 160×90")
    options = parser.parse_args()
    shape = {} if options.large else {"duration_s": 3.0, "size_px": (160, 90)}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        videos = [Scene(kind, **shape).write(folder / f"{kind}.mp4") for kind in KINDS]
        broken = make_collection(folder / "clips", videos, options.count, max(1, options.count // 20))
        if options.part == "scaling":
            scaling(folder / "clips", folder)
        elif not recovery(folder / "clips", folder, options.count, broken):
            sys.exit(1)


if __name__ == "__main__":
    main()
