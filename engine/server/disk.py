"""Deleting visitors' files and shares by age and by the cap on disk space."""

from __future__ import annotations

import hashlib
import json
import math
import os
import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.server.settings import HostSettings

KEEP_MARK = "keep"
_IN_USE_S = 600
_NAME_LENGTH = 32


def folder_name(token: str) -> str:
    """What a token's folder is called. A path in a log or a message then gives no token away."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()[:_NAME_LENGTH]


def token_folders(parent: Path) -> list[Path]:
    return list(parent.glob("[0-9a-f]" * _NAME_LENGTH))


def delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def sizes_in(folder: Path) -> dict[int, int]:
    """Each file's bytes by inode, so that linked copies count once."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                stat = Path(parent, name).stat()
                sizes[stat.st_ino] = stat.st_size
    return sizes


def visitor_expiry_s(folder: Path, settings: HostSettings) -> float:
    """A marked folder is never deleted, not even by a public server that is later run on the same data."""
    if settings.keep_hours is None or (folder / KEEP_MARK).exists():
        return math.inf
    return folder.stat().st_mtime + 3600 * settings.keep_hours


def share_expiry_s(folder: Path, settings: HostSettings) -> float:
    """A link lasts as long as was promised when it was made."""
    record = folder / "share.json"
    return record.stat().st_mtime + 86400 * json.loads(record.read_bytes()).get("days", settings.share_days)


@dataclass(frozen=True)
class _Holding:
    folder: Path
    used_s: float
    expires_s: float
    sizes: dict[int, int]
    evictable: bool


def sweep(settings: HostSettings, room_bytes: int = 0) -> bool:
    """Delete what has expired, then visitors' files until `room_bytes` fit under the cap. Whether they do.

    Whoever is over their own cap goes first. Room for an upload is never taken from someone who is at work,
    and no room at all from a live link or from files that have no expiry.
    """
    now_s, holdings = time.time(), _holdings(settings)
    sizes = {inode: size for holding in holdings for inode, size in holding.sizes.items()}
    holders = Counter(inode for holding in holdings for inode in holding.sizes)
    free_bytes = settings.disk_mb * 1e6 - sum(sizes.values())

    def urgency(holding: _Holding) -> tuple[bool, bool, float]:
        within_own_cap = sum(holding.sizes.values()) <= settings.visitor_disk_mb * 1e6
        return holding.expires_s > now_s, within_own_cap, holding.expires_s

    for holding in sorted(holdings, key=urgency):
        needed_bytes = room_bytes if now_s - holding.used_s > _IN_USE_S else 0
        if holding.expires_s <= now_s or (holding.evictable and free_bytes < needed_bytes):
            delete(holding.folder)
            holders.subtract(holding.sizes.keys())
            free_bytes += sum(size for inode, size in holding.sizes.items() if not holders[inode])
    return free_bytes >= room_bytes


def _holdings(settings: HostSettings) -> list[_Holding]:
    holdings = []
    for parent, expiry_s in (
        (settings.visitors_dir, visitor_expiry_s),
        (settings.shares_dir, share_expiry_s),
    ):
        for folder in token_folders(parent):
            with suppress(OSError):
                expires_s = expiry_s(folder, settings)
                evictable = parent == settings.visitors_dir and expires_s < math.inf
                holdings.append(
                    _Holding(folder, folder.stat().st_mtime, expires_s, sizes_in(folder), evictable)
                )
    return holdings
