"""`soundsight correct`."""

from functools import partial
from typing import Annotated, Literal

import typer

from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import Batch, Choice, Preview
from engine.errors import InputError

Way = Annotated[
    Literal["seeds", "paper"] | None,
    typer.Option(help="seeds (the default): segment the marked object again. paper: edit the heat map."),
]


def correct(batch: Batch, choice: Choice, way: Way = None, preview: Preview = False) -> None:
    """Correct a result with brush strokes.

    Takes --strokes FILE, or the strokes in saved work.
    Writes heat.npz and result.json into DIR/<video's stem>/.
    """
    run_batch(batch, partial(_answer, choice, way, preview))


def _answer(choice: Choice, way: str | None, preview: bool, item: Item) -> Answer:
    from engine.cli.outputs import write_location

    if not (choice.strokes_file or item.strokes(choice)):
        raise InputError("There are no strokes to apply: give --strokes FILE.")
    location = item.corrected(choice, until=0.5 if preview else 1, way=way)
    location = item.with_masks(location, choice) if preview else location
    answer = write_location(item.folder, item.clip, location)
    if preview:
        item.write_preview(location, "mask")
    return answer
