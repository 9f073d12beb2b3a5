"""Addresses that a page hands to its own visitor, each good for one file, one job or uploads."""

from __future__ import annotations

import hmac
import secrets
import threading
import weakref
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from starlette.requests import Request

from engine.server import Job, Workspace
from pages.parts.cookie import COOKIE
from pages.parts.hosting import workspace

_MOST_TICKETS = 20_000
_SECRET = secrets.token_bytes(32)


@dataclass(frozen=True)
class _Ticket:
    """Where no `cookie` gets through, the address alone is the secret."""

    cookie: str | None
    subject: Path | Workspace | weakref.ref[Job]


_tickets: OrderedDict[str, _Ticket] = OrderedDict()
_lock = threading.Lock()


def file_url(file: Path) -> str:
    """Where this visitor, and nobody else, can fetch a file."""
    return f"files/{_issue(file)}"


def upload_url() -> str:
    return f"uploads/{_issue(workspace())}"


def job_url(job: Job) -> str:
    return f"jobs/{_issue(weakref.ref(job))}"


def redeem(request: Request) -> Path | Workspace | Job | None:
    """What the request's ticket is for, if it was issued to that browser."""
    ticket = _tickets.get(request.path_params["code"])
    if ticket is None or ticket.cookie not in (None, request.cookies.get(COOKIE)):
        return None
    return ticket.subject() if isinstance(ticket.subject, weakref.ref) else ticket.subject


def _issue(subject: Path | Workspace | weakref.ref[Job]) -> str:
    """The same subject keeps its code, so that a player does not start over whenever its page runs."""
    ticket = _Ticket(st.context.cookies.get(COOKIE), subject)
    code = hmac.new(_SECRET, repr((workspace().token, subject)).encode(), "sha256").hexdigest()
    with _lock:
        _tickets[code] = ticket
        _tickets.move_to_end(code)
        if len(_tickets) > _MOST_TICKETS:
            _tickets.popitem(last=False)
    return code
