"""The inside of a worker process: take a job from the parent, report on it, reply with its outcome."""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from engine.errors import Cancelled, SoundsightError, explain
from engine.interpreter import tune_interpreter
from engine.progress import Update

_REPORT_EVERY_S = 0.05


def serve() -> None:
    tune_interpreter()
    # Requests move off descriptor 0: on Windows, loading NumPy or SciPy deadlocks while a thread reads it.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not land among the replies
    requests: SimpleQueue[tuple[bytes, threading.Event]] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    with suppress(OSError):  # if Linux runs out of memory, it is to end this process and not the parent
        Path("/proc/self/oom_score_adj").write_text("1000")
    for module in sys.argv[1:]:
        import_module(module)
    while True:
        _reply(replies, _outcome(*requests.get(), replies))


def _listen(pipe: IO[bytes], requests: SimpleQueue[tuple[bytes, threading.Event]]) -> None:
    """A request is a pickled job, or None to cancel the last one."""
    cancelled = threading.Event()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            if request := pickle.load(pipe):
                cancelled = threading.Event()
                requests.put((request, cancelled))
            else:
                cancelled.set()
    os._exit(0)  # the parent has gone


def _outcome(request: bytes, cancelled: threading.Event, replies: IO[bytes]) -> bytes:
    reported_s, stage = 0.0, ""

    def progress(update: Update) -> None:
        nonlocal reported_s, stage
        if cancelled.is_set():
            raise Cancelled("The work was cancelled.")
        if update.partial or update.stage != stage or time.monotonic() - reported_s > _REPORT_EVERY_S:
            reported_s, stage = time.monotonic(), update.stage
            _reply(replies, pickle.dumps(update))

    try:
        return pickle.dumps(pickle.loads(request)(progress))
    except SoundsightError as error:
        return pickle.dumps(error)
    except MemoryError as error:
        return pickle.dumps(SoundsightError(explain(error)))
    except Exception as error:
        traceback.print_exc()  # its text may name paths on the server, so it goes to the log alone
        return pickle.dumps(SoundsightError(f"soundsight failed unexpectedly ({type(error).__name__})."))


def _reply(replies: IO[bytes], message: bytes) -> None:
    try:
        replies.write(message)
        replies.flush()
    except OSError:
        os._exit(0)  # the parent has gone, and the listener has yet to notice


if __name__ == "__main__":
    serve()
