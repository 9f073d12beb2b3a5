"""`soundsight locate`."""

from functools import partial

from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import Batch, Choice, Preview


def locate(batch: Batch, choice: Choice, preview: Preview = False) -> None:
    """Find the object that makes the sound.

    Writes heat.npz and result.json into DIR/<video's stem>/.
    """
    run_batch(batch, partial(_answer, choice, preview))


def _answer(choice: Choice, preview: bool, item: Item) -> Answer:
    from engine.cli.outputs import write_location

    location = item.location(choice, until=0.5 if preview else 1)
    location = item.with_masks(location, choice) if preview else location
    answer = write_location(item.folder, item.clip, location)
    if preview:
        item.write_preview(location, "mask")
    return answer
