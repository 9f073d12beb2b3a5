"""A `Work` that lives in a folder while it changes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from engine.storage.saved import SUFFIX, read_own_work, write_own_work
from engine.storage.work import Work

_locks: WeakValueDictionary[Path, threading.RLock] = WeakValueDictionary()


class WorkFolder:
    """Two files of saved work: the large one is written only for new results, the small one for the rest."""

    def __init__(self, folder: Path) -> None:
        self._results, self._choices = folder / f"work{SUFFIX}", folder / f"choices{SUFFIX}"
        self._lock = _locks.setdefault(folder, threading.RLock())
        self._read: dict[Path, tuple[tuple[int, ...], Work]] = {}

    @property
    def edited(self) -> bool:
        """Whether anything but results was ever added."""
        return self._choices.exists()

    def read(self) -> Work | None:
        """A file is read again only when it has changed."""
        with self._lock:
            results, choices = self._load(self._results), self._load(self._choices)
        if results and choices:
            return replace(choices, **_large(results))
        return results

    def write(self, work: Work) -> None:
        with self._lock:
            self._store(self._results, work)
            self._choices.unlink(missing_ok=True)

    def update(self, change: Callable[[Work], Work], default: Work) -> Work:
        """Change the work as it is on disk now, which another tab may have written."""
        with self._lock:
            stored = self.read()
            new = change(old := stored or default)
            if not stored or _large(new) != _large(old):
                self._store(self._results, new)
            if without_results(new) != without_results(old):
                self._store(self._choices, without_results(new))
            return new

    def _load(self, path: Path) -> Work | None:
        if not path.exists():
            return None
        if path not in self._read or self._read[path][0] != _version(path):
            self._read[path] = _version(path), read_own_work(path)
        return self._read[path][1]

    def _store(self, path: Path, work: Work) -> None:
        write_own_work(work, path)
        self._read[path] = _version(path), work


def without_results(work: Work) -> Work:
    return replace(work, analyses=(), reference=None, prediction=None)


def _large(work: Work) -> dict[str, Any]:
    return {"analyses": work.analyses, "reference": work.reference, "prediction": work.prediction}


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
