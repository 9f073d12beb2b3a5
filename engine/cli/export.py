"""`soundsight export`."""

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
    """Write masks, boxes and spans in the formats that other tools read.

    Writes into DIR/<video's stem>/, at the video's own size and frame times.
    """
    from engine.render.overlay import VIEWS, OverlayStyle
    from engine.storage.work import renamed

    style, names_by_id = OverlayStyle(one_of(VIEWS)(view)), names_from(names)

    def answer_for(item: Item) -> Answer:
        location = renamed(item.location(choice, until=0.3), names_by_id)
        written: dict[str, Any] = {}
        for index, name in enumerate(formats):
            progress = between(item.progress_from(0.3), index / len(formats), (index + 1) / len(formats))
            target = item.folder / FORMATS[name].file_name
            written[name] = engine.export_result(
                item.clip, location, name, target, style=style, progress=progress
            )
        lines = [", ".join(path.name for path in written.values())]
        lines += [] if location.found else ["Nothing visible makes this sound."]
        return Answer(lines, {"found": location.found, "files": written, "notes": location.notes})

    run_batch(batch, answer_for)
