"""One object that holds a server's parts together."""

from __future__ import annotations

import inspect
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from engine.errors import Cancelled, SoundsightError
from engine.methods.registry import DEFAULT_METHOD, find_method
from engine.progress import Progress
from engine.segment.choice import may_be_fine
from engine.server.disk import sweep
from engine.server.gallery import Gallery, GalleryEntry
from engine.server.settings import HostSettings
from engine.server.shares import Shares
from engine.server.workspaces import Workspace, Workspaces
from engine.storage.cache import Cache, use_cache
from engine.workers import Job, Pool, WorkerRules

_SWEEP_EVERY_S = 60
_PAUSE_S = 3  # after each gallery clip, so that a page that waited for it loads at full speed


class Host:
    """Make one for each server. It deletes old files, and prepares the gallery, in threads of its own."""

    def __init__(self, settings: HostSettings) -> None:
        for folder in (settings.visitors_dir, settings.shares_dir):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        preload = (
            __name__,
            "engine.storage.chunks",
            "engine.vision.point_tracker",
            "engine.methods." + find_method("locate", DEFAULT_METHOD).entry.partition(":")[0],
        )
        rules = WorkerRules(
            settings.job_memory_mb, settings.stall_s, preload, settings.visitor_disk_mb, meek=True
        )
        self.pool = Pool(
            settings.workers, rules, queue_length=settings.queue_length, owner_jobs=settings.visitor_jobs
        )
        self._has_models = may_be_fine(settings.job_memory_mb)
        self.workspaces = Workspaces(settings)
        self.shares = Shares(settings)
        self.gallery = Gallery(settings.gallery_dir)
        self._preparing: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_sweeping, daemon=True).start()
        if settings.prepare_ahead:
            self.pool.warm_up()
            threading.Thread(target=self._prepare_all, daemon=True).start()

    def submit(
        self,
        workspace: Workspace,
        function: Callable[..., Any],
        /,
        *args: Any,
        needs_models: bool = False,
        **kwargs: Any,
    ) -> Job:
        """Run `function(*args, **kwargs)` in a worker, with `progress=` if it takes that.

        It sees the visitor's own cached results and the gallery's, and so cannot tell what others uploaded.
        Raises `LimitError` if the queue is full.
        """
        workspace.touch()
        results = Cache(
            workspace.cache_folder, self.settings.visitor_disk_mb / 4, (self.gallery.cache.folder,)
        )
        return self.pool.submit(
            workspace.id,
            partial(_call_with, results, partial(function, *args, **kwargs)),
            needs_models=needs_models and self._has_models,
        )

    def prepare(self, entry: GalleryEntry) -> Job:
        """The job that makes a gallery entry ready and returns it. Everyone who asks meanwhile shares it."""
        with self._lock:
            job = self._preparing.get(entry.id)
            if job is None or (job.finished and not (job.state == "done" and job.result() == entry)):
                job = self.pool.submit("gallery", partial(self.gallery.prepare, entry.id))
                self._preparing[entry.id] = job
            return job

    def close(self) -> None:
        self._closed.set()
        self.pool.close()

    def _keep_sweeping(self) -> None:
        sweep(self.settings)
        while not self._closed.wait(_SWEEP_EVERY_S):
            sweep(self.settings)

    def _prepare_all(self) -> None:
        """One at a time, which leaves the other workers to visitors."""
        with suppress(SoundsightError):
            self.pool.submit("start", _compile_kernels)  # while another worker draws the first demo
        for entry in self.gallery.entries():
            try:
                if not entry.ready and not self._closed.is_set():
                    self.prepare(entry).result()
                    self._closed.wait(_PAUSE_S)
            except Cancelled:
                continue
            except SoundsightError as error:
                logging.getLogger(__name__).warning("The gallery's %s is not prepared: %s", entry.id, error)


@cache
def host() -> Host:
    """The one of this process, with the settings in its environment."""
    return Host(HostSettings())


def _compile_kernels(_: Progress) -> None:
    from engine.vision.point_tracker import compile_kernels  # the server's own process needs no numba

    compile_kernels()


def _call_with(results: Cache, call: Callable[..., object], progress: Progress) -> object:
    with use_cache(results):
        return call(progress=progress) if "progress" in inspect.signature(call).parameters else call()
