"""`soundsight sync`."""

from typing import Annotated

import engine
from engine.cli.batch import Answer, Item, run_batch
from engine.cli.options import Assignments, Batch, method_option, settings_from
from engine.files import write_json
from engine.methods.registry import DEFAULT_METHOD


def sync(
    batch: Batch,
    method: Annotated[str, method_option("sync")] = DEFAULT_METHOD,
    assignments: Assignments = None,
) -> None:
    """Measure how far sound and picture are out of sync.

    Writes sync.json into DIR/<video's stem>/. A positive offset means that the sound is late.
    """
    from engine.cli import outputs

    settings = settings_from(assignments, "sync", method)

    def answer(item: Item) -> Answer:
        offset = engine.measure_offset(item.clip, method=method, progress=item.progress, **settings)
        fields = outputs.offset_fields(item.clip, offset)
        write_json(item.folder / "sync.json", fields)
        return Answer([f"{offset.offset_ms} ms, confident: {offset.confident}"], fields)

    run_batch(batch, answer)
