"""The resident memory of a process and all of its children, over time."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def sampled_memory(root: psutil.Process) -> Iterator[list[float]]:
    """A list that gains a sample, in MB, ten times a second."""
    samples_mb, ended = [0.0], threading.Event()

    def sample() -> None:
        while not ended.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                samples_mb.append(sum(each.memory_info().rss for each in (root, *root.children(True))) / 1e6)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples_mb
    finally:
        ended.set()
