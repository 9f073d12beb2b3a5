"""URLs that a page hands to its own visitor, each good for one file, one job or uploads."""

from __future__ import annotations

import hmac
import secrets
import threading
import weakref
from collections import OrderedDict
from pathlib import Path

from engine.server.workspaces import Workspace
from engine.workers import Job

Subject = Path | Workspace | Job

_MOST_URLS = 20_000
_SECRET = secrets.token_bytes(32)
_grants: OrderedDict[str, tuple[str | None, Path | Workspace | weakref.ref[Job]]] = OrderedDict()
_lock = threading.Lock()


def signed_url(subject: Subject, visitor: Workspace, cookie: str | None) -> str:
    """A subject keeps its URL, so that a player does not start over whenever its page runs.

    Where no `cookie` gets through, the URL alone is the secret.
    """
    kept = weakref.ref(subject) if isinstance(subject, Job) else subject
    code = hmac.new(_SECRET, repr((visitor.token, kept)).encode(), "sha256").hexdigest()
    with _lock:
        _grants[code] = cookie, kept
        _grants.move_to_end(code)
        if len(_grants) > _MOST_URLS:
            _grants.popitem(last=False)
    route = "jobs" if isinstance(subject, Job) else "files" if isinstance(subject, Path) else "uploads"
    return f"{route}/{code}"


def subject_of(code: str, cookie: str | None) -> Subject | None:
    """What a URL is for, if it was signed for that browser."""
    owner, subject = _grants.get(code, (None, None))
    if owner not in (None, cookie):
        return None
    return subject() if isinstance(subject, weakref.ref) else subject
