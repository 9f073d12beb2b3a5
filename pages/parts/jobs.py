"""A tab's jobs in the worker pool, and how the page shows them."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from engine.errors import SoundsightError
from engine.server import Job
from pages.parts.components import mount
from pages.parts.hosting import host, workspace
from pages.parts.markup import notice_html
from pages.parts.server import job_state
from pages.parts.tickets import job_url

# By visitor and key: a reloaded tab, or another page with the same question, joins the job that is running.
_shared: WeakValueDictionary[tuple[str, str], Job] = WeakValueDictionary()


def digest(*parts: object) -> str:
    """A short name for values that their reprs describe in full."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def ask(slot: str, key: str, call: Callable[..., Any]) -> Job:
    """The job that runs `call`, which `key` names. A slot holds one job: a new key cancels the one before."""
    slots, visitor = _slots(), workspace()
    if slot not in slots or slots[slot][0] != key:
        drop(slot)
        job = _shared.get((visitor.id, key))
        if job is None or job.unwanted or job.state == "failed":
            job = _shared[visitor.id, key] = host().submit(visitor, call)
        slots[slot] = key, job
    return slots[slot][1]


def held(slot: str) -> Job | None:
    return _slots().get(slot, ("", None))[1]


def done(result: object) -> Job:
    """A job for a result that is already at hand."""
    job = Job(host().pool, "", b"")
    job.finish(result)
    return job


def drop(slot: str) -> None:
    _, job = _slots().pop(slot, ("", None))
    if job is not None and not job.finished and all(job is not other for _, other in _slots().values()):
        job.cancel()


def drop_all() -> None:
    for slot in list(_slots()):
        drop(slot)


def outcome(job: Job, doing: str, *, patience_s: float = 0.0, cancellable: bool = True) -> Any:
    """The job's result. Until there is one, None, and its progress or its failure is shown in its place.

    `doing` must be unique on the page.
    """
    if not job.wait(patience_s):
        _watch(job, doing, cancellable)
        return None
    try:
        return job.result()
    except SoundsightError as error:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(notice_html(str(error), "note" if job.state == "cancelled" else "problem"))
            st.button("Try again", key=f"again-{doing}", on_click=_forget, args=(job,))
        return None


def _watch(job: Job, doing: str, cancellable: bool) -> None:
    # A new number on each run has the script look again, should the run that it asked for have been lost.
    data = {"url": job_url(job), "doing": doing, "cancellable": cancellable, "run": time.monotonic()}
    mount("progress", f"progress-{doing}", data | job_state(job), ["news"])


def _forget(job: Job) -> None:
    for slot in [slot for slot, (_, other) in _slots().items() if other is job]:
        drop(slot)


def _slots() -> dict[str, tuple[str, Job]]:
    return st.session_state.setdefault("jobs", {})
