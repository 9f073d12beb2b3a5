"""The pool's hold on one worker process."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO

import psutil

from engine.errors import Cancelled, LimitError, SoundsightError
from engine.limits import JOB_MEMORY_VARIABLE
from engine.progress import Update
from engine.workers.job import Job

_LOOK_EVERY_S = 0.05
_GRACE_S = 1.0  # for a cancelled job to stop by itself, which keeps its process warm
_GONE = object()
_THREAD_VARIABLES = ("OPENCV_FOR_THREADS_NUM", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# glibc would hand each large array's pages back to the system, and fault them in again for the next.
_KEEP_PAGES = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class Crashed(SoundsightError):
    """The process died while it ran the job."""


class OutOfMemory(LimitError):
    """The process took more memory than its rules allow."""


@dataclass(frozen=True)
class WorkerRules:
    """A job is stopped past `memory_mb`, or after `stall_s` without progress. `preload` names modules.

    On Linux, a write that would take one file past `file_mb` fails.
    A batch's process has `threads` for the numerical libraries, and keeps the memory that it frees.
    A `meek` process runs at low priority, so that its parent stays responsive.
    """

    memory_mb: float
    stall_s: float
    preload: tuple[str, ...] = ()
    file_mb: float | None = None
    threads: int | None = None
    meek: bool = False

    @property
    def environment(self) -> dict[str, str]:
        limits = dict.fromkeys(_THREAD_VARIABLES, str(self.threads)) | _KEEP_PAGES if self.threads else {}
        limits[JOB_MEMORY_VARIABLE] = str(self.memory_mb)
        return os.environ | limits | {"PYTHONPATH": os.pathsep.join(sys.path)}


class Worker:
    """Speaks to `engine.workers.serve` in pickles, over pipes that only the two of them hold.

    multiprocessing is not used because it would run the parent's main script again in each worker.
    """

    _process: psutil.Popen | None = None
    _used = False

    def __init__(self, rules: WorkerRules) -> None:
        self._rules = rules
        self._replies: SimpleQueue = SimpleQueue()

    def start(self) -> psutil.Popen:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", "engine.workers.serve", *self._rules.preload],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._rules.environment,
                start_new_session=True,  # Ctrl+C is for the parent; the worker ends when its pipe closes
            )
            if self._rules.meek and sys.platform != "win32":
                self._process.nice(min(19, self._process.nice() + 5))
            if self._rules.file_mb and sys.platform == "linux":
                self._process.rlimit(psutil.RLIMIT_FSIZE, (round(self._rules.file_mb * 1e6),) * 2)
            self._replies = SimpleQueue()
            threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()
        return self._process

    def stop(self) -> None:
        process, self._process, self._used = self._process, None, False
        if process is not None:
            with suppress(psutil.Error):
                process.kill()
                process.wait()
            with suppress(OSError):
                process.stdin.close()

    def run(self, job: Job) -> object:
        """The job's result, or the `SoundsightError` that ended it."""
        used = self._used
        outcome = self._attempt(job)
        if isinstance(outcome, OutOfMemory) and used and not job.unwanted:
            return self._attempt(job)  # in a new process, without what earlier jobs left in memory
        return outcome

    def _attempt(self, job: Job) -> object:
        try:
            process = self.start()
            self._used = True
            _send(process, job.request)
            return self._follow(process, job)
        except SoundsightError as error:
            self.stop()
            return error
        except (OSError, psutil.Error):
            self.stop()
            return Crashed("The work crashed on this file, which may be damaged.")

    def _follow(self, process: psutil.Popen, job: Job) -> object:
        """Raises if the process has to go."""
        rules, heard_s, cancelled_s = self._rules, time.monotonic(), None
        while True:
            with suppress(Empty):
                reply = self._replies.get(timeout=_LOOK_EVERY_S)
                if reply is _GONE:
                    raise BrokenPipeError
                if not isinstance(reply, Update):
                    return reply
                job.advance(reply)
                heard_s = time.monotonic()
            if job.unwanted and cancelled_s is None:
                cancelled_s = time.monotonic()
                _send(process, None)
            if cancelled_s is not None and time.monotonic() - cancelled_s > _GRACE_S:
                raise Cancelled("The work was cancelled.")
            if time.monotonic() - heard_s > rules.stall_s:
                raise LimitError(
                    f"The work was stopped after {rules.stall_s:g} s without progress: "
                    "the file may be damaged."
                )
            if _own_bytes(process) > 1e6 * rules.memory_mb:
                raise OutOfMemory(
                    f"The work needs more than the {rules.memory_mb:,.0f} MB of memory that a job "
                    "may take here: choose a shorter range or a smaller picture."
                )


def _own_bytes(process: psutil.Popen) -> int:
    """Without the libraries' code, where Linux tells it apart: that is shared, and dropped when need be."""
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)


def _send(process: psutil.Popen, request: bytes | None) -> None:
    pickle.dump(request, process.stdin)
    process.stdin.flush()


def _listen(pipe: IO[bytes], replies: SimpleQueue) -> None:
    with pipe, suppress(Exception):  # a process that dies mid-reply leaves any kind of broken pickle
        while True:
            replies.put(pickle.load(pipe))
    replies.put(_GONE)
