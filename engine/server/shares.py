"""Read-only links to a snapshot of what a visitor shows."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from engine.errors import InputError, LimitError
from engine.files import whole_or_nothing, write_json
from engine.server.disk import delete, folder_name, share_expiry_s, sizes_in, token_folders
from engine.server.project import Project
from engine.server.settings import HostSettings
from engine.server.workspaces import Workspace


@dataclass(frozen=True)
class Share:
    """`token` alone opens the link. `maker` is the id of the workspace that can revoke it."""

    token: str = field(repr=False)
    name: str
    maker: str
    expires_at: datetime


@dataclass(frozen=True)
class Shares:
    settings: HostSettings

    def publish(self, workspace: Workspace, fill: Callable[[Project], object]) -> Share:
        """A new link to a project that holds only what `fill` puts in it."""
        if not self.settings.visitor_shares:
            raise LimitError("This server does not share links: download the result instead.")
        if len(self.made_by(workspace)) >= self.settings.visitor_shares:
            raise LimitError(
                f"A visitor may have {self.settings.visitor_shares} links here: revoke one first."
            )
        token = secrets.token_urlsafe(24)
        with whole_or_nothing(self._folder(token)) as draft:
            fill(project := Project(draft / "project"))
            record = {"token": token, "name": project.name, "maker": workspace.id}
            write_json(draft / "share.json", record | {"days": self.settings.share_days})
            # Links are never evicted, so they may not crowd out uploads. The draft is counted with them.
            if sum(sizes_in(self.settings.shares_dir).values()) > self.settings.disk_mb * 1e6 / 2:
                raise LimitError("This server has no room for more links: download the result instead.")
        return self._share_in(self._folder(token))

    def open(self, token: str) -> Project:
        """The shared project, to play or to copy but never to change."""
        try:
            self._share_in(self._folder(token))
        except FileNotFoundError:
            raise InputError("This link has expired or been revoked, or it was not copied whole.") from None
        return Project(self._folder(token) / "project")

    def made_by(self, workspace: Workspace) -> list[Share]:
        """The visitor's live links, oldest first."""
        shares = []
        for folder in token_folders(self.settings.shares_dir):
            try:
                shares.append(self._share_in(folder))
            except FileNotFoundError:
                continue
        return sorted(
            (each for each in shares if each.maker == workspace.id), key=lambda each: each.expires_at
        )

    def revoke(self, workspace: Workspace, token: str) -> None:
        """End a link, if it is this visitor's. Copies that others have made stay theirs."""
        if any(share.token == token for share in self.made_by(workspace)):
            delete(self._folder(token))

    def _folder(self, token: str) -> Path:
        return self.settings.shares_dir / folder_name(token)

    def _share_in(self, folder: Path) -> Share:
        """Raises `FileNotFoundError` also for a share that has expired but is not swept yet."""
        expires_at = datetime.fromtimestamp(share_expiry_s(folder, self.settings), UTC)
        if expires_at <= datetime.now(UTC):
            raise FileNotFoundError(folder)
        record = json.loads((folder / "share.json").read_bytes())
        return Share(record["token"], record["name"], record["maker"], expires_at)
