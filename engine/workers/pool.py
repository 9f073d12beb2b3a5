"""A bounded queue before a fixed number of worker processes."""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass

from engine.errors import Cancelled, LimitError
from engine.progress import Progress
from engine.workers.job import Job
from engine.workers.worker import Worker, WorkerRules


@dataclass
class _Seat:
    worker: Worker
    job: Job | None = None
    last_owner: str | None = None


class Pool:
    """Jobs start in the order in which they came. A process starts when first needed, and then stays."""

    def __init__(self, size: int, rules: WorkerRules, *, queue_length: int, owner_jobs: int) -> None:
        self._queue_length = queue_length
        self._owner_jobs = owner_jobs
        self._lock = threading.RLock()
        self._closed = False
        self._waiting: list[Job] = []
        self._seats = [_Seat(Worker(rules)) for _ in range(size)]  # longest idle first
        self._with_models = self._seats[-1]

    def warm_up(self) -> None:
        """Start the processes now, so that no job waits for their imports."""
        with self._lock:
            for seat in self._seats:
                if seat.job is None:
                    seat.worker.start()

    def submit(self, owner: str, call: Callable[[Progress], object], *, needs_models: bool = False) -> Job:
        """Queue `call`, which must pickle. Raises `LimitError` if the queue, or the owner's part, is full.

        One worker runs every job that `needs_models`, so they are loaded once and its last frames are ready.
        """
        job = Job(self, owner, pickle.dumps(call), needs_models)
        with self._lock:
            if self._closed:
                raise Cancelled("The work was cancelled.")
            if len(self._waiting) >= self._queue_length:
                raise LimitError(f"The queue is full at {self._queue_length} jobs: try again in a minute.")
            if sum(other.owner == owner for other in self._waiting) >= self._owner_jobs:
                raise LimitError(
                    f"You have {self._owner_jobs} jobs waiting, which is the limit: let some finish."
                )
            self._waiting.append(job)
            self._dispatch()
        return job

    def place_of(self, job: Job) -> int:
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def withdraw(self, job: Job) -> None:
        with self._lock:
            if job in self._waiting:
                self._waiting.remove(job)
                job.finish(Cancelled("The work was cancelled."))

    def close(self) -> None:
        """Cancel every job and end the processes."""
        with self._lock:
            self._closed = True
            jobs = [*self._waiting, *(seat.job for seat in self._seats if seat.job)]
            for job in jobs:
                job.cancel()
        for job in jobs:
            job.wait()
        for seat in self._seats:
            seat.worker.stop()

    def _dispatch(self) -> None:
        for job in list(self._waiting):
            seats = [self._with_models] if job.needs_models else self._seats
            if not (idle := [seat for seat in seats if seat.job is None]):
                continue
            self._waiting.remove(job)
            # The worker that ran this owner's last job may still hold their decoded frames.
            seat = next((seat for seat in idle if seat.last_owner == job.owner), idle[0])
            seat.job, seat.last_owner = job, job.owner
            job.start()
            threading.Thread(target=self._run, args=(seat, job), name="soundsight job", daemon=True).start()

    def _run(self, seat: _Seat, job: Job) -> None:
        outcome = seat.worker.run(job)
        with self._lock:
            job.finish(outcome)
            seat.job = None
            self._seats.sort(key=lambda other: other is seat)
            self._dispatch()
