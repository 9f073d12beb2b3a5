"""Threads for work that releases the interpreter lock. `cv2.setNumThreads(1)` makes all of it serial."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Made = TypeVar("Made")


def side_by_side(work: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    """`work` done on each item, on all cores."""
    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        return list(pool.map(work, items))


def read_ahead(items: Iterator[Item], count: int) -> Generator[Item, None, None]:
    """The same items, made in another thread up to `count` before they are asked for.

    It passes them in simple queues: Ctrl+C can leave a future's lock held, and its thread waiting for ever.
    """
    room: SimpleQueue[None] = SimpleQueue()
    made: SimpleQueue[Item | Exception | None] = SimpleQueue()
    wanted = True

    def make() -> None:
        try:
            while room.get() is None and wanted:
                made.put(next(items, None))
        except Exception as error:
            made.put(error)

    for _ in range(count):
        room.put(None)
    (maker := Thread(target=make, daemon=True)).start()
    try:
        while (item := made.get()) is not None:
            if isinstance(item, Exception):
                raise item
            room.put(None)
            yield item
    finally:
        wanted = False
        room.put(None)
        maker.join()
