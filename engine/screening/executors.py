"""Where many clips are worked on: in this machine's processes, or on a Dask cluster."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import psutil

from engine.errors import InputError, SoundsightError
from engine.parallel import cores
from engine.version import full_version
from engine.workers import Crashed, Pool, WorkerRules

_STALL_S = 600
_WORKER_BYTES = 10**9
_CLUSTER_WINDOW = 4096


@dataclass(frozen=True)
class Executor:
    """`submit` starts a call; at most `window` may be unfinished. `crashes` fail a clip, not the run."""

    submit: Callable[[Callable[..., Any]], Future]
    window: int
    crashes: tuple[type[Exception], ...]


@contextmanager
def on_this_machine(jobs: int, workers: int | None = None) -> Iterator[Executor]:
    """By default a process for each core, as far as memory and `jobs` go. Spare cores become threads."""
    usable = workers or cores()
    workers = workers or max(1, min(usable, jobs, psutil.virtual_memory().available // _WORKER_BYTES))
    pool = _pool(workers, threads=usable // workers)
    with ThreadPoolExecutor(workers) as threads:
        try:
            yield Executor(lambda call: threads.submit(_run, pool, call), workers, (SoundsightError,))
        finally:
            pool.close()


@contextmanager
def on_cluster(address: str) -> Iterator[Executor]:
    """The workers need the same soundsight installed, and must see the files at the same paths."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: install soundsight[dask].") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a traceback for a lost link
    with client:
        try:
            submit = partial(client.get_executor(pure=False).submit, _run_beside_dask, full_version())
            yield Executor(submit, _CLUSTER_WINDOW, (SoundsightError, KilledWorker))
        except SoundsightError:
            raise
        except Exception as error:
            cause = " ".join(str(error).split()) or "the scheduler has gone"
            raise SoundsightError(
                f"The cluster failed ({cause}): run the command again to resume."
            ) from error


def _pool(size: int, threads: int) -> Pool:
    rules = WorkerRules(memory_mb=psutil.virtual_memory().total / 2e6, stall_s=_STALL_S, threads=threads)
    return Pool(size, rules, queue_length=size, owner_jobs=size)


def _run(pool: Pool, call: Callable[..., Any]) -> Any:
    try:
        return pool.submit("batch", call).result()
    except Crashed:  # the process may have been killed from outside, through no fault of the clip
        return pool.submit("batch", call).result()


def _run_beside_dask(version: str, call: Callable[..., Any]) -> Any:
    """In a process of its own: Dask blames a worker's death on every task that the worker held."""
    if version != full_version():
        raise InputError(f"Its worker has soundsight {full_version()}: install {version} there too.")
    return _run(_pool_of_thread(threading.get_ident()), call)


@cache
def _pool_of_thread(thread_id: int) -> Pool:
    return _pool(1, threads=1)
