"""One browser tab's jobs in the worker pool."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from engine.server.host import Host
from engine.server.workspaces import Workspace
from engine.workers import Job

# By visitor and key: a reloaded tab, or another page with the same request, joins the job that is running.
_running: WeakValueDictionary[tuple[str, str], Job] = WeakValueDictionary()


def digest(*parts: object) -> str:
    """A short name for values that their reprs describe in full."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class _Slot(NamedTuple):
    key: str
    call: Callable[..., Any]
    job: Job


@dataclass
class Jobs:
    """Named slots, each with one job."""

    host: Host
    workspace: Workspace
    _slots: dict[str, _Slot] = field(default_factory=dict)

    def ask(self, slot: str, key: str, call: Callable[..., Any], *, needs_models: bool = False) -> Job:
        """The job that runs `call`, which `key` names. A new key cancels the slot's job."""
        if slot in self._slots and self._slots[slot].key == key:
            return self._slots[slot].job
        self.drop(slot)
        job = _running.get((self.workspace.id, key))
        if job is None or job.unwanted or job.state == "failed":
            job = _running[self.workspace.id, key] = self.host.submit(
                self.workspace, call, needs_models=needs_models
            )
        self._slots[slot] = _Slot(key, call, job)
        return job

    def held(self, slot: str, prefix: str = "") -> Job | None:
        """The slot's job; with `prefix`, only if its key starts so."""
        held = self._slots.get(slot)
        return held.job if held and held.key.startswith(prefix) else None

    def done(self, result: object) -> Job:
        """A job for a result that is already at hand."""
        job = Job(self.host.pool, "", b"")
        job.finish(result)
        return job

    def retry(self, job: Job) -> None:
        for slot, held in list(self._slots.items()):
            if held.job is job:
                self.drop(slot)
                self.ask(slot, held.key, held.call, needs_models=job.needs_models)

    def drop(self, slot: str) -> None:
        held = self._slots.pop(slot, None)
        if held and held.job.needs_models and held.job.state == "running":
            return  # it is short, and to stop it would cost the worker its models
        if held and not held.job.finished and all(held.job is not each.job for each in self._slots.values()):
            held.job.cancel()

    def drop_all(self) -> None:
        for slot in list(self._slots):
            self.drop(slot)
