"""A tab's jobs in the worker pool, and how the page shows them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from engine.errors import SoundsightError
from engine.hosting import Job
from pages.parts.hosting import host, workspace
from pages.parts.markup import notice_html

_POLL_S = 0.4
_WAIT_S = 0.3  # of each poll is spent waiting on the job, so that its end shows at once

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

    `doing` is the app's own text, and is unique on the page.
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
    had_partial, polls = job.update.partial is not None, 0

    @st.fragment(run_every=_POLL_S)
    def progress() -> None:
        nonlocal polls
        if polls and (job.wait(_WAIT_S) or had_partial != (job.update.partial is not None)):
            st.rerun()
        polls += 1
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(min(max(job.update.share, 0.0), 1.0), f"**{doing}** · {_stage(job)}")
            if cancellable:
                st.button("Cancel", key=f"cancel-{doing}", on_click=job.cancel)

    progress()


def _stage(job: Job) -> str:
    if job.unwanted:
        return "Cancelling"
    return f"Number {place} in the queue" if (place := job.place) else job.update.stage


def _forget(job: Job) -> None:
    for slot in [slot for slot, (_, other) in _slots().items() if other is job]:
        drop(slot)


def _slots() -> dict[str, tuple[str, Job]]:
    return st.session_state.setdefault("jobs", {})
