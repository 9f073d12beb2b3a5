"""`soundsight export`."""

from functools import partial
from typing import Annotated, Any

import typer

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import Batch, Choice, Names, names_from, one_of
from engine.export.formats import FORMATS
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


def export(batch: Batch, formats: Formats, choice: Choice, view: View = "mask", names: Names = None) -> None:
    """Write masks, boxes and spans for other tools.

    Writes into DIR/<video's stem>/, at the video's own size and frame times.
    """
    from engine.render.overlay import VIEWS

    run_batch(batch, partial(_answer, formats, choice, one_of(VIEWS)(view), names_from(names)))


def _answer(formats: list[str], choice: Choice, view: Any, names: dict[int, str], item: Item) -> Answer:
    from engine.render.overlay import OverlayStyle
    from engine.storage.work import renamed

    location = renamed(item.location(choice, until=0.3), names)
    written: dict[str, Any] = {}
    for index, name in enumerate(formats):
        progress = between(item.progress_from(0.3), index / len(formats), (index + 1) / len(formats))
        target = item.folder.target(FORMATS[name].file_name)
        written[name] = engine.export_result(
            item.clip, location, name, target, style=OverlayStyle(view), progress=progress
        )
    lines = [", ".join(path.name for path in written.values())]
    lines += [] if location.found else ["Nothing visible makes this sound."]
    unknown = sorted(names.keys() - {source.id for source in location.sources})
    notes = (*location.notes, *(f"There is no source {id} to name {names[id]}." for id in unknown))
    return Answer(lines, {"found": location.found, "files": written, "notes": notes})
