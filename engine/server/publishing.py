"""What goes into a shared link: what the page shows, and the work to carry on from. Runs in a worker."""

from __future__ import annotations

import json
from pathlib import Path

from engine.media import Clip
from engine.progress import Progress
from engine.server.excerpt import Excerpt
from engine.server.presentation import Presentation
from engine.server.project import Project, link_or_copy
from engine.server.shares import Share, Shares
from engine.server.version_1 import upgrade_presentation
from engine.server.workspaces import Workspace
from engine.storage.work import Work

_SHOWN_FILE = "shared.json"


def publish(
    maker: Workspace, shown: Presentation, outputs: Path, clip: Clip, work: Work, progress: Progress
) -> Share:
    """`outputs` has the files that `shown` plays."""

    def fill(project: Project) -> None:
        project.outputs.mkdir(parents=True)
        for name in shown.player.files:
            link_or_copy(outputs / name, project.outputs / name)
        (project.outputs / _SHOWN_FILE).write_text(shown.model_dump_json(), "utf-8")
        project.save(Excerpt.put_in(project, clip, progress).work(work))

    return Shares(maker.settings).publish(maker, fill)


def published(project: Project) -> Presentation:
    return Presentation(**upgrade_presentation(json.loads((project.outputs / _SHOWN_FILE).read_bytes())))
