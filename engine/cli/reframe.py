"""`soundsight reframe`."""

from functools import partial
from typing import Annotated

import typer

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import Batch, TrackChoice

Aspect = Annotated[str, typer.Option(metavar="W:H", help="The window's shape, such as 9:16 or 1:1.")]


def reframe(batch: Batch, choice: TrackChoice, aspect: Aspect = "9:16") -> None:
    """Crop the video to a window that follows the sound.

    Writes DIR/<video's stem>/reframed.mp4.
    """
    run_batch(batch, partial(_answer, choice, aspect))


def _answer(choice: TrackChoice, aspect: str, item: Item) -> Answer:
    location, target = item.location(choice, until=0.4), item.folder.target("reframed.mp4")
    engine.reframe(item.clip, location, target, aspect=aspect, progress=item.progress_from(0.4))
    line = "The window follows the sound." if location.found else "Nothing visible makes this sound."
    return Answer([line], {"found": location.found, "reframed": target, "notes": location.notes})
