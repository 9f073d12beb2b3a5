"""`soundsight track`."""

from functools import partial

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.editing import EditFiles
from engine.cli.items import Item
from engine.cli.options import Batch, Preview, TrackChoice


def track(batch: Batch, choice: TrackChoice, edit_files: EditFiles, preview: Preview = False) -> None:
    """Follow each source, and tell which sounds when.

    Writes track.json into DIR/<video's stem>/.
    """
    run_batch(batch, partial(_answer, choice, edit_files, preview))


def _answer(choice: TrackChoice, edit_files: EditFiles, preview: bool, item: Item) -> Answer:
    from engine.cli.outputs import write_track

    edits = edit_files.read(item.clip)
    location = engine.apply_edits(item.location(choice, until=0.5 if preview else 1), edits)
    answer = write_track(item.folder, item.clip, location)
    if preview:
        item.write_preview(location, "boxes")
    return answer
