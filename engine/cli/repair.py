"""`soundsight repair`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

import engine
from engine.cli.batch import Answer, run_batch
from engine.cli.items import Item
from engine.cli.options import AudioFile, Batch, SyncChoice, milliseconds

GivenOffset = Annotated[
    float | None,
    typer.Option(
        "--offset-ms",
        "--offset",
        metavar="MS",
        parser=milliseconds,
        help="How late the sound is, as 240 or 0.24s; negative if early. Without it, the offset is measured.",
    ),
]


def repair(batch: Batch, choice: SyncChoice, offset_ms: GivenOffset = None, audio: AudioFile = None) -> None:
    """Write a copy of the video that is in sync.

    Writes DIR/<video's stem>/repaired.<extension>, with the picture untouched.
    A doubtful measurement is refused, and a video that is in sync is copied unchanged.
    """
    run_batch(batch, partial(_answer, choice, offset_ms), audio=audio)


def _answer(choice: SyncChoice, offset_ms: float | None, item: Item) -> Answer:
    from engine.cli.outputs import player_lines
    from engine.results import Offset
    from engine.sync.plan import planned
    from engine.sync.verdict import describe, verdict

    offset = item.offset(choice, until=0.7) if offset_ms is None else offset_ms
    nudge_ms = item.nudge_ms(choice) if offset_ms is None else 0.0
    given = planned(offset, nudge_ms) if nudge_ms and isinstance(offset, Offset) else offset
    clip = item.shifted_clip if offset_ms is None else item.clip
    target = item.folder.target(f"repaired{item.clip.path.suffix}")
    done = engine.repair(clip, target, offset=given, progress=item.progress_from(0.7))
    fields = {
        "repaired": done.path,
        "pieces": [asdict(each) for each in done.pieces],
        "notes": tuple(dict.fromkeys((*getattr(offset, "notes", ()), *done.notes))),
    }
    was = (
        f"The sound is taken to be {describe(offset)}."
        if isinstance(offset, float)
        else verdict(offset).headline
    )
    moves = any(piece.start_offset_ms or piece.end_offset_ms for piece in done.pieces)
    nudged = f", with the saved nudge of {nudge_ms:+.0f} ms" if nudge_ms else ""
    taken_out = [f"{done.path.name} has that taken out{nudged}."] if moves and not clip.recording else []
    return Answer([was, *taken_out, *player_lines(clip, done.pieces)], fields)
