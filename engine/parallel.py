"""Threads for work that releases the interpreter lock. `cv2.setNumThreads(1)` makes all of it serial."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from queue import SimpleQueue
from threading import Lock, Thread
from typing import ParamSpec, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from engine.progress import Progress, Update, ignore

P = ParamSpec("P")
Item = TypeVar("Item")
Made = TypeVar("Made")

_MOST_THREADS = 8  # more would only wait for the interpreter lock
_lock = Lock()
_pipelines: list[int] = []  # for each that is running, the cores that OpenCV had before the first


def cores() -> int:
    """How many this process may use. OpenCV knows a container's share."""
    return next(iter(_pipelines), None) or cv2.getNumThreads()


@contextmanager
def pipelined() -> Iterator[None]:
    """OpenCV and BLAS stay in the calling thread: their pools spin on cores that other stages need."""
    with _lock:
        _pipelines.append(cores())
        cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        with _lock:
            before = _pipelines.pop()
            cv2.setNumThreads(1 if _pipelines else before)


def one_blas_thread(function: Callable[P, Made]) -> Callable[P, Made]:
    """For work on many small matrices, where BLAS's threads wait for each other longer than they work."""

    @wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> Made:
        with threadpool_limits(1, "blas"):
            return function(*args, **kwargs)

    return limited


def side_by_side(
    work: Callable[[Item], Made], items: Collection[Item], progress: Progress = ignore, stage: str = ""
) -> list[Made]:
    """`work` done on each item, on all cores."""
    pool, results = ThreadPoolExecutor(min(cores(), _MOST_THREADS)), []
    try:
        for result in (map if cores() == 1 else pool.map)(work, items):
            results.append(result)
            progress(Update(len(results) / len(items), stage))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


@contextmanager
def read_ahead(items: Iterator[Item], count: int) -> Iterator[Iterator[Item]]:
    """The same items, made in another thread from now on, up to `count` before they are asked for.

    It passes them in simple queues: Ctrl+C can leave a future's lock held, and its thread waiting for ever.
    """
    if cores() == 1:
        yield items
        return
    room: SimpleQueue[None] = SimpleQueue()
    made: SimpleQueue[Item | Exception | None] = SimpleQueue()
    wanted = True

    def make() -> None:
        try:
            while room.get() is None and wanted:
                made.put(next(items, None))
        except Exception as error:
            made.put(error)

    def take() -> Iterator[Item]:
        while (item := made.get()) is not None:
            if isinstance(item, Exception):
                raise item
            room.put(None)
            yield item

    for _ in range(count):
        room.put(None)
    (maker := Thread(target=make, daemon=True)).start()
    try:
        yield take()
    finally:
        wanted = False
        room.put(None)
        maker.join()
