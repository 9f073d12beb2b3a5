"""Threads for work that releases the interpreter lock. `cv2.setNumThreads(1)` makes all of it serial."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Made = TypeVar("Made")


def side_by_side(work: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    """`work` done on each item, on all cores."""
    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        return list(pool.map(work, items))


def read_ahead(items: Iterator[Item], count: int) -> Generator[Item, None, None]:
    """The same items, made in another thread up to `count` before they are asked for."""
    pool = ThreadPoolExecutor(1)
    try:
        waiting = deque(pool.submit(next, items, None) for _ in range(count))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
