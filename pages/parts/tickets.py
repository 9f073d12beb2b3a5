"""Addresses that a page hands to its own visitor, each good for one file or for uploads."""

from __future__ import annotations

import hmac
import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from engine.hosting import Workspace
from pages.parts.cookie import COOKIE
from pages.parts.hosting import workspace

_MOST_TICKETS = 20_000
_SECRET = secrets.token_bytes(32)


@dataclass(frozen=True)
class Ticket:
    """`file` is None for uploads. Where no `cookie` gets through, the address alone is the secret."""

    workspace: Workspace
    cookie: str | None
    file: Path | None


_tickets: OrderedDict[str, Ticket] = OrderedDict()
_lock = threading.Lock()


def file_url(file: Path) -> str:
    """Where this visitor, and nobody else, can fetch a file."""
    return f"files/{_issue(file)}"


def upload_url() -> str:
    return f"uploads/{_issue(None)}"


def redeem(code: str, cookie: str | None) -> Ticket | None:
    """The ticket, if it was issued to the browser that has this cookie."""
    ticket = _tickets.get(code)
    return ticket if ticket and ticket.cookie in (None, cookie) else None


def _issue(file: Path | None) -> str:
    """The same file keeps its code, so that a player does not start over whenever its page runs."""
    ticket = Ticket(workspace(), st.context.cookies.get(COOKIE), file)
    code = hmac.new(_SECRET, repr((ticket.workspace.token, file)).encode(), "sha256").hexdigest()
    with _lock:
        _tickets[code] = ticket
        _tickets.move_to_end(code)
        if len(_tickets) > _MOST_TICKETS:
            _tickets.popitem(last=False)
    return code
