"""What goes into a shared link: what the page shows, and enough to carry on from it. Runs in a worker."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from engine.evaluation import Outline
from engine.progress import Progress
from engine.server import Project, Share, Workspace
from engine.server.excerpt import Excerpt
from engine.server.project import link_or_copy
from engine.server.shares import Shares
from pages.parts.notes import Notes, Span, write_notes
from pages.parts.presentation import Presentation
from pages.parts.tasks import WorkParts

_SHOWN_FILE = "shared.json"


def publish(
    shares: Shares,
    maker: Workspace,
    shown: Presentation,
    outputs: Path,
    parts: WorkParts,
    notes: Notes,
    progress: Progress,
) -> Share:
    """`outputs` has the files that `shown` plays."""

    def fill(project: Project) -> None:
        project.outputs.mkdir(parents=True)
        for name in shown.reel.files:
            link_or_copy(outputs / name, project.outputs / name)
        (project.outputs / _SHOWN_FILE).write_text(shown.model_dump_json(), "utf-8")
        excerpt = Excerpt.put_in(project, parts.clip, progress)
        work = replace(excerpt.work(parts.joined()), names=shown.reel.names)
        project.save(work)
        write_notes(
            project,
            Notes(span=Span.model_validate(excerpt.clip), strokes=work.strokes, names=work.names),
            way=notes.way,
            outlines=_moved(excerpt, notes.outlines),
            regions=_moved(excerpt, notes.regions),
        )

    return shares.publish(maker, fill)


def published(project: Project) -> Presentation:
    return Presentation.model_validate_json((project.outputs / _SHOWN_FILE).read_bytes())


def _moved(excerpt: Excerpt, outlines: tuple[Outline, ...]) -> tuple[Outline, ...]:
    within = (each for each in outlines if excerpt.original.covers(each.time_s))
    return tuple(replace(each, time_s=each.time_s - excerpt.cut_s) for each in within)
