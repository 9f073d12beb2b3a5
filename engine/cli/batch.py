"""Run one verb over many videos: a bad file is reported by name, and the rest go on."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import typer

from engine.cli.folders import OutputFolder, folders_for
from engine.cli.items import Item, opened
from engine.cli.options import Batch, Selection
from engine.cli.terminal import complain_about, progress_bar, say
from engine.errors import explain
from engine.files import check_writable, clear_scratch, to_json
from engine.progress import Progress, Update
from engine.screening.inputs import find_videos

_FEWEST_SIDE_BY_SIDE = 4


@dataclass(frozen=True)
class Answer:
    """What to print about an item: `lines` for a person, `fields` for a program."""

    lines: Sequence[str]
    fields: dict[str, Any] = field(default_factory=dict)

    def written_in(self, folder: OutputFolder) -> Answer:
        """With the folder and its notes, and in plain values, so that a parent process needs no NumPy."""
        notes = [*self.fields.get("notes", ()), *folder.notes]
        return Answer(self.lines, json.loads(to_json({"out": folder.path, **self.fields, "notes": notes})))


Outcome = Answer | str
"""An answer, or the sentence that says why there is none."""
_Call = Callable[[Progress], Outcome]


def run_batch(
    batch: Batch,
    answer_for: Callable[[Item], Answer],
    afterwards: Callable[[], None] | None = None,
    audio: Path | None = None,
) -> None:
    """Answer for each video, and report in the order given. `answer_for` must pickle."""
    check_writable(batch.out)
    clear_scratch()
    folders = folders_for(find_videos(batch.videos, skip=batch.out), batch.out)
    calls: dict[Path, _Call] = {
        video: partial(
            _outcome, answer_for, video, folder, batch.selection, audio, batch.option_files, batch.no_cache
        )
        for video, folder in folders.items()
    }
    run, failed = _side_by_side if is_better_side_by_side(list(calls)) else _in_turn, False
    with closing(run(calls, batch.quiet)) as outcomes:
        for video, outcome in outcomes:
            if isinstance(outcome, Answer):
                report(video, outcome, batch.as_json, batch.quiet)
                continue
            failed = True
            complain_about(video, outcome)
            if batch.as_json:
                say(to_json({"file": video, "error": outcome}))
    if afterwards:
        afterwards()
    if failed:
        raise typer.Exit(1)


def is_better_side_by_side(videos: Sequence[Path]) -> bool:
    """Part of an analysis holds the interpreter lock, so a process for each core is faster than threads.

    That does not hold for a few videos, or when one of them is most of the work.
    """
    sizes = [video.stat().st_size for video in videos if os.path.isfile(video)]  # noqa: PTH113 - never raises
    if len(sizes) < _FEWEST_SIDE_BY_SIDE or 2 * max(sizes) > sum(sizes):
        return False
    from engine.parallel import cores

    return cores() > 1


def _in_turn(calls: dict[Path, _Call], quiet: bool) -> Generator[tuple[Path, Outcome]]:
    for number, (video, call) in enumerate(calls.items(), 1):
        title = video.name if len(calls) == 1 else f"{number}/{len(calls)} {video.name}"
        with progress_bar(title, quiet) as progress:
            outcome = call(progress)
        yield video, outcome


def _side_by_side(calls: dict[Path, _Call], quiet: bool) -> Generator[tuple[Path, Outcome]]:
    from engine.screening.executors import on_this_machine

    with (
        on_this_machine(jobs=len(calls)) as executor,
        progress_bar(f"{len(calls)} videos", quiet) as progress,
    ):
        futures = {video: executor.submit(call) for video, call in calls.items()}
        for done, (video, future) in enumerate(futures.items()):
            progress(Update(done / len(calls), video.name))
            error = future.exception()
            yield video, str(error) if error else future.result()


def _outcome(
    answer_for: Callable[[Item], Answer],
    video: Path,
    folder: Path,
    selection: Selection,
    audio: Path | None,
    option_files: Sequence[Path],
    no_cache: bool,
    progress: Progress,
) -> Outcome:
    from engine.storage.cache import NO_CACHE, use_cache

    try:
        with (
            use_cache(NO_CACHE) if no_cache else nullcontext(),
            opened(video, selection, folder, progress, audio, option_files) as item,
        ):
            answer = answer_for(item)
    except Exception as error:
        return explain(error)
    return answer.written_in(item.folder)


def report(video: Path, answer: Answer, as_json: bool, quiet: bool) -> None:
    if as_json:
        say(to_json({"file": video, **answer.fields, "error": None}))
    elif not quiet:
        first, *rest = answer.lines
        say(f"{video.name}: {first}")
        for line in (*rest, *answer.fields["notes"], f"Written to {answer.fields['out']}"):
            say(f"  {line}")
