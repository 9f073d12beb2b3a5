"""`soundsight sync`."""

from dataclasses import replace
from functools import partial

from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import AudioFile, Batch, SyncChoice


def sync(batch: Batch, choice: SyncChoice, audio: AudioFile = None) -> None:
    """Measure how far sound and picture are out of sync.

    Writes sync.json into DIR/<video's stem>/. A positive offset means that the sound is late.
    """
    run_batch(batch, partial(_answer, choice), audio=audio)


def _answer(choice: SyncChoice, item: Item) -> Answer:
    from engine.cli.outputs import player_lines, write_offset

    offset = item.offset(choice)
    answer = write_offset(item.folder, item.shifted_clip, offset)
    return replace(answer, lines=[*answer.lines, *player_lines(item.shifted_clip, offset)])
