"""`soundsight sync`."""

from dataclasses import replace

from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import Batch, SyncChoice


def sync(batch: Batch, choice: SyncChoice) -> None:
    """Measure how far sound and picture are out of sync.

    Writes sync.json into DIR/<video's stem>/. A positive offset means that the sound is late.
    To search further than 2 s either way, give for instance --set max_offset_s=10.
    """
    from engine.cli.outputs import player_lines, write_offset

    def answer_for(item: Item) -> Answer:
        offset = item.offset(choice)
        answer = write_offset(item.folder, item.clip, offset)
        needs_repair = offset.confident and answer.fields["verdict"] != "in sync"
        return (
            replace(answer, lines=[*answer.lines, *player_lines(item.clip, offset)])
            if needs_repair
            else answer
        )

    run_batch(batch, answer_for)
