"""`soundsight track`."""

from typing import Annotated

import engine
from engine.cli.batch import Answer, Item, run_batch
from engine.cli.options import Assignments, Batch, method_option, settings_from
from engine.files import write_json
from engine.methods.registry import DEFAULT_METHOD


def track(
    batch: Batch,
    method: Annotated[str, method_option("track")] = DEFAULT_METHOD,
    assignments: Assignments = None,
) -> None:
    """Follow each source, and tell which sounds when.

    Writes track.json into DIR/<video's stem>/.
    """
    from engine.cli import outputs

    settings = settings_from(assignments, "track", method)

    def answer(item: Item) -> Answer:
        location = engine.track(item.clip, method=method, progress=item.progress, **settings)
        write_json(item.folder / "track.json", outputs.track_fields(item.clip, location))
        return Answer(outputs.location_lines(location), outputs.location_fields(item.clip, location))

    run_batch(batch, answer)
