import sys
import time
from functools import partial

import psutil
import pytest

from engine.errors import Cancelled, LimitError, MediaError, SoundsightError
from engine.workers import Crashed, Pool, WorkerRules
from tests.workers import stunts


@pytest.fixture
def make_pool():
    pools = []

    def make(size=1, *, stall_s=60, queue_length=3, owner_jobs=2):
        rules = WorkerRules(memory_mb=200, stall_s=stall_s, file_mb=10)
        pools.append(Pool(size, rules, queue_length=queue_length, owner_jobs=owner_jobs))
        return pools[-1]

    yield make
    for pool in pools:
        pool.close()


def wait_for_stage(job, stage):
    while job.update.stage != stage:
        assert not job.finished
        time.sleep(0.01)


def test_standard_input_is_free_of_requests(make_pool):
    assert make_pool(stall_s=20).submit("a", stunts.read_input).result() == b""


def test_one_worker_runs_the_jobs_that_need_models_and_others_pass_them(make_pool, tmp_path):
    pool = make_pool(2)
    first = pool.submit("a", stunts.pid, needs_models=True).result()
    pool.submit("b", partial(stunts.until, tmp_path / "go"), needs_models=True)
    waiting = pool.submit("c", stunts.pid, needs_models=True)
    assert pool.submit("d", stunts.pid).result() != first
    assert waiting.state == "waiting"
    (tmp_path / "go").touch()
    assert waiting.result() == first


def test_jobs_wait_in_order_and_know_their_place(make_pool, tmp_path):
    pool = make_pool()
    first = pool.submit("a", partial(stunts.until, tmp_path / "go"))
    second, third, fourth = (pool.submit(owner, stunts.pid) for owner in "bcd")
    assert [job.place for job in (first, second, third, fourth)] == [0, 1, 2, 3]
    with pytest.raises(LimitError, match="queue is full at 3"):
        pool.submit("e", stunts.pid)
    second.cancel()
    assert (second.state, third.place) == ("cancelled", 1)
    (tmp_path / "go").touch()
    assert first.result() == third.result() == fourth.result()


def test_one_owner_cannot_fill_the_queue(make_pool, tmp_path):
    pool = make_pool()
    for _ in range(3):
        pool.submit("a", partial(stunts.until, tmp_path / "never"))
    with pytest.raises(LimitError, match="2 jobs waiting"):
        pool.submit("a", stunts.pid)
    assert pool.submit("b", stunts.pid).place == 3


def test_a_partial_result_outlasts_later_updates_and_cancelling_keeps_the_process(make_pool, tmp_path):
    pool = make_pool()
    process = pool.submit("a", stunts.pid).result()
    job = pool.submit("a", partial(stunts.until, tmp_path / "never"))
    wait_for_stage(job, "Waiting for the test")
    assert (job.update.share, job.update.partial) == (0.6, "first chunk")
    job.cancel()
    with pytest.raises(Cancelled):
        job.result()
    assert pool.submit("a", stunts.pid).result() == process


def test_cancelling_frees_a_worker_that_does_not_listen(make_pool):
    pool = make_pool()
    job = pool.submit("a", stunts.hang)
    wait_for_stage(job, "Decoding")
    job.cancel()
    assert pool.submit("b", stunts.pid).result()
    assert job.state == "cancelled"


@pytest.mark.parametrize(
    ("stunt", "kind", "words"),
    [
        (stunts.crash, Crashed, "crashed"),
        (stunts.hang, LimitError, "after 3 s without progress"),
        (stunts.swell, LimitError, "200 MB of memory"),
        (stunts.refuse, MediaError, "clip.mp4 has no sound"),
        (stunts.blunder, SoundsightError, r"unexpectedly \(KeyError\)\.$"),
    ],
)
def test_a_failure_takes_one_job_and_no_more(make_pool, stunt, kind, words):
    pool = make_pool(stall_s=3 if stunt is stunts.hang else 60)
    failing, following = pool.submit("a", stunt), pool.submit("b", stunts.pid)
    with pytest.raises(kind, match=words):
        failing.result()
    assert failing.state == "failed"
    assert psutil.pid_exists(following.result())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a parent limit a process's files")
def test_a_job_cannot_fill_the_disk_with_one_file(make_pool, tmp_path):
    with pytest.raises(SoundsightError, match=r"cutout\.mov cannot be written: file too large"):
        make_pool().submit("a", partial(stunts.fill_disk, tmp_path / "cutout.mov")).result()
    assert not list(tmp_path.iterdir())


def test_a_job_is_not_failed_for_what_earlier_jobs_left_in_memory(make_pool):
    pool = make_pool()
    assert [pool.submit(owner, stunts.hoard).result() for owner in "ab"] == [1, 1]


def test_an_owner_returns_to_the_process_that_ran_their_last_job(make_pool):
    pool = make_pool(2)
    processes = {owner: pool.submit(owner, stunts.pid).result() for owner in "ab"}
    assert processes["a"] != processes["b"]
    assert [pool.submit(owner, stunts.pid).result() for owner in "bbaab"] == [processes[o] for o in "bbaab"]


def test_closing_ends_the_processes(make_pool):
    pool = make_pool()
    process = pool.submit("a", stunts.pid).result()
    pool.close()
    assert not psutil.pid_exists(process)
