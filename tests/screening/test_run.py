import signal
from pathlib import Path

import psutil
import pytest

from engine.screening.executors import on_cluster
from engine.workers import Crashed
from tests.screening.collection import dask_cluster, make_collection, rows_in, start_screen, wait_for_rows
from tests.workers import stunts

COUNT = 9


@pytest.fixture(scope="module")
def collection(tiny_video, tmp_path_factory):
    """The folder, its broken files, and the rows of an undisturbed run."""
    folder = tmp_path_factory.mktemp("collection")
    broken = make_collection(folder / "clips", [tiny_video], COUNT, broken=3)
    process = start_screen(folder / "clips", "--out", folder / "out")
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert all(name in errors for name in broken)
    return folder / "clips", broken, rows_in(folder / "out" / "screen.csv")


def test_each_clip_gets_an_answer_or_an_error(collection):
    _, broken, rows = collection
    assert len(rows) == COUNT
    assert {Path(row["file"]).name for row in rows if row["error"]} == broken
    assert all(row["found"] in ("true", "false") and row["verdict"] for row in rows if not row["error"])


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_resumes_to_the_same_rows(collection, tmp_path, stop, status):
    folder, _, expected = collection
    process = start_screen(folder, "--out", tmp_path)
    wait_for_rows(tmp_path / "screen.csv", 4, process)
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]  # the workers hold this pipe too, so they have ended
    assert (process.returncode, bool(workers)) == (status, True)
    assert len(rows_in(tmp_path / "screen.csv")) < COUNT
    start_screen(folder, "--out", tmp_path).communicate()
    assert rows_in(tmp_path / "screen.csv") == expected


def test_a_worker_killed_from_outside_costs_no_row(collection, tmp_path):
    folder, _, expected = collection
    process = start_screen(folder, "--out", tmp_path, "--workers", 1)
    wait_for_rows(tmp_path / "screen.csv", 3, process)
    psutil.Process(process.pid).children()[0].kill()
    process.communicate()
    assert rows_in(tmp_path / "screen.csv") == expected


def test_dask_gives_the_same_rows_though_a_clip_crashes_and_a_worker_is_killed(collection, tmp_path):
    folder, _, expected = collection
    with dask_cluster() as (address, workers):
        with on_cluster(address) as executor:
            crash, *behind = map(executor.submit, [stunts.crash, *[stunts.pid] * 6])
            assert isinstance(crash.exception(), Crashed)
            assert [future.exception() for future in behind] == [None] * 6
        process = start_screen(folder, "--out", tmp_path, "--scheduler", address)
        wait_for_rows(tmp_path / "screen.csv", 2, process)
        workers[0].kill()
        process.communicate()
    assert rows_in(tmp_path / "screen.csv") == expected
