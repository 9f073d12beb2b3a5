"""`soundsight export`."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.dataset import check_dataset, finish_dataset
from engine.cli.editing import EditFiles, FramingOptions
from engine.cli.folders import OutputFolder
from engine.cli.items import Item
from engine.cli.options import Batch, Choice, Names, names_from, one_of
from engine.cli.terminal import say
from engine.export.formats import FORMATS, Format
from engine.progress import between

Formats = Annotated[
    list[str],
    typer.Option(
        "--format", "-f", metavar="NAME", help=f"One or more of {', '.join(FORMATS)}.", parser=one_of(FORMATS)
    ),
]
View = Annotated[
    str, typer.Option(metavar="NAME", help="The overlay's: heat, mask, outline, spotlight or boxes.")
]
Category = Annotated[
    str, typer.Option(metavar="NAME", help="For avsbench: the category, as S4 has one.", show_default=False)
]
Sources = Annotated[
    list[int] | None, typer.Option("--source", metavar="ID", help="Export only this source; may be repeated.")
]
Subtitles = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="For srt and webvtt: your own cues, to label with their speakers.", exists=True
    ),
]
Dataset = Annotated[
    bool | None,
    typer.Option(
        help="Make DIR one data set.  [default: if given several videos or a folder]", show_default=False
    ),
]


@dataclass(frozen=True)
class _Request:
    formats: list[str]
    view: Any
    names: dict[int, str]
    category: str
    dataset: bool
    sources: list[int] | None
    subtitles: Path | None
    framing: FramingOptions
    edit_files: EditFiles


def export(
    batch: Batch,
    formats: Formats,
    choice: Choice,
    edit_files: EditFiles,
    framing: FramingOptions,
    view: View = "mask",
    sources: Sources = None,
    subtitles: Subtitles = None,
    names: Names = None,
    category: Category = "",
    dataset: Dataset = None,
) -> None:
    """Write masks, timelines, cues and tables for other tools.

    Writes into DIR/<video's stem>/, at the video's own size and frame times.
    A data set has all clips' masks in DIR/davis and DIR/avsbench, and their tables joined in DIR.
    """
    from engine.render.overlay import VIEWS

    def finish() -> None:
        if (written := finish_dataset(batch.out, formats)) and not (batch.quiet or batch.as_json):
            say(f"The data set is in {', '.join(map(str, written))}")

    several = len(batch.videos) > 1 or batch.videos[0].is_dir()
    if subtitles and (several or not {"srt", "webvtt"} & set(formats)):
        raise typer.BadParameter("give one video, and --format srt or webvtt.", param_hint="--subtitles")
    dataset = several if dataset is None else dataset
    if dataset:
        check_dataset(batch.out, formats, batch.option_files)
    request = _Request(
        formats,
        one_of(VIEWS)(view),
        names_from(names),
        category,
        dataset,
        sources,
        subtitles,
        framing,
        edit_files,
    )
    run_batch(batch, partial(_answer, request, choice), finish if dataset else None)


def _answer(request: _Request, choice: Choice, item: Item) -> Answer:
    from engine.render.overlay import OverlayStyle
    from engine.storage.work import renamed

    edits = request.edit_files.read(item.clip)
    location = renamed(engine.apply_edits(item.location(choice, until=0.3), edits), request.names)
    if any(FORMATS[name].shows_masks(request.view) for name in request.formats):
        location = item.with_masks(location, choice)
    formats, notes = request.formats, list(location.notes)
    if "avsbench" in formats and not location.found:
        formats = [name for name in formats if name != "avsbench"]
        notes.append("It is left out of avsbench, where black masks would pass for ground truth.")
    clip = item.clip
    if request.dataset:  # its folder's name is one that no other clip has
        clip = replace(clip, name=item.folder.path.name + clip.path.suffix)
    written: dict[str, Any] = {}
    for index, name in enumerate(formats):
        written[name] = engine.export_result(
            clip,
            location,
            name,
            _target(FORMATS[name], item.folder, request.dataset),
            style=replace(item.work.style("locate") if item.work else OverlayStyle(), view=request.view),
            category=request.category,
            sources=request.sources,
            subtitles=request.subtitles,
            framing=request.framing,
            media_path=item.clip.name if item.came_inside else None,
            progress=between(item.progress_from(0.3), index / len(formats), (index + 1) / len(formats)),
        )
    lines = [", ".join(path.name for path in written.values())] if written else []
    lines += [] if location.found else ["Nothing visible makes this sound."]
    unknown = sorted(request.names.keys() - {source.id for source in location.sources})
    notes += [f"There is no source {id} to name {request.names[id]}." for id in unknown]
    fields = {"found": location.found, "files": written, "notes": notes}
    return Answer(lines, fields | ({"out": item.folder.path.parent} if request.dataset else {}))


def _target(entry: Format, folder: OutputFolder, dataset: bool) -> Path:
    """A tree of masks may be a whole data set, so it is never moved aside. Its writer guards it."""
    if entry.is_folder and dataset:
        return folder.path.parent / entry.file_name
    if entry.is_folder and folder.is_foreign(entry.file_name):
        return folder.path / entry.file_name
    return folder.target(entry.file_name)
