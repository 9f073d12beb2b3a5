"""One piece of work for the pool, as whoever asked for it sees it."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import Any, Literal, Protocol

from engine.errors import Cancelled, SoundsightError
from engine.progress import Update

State = Literal["waiting", "running", "done", "failed", "cancelled"]


class _Queue(Protocol):
    def place_of(self, job: Job) -> int: ...
    def withdraw(self, job: Job) -> None: ...


class Job:
    """Safe to read from any thread. `update` is the latest progress, and keeps the last partial result."""

    def __init__(self, queue: _Queue, owner: str, request: bytes, needs_models: bool = False) -> None:
        self.needs_models = needs_models
        self.owner = owner
        self.request = request
        self.state: State = "waiting"
        self.update = Update(0.0, "Waiting")
        self.partial_count = 0
        self.unwanted = False
        self._queue = queue
        self._outcome: Any = None
        self._finished = threading.Event()

    @property
    def finished(self) -> bool:
        return self._finished.is_set()

    @property
    def place(self) -> int:
        """Its place in the queue: 1 is next, and 0 means that it is not waiting."""
        return self._queue.place_of(self)

    def cancel(self) -> None:
        """Take it out of the queue, or stop it. Its worker is free within about a second."""
        self.unwanted = True
        self._queue.withdraw(self)

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether it finished within the time."""
        return self._finished.wait(timeout_s)

    def result(self) -> Any:
        """Wait, then return what the function returned. Any failure is raised as a `SoundsightError`."""
        self.wait()
        if self.state != "done":
            raise self._outcome.with_traceback(None)
        return self._outcome

    def start(self) -> None:
        self.state, self.update = "running", Update(0.0, "Starting")

    def advance(self, update: Update) -> None:
        self.update = replace(update, partial=update.partial or self.update.partial)
        self.partial_count += update.partial is not None

    def finish(self, outcome: object) -> None:
        """`outcome` is the result, or the `SoundsightError` that ended the work."""
        self._outcome, self.request = outcome, b""
        if isinstance(outcome, SoundsightError):
            self.state = "cancelled" if isinstance(outcome, Cancelled) else "failed"
        else:
            self.state, self.update = "done", Update(1.0, "Done")
        self._finished.set()
