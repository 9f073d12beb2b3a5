"""`soundsight locate`."""

from typing import Annotated

import engine
from engine.cli.batch import Answer, Item, run_batch
from engine.cli.options import Assignments, Batch, method_option, settings_from
from engine.files import write_json
from engine.methods.registry import DEFAULT_METHOD


def locate(
    batch: Batch,
    method: Annotated[str, method_option("locate")] = DEFAULT_METHOD,
    assignments: Assignments = None,
) -> None:
    """Find the object that makes the sound.

    Writes heat.npz and result.json into DIR/<video's stem>/.
    """
    from engine.cli import outputs

    settings = settings_from(assignments, "locate", method)

    def answer(item: Item) -> Answer:
        location = engine.locate(item.clip, method=method, progress=item.progress, **settings)
        fields = outputs.location_fields(item.clip, location)
        outputs.write_heat(item.folder / "heat.npz", location.heat)
        write_json(item.folder / "result.json", fields)
        return Answer(outputs.location_lines(location), fields)

    run_batch(batch, answer)
