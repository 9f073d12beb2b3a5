"""`soundsight reframe`."""

from functools import partial

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.editing import EditFiles, FramingOptions
from engine.cli.items import Item
from engine.cli.options import Batch, TrackChoice


def reframe(batch: Batch, choice: TrackChoice, framing: FramingOptions, edit_files: EditFiles) -> None:
    """Auto-reframe: crop the video to a window that follows the sound.

    Writes DIR/<video's stem>/reframed.mp4.
    """
    run_batch(batch, partial(_answer, choice, framing, edit_files))


def _answer(choice: TrackChoice, framing: FramingOptions, edit_files: EditFiles, item: Item) -> Answer:
    from engine.calls.export import write_reframe

    edits = edit_files.read(item.clip)
    location = engine.apply_edits(item.location(choice, until=0.4), edits)
    target = item.folder.target("reframed.mp4")
    plan = write_reframe(item.clip, location, framing, target, progress=item.progress_from(0.4))
    line = "The window follows the sound." if location.found else "Nothing visible makes this sound."
    fields = {
        "found": location.found,
        "reframed": target,
        "size_px": plan.size_px,
        "cuts_s": [start_s for start_s, _ in plan.spans_s[1:]],
        "no_source_s": plan.no_source_s,
        "notes": (*location.notes, *plan.notes),
    }
    return Answer([line], fields)
