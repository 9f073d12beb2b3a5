"""Screen a collection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from pathlib import Path

from engine.errors import SoundsightError
from engine.screening.executors import Executor
from engine.screening.inputs import absolute
from engine.screening.row import Row, ScreenSettings, screen_clip
from engine.screening.table import Stamp, Table, stamp_of


def screen(
    videos: Sequence[Path], settings: ScreenSettings, table: Table, executor: Executor
) -> Iterator[Row]:
    """Each video's row: first those that the table has already, then the others as they finish."""
    todo = []
    for video in videos:
        if row := table.row_for(video):
            yield row
        else:
            todo.append(video)
    waiting = iter(todo)
    running: dict[Future, tuple[Path, Stamp]] = {}
    while True:
        for video in islice(waiting, executor.window - len(running)):
            stamp = stamp_of(video)
            running[executor.submit(partial(screen_clip, str(video), absolute(video), settings))] = (
                video,
                stamp,
            )
        if not running:
            break
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            video, stamp = running.pop(future)
            row = _row_from(future, video, executor)
            table.add(video, stamp, row)
            yield row
    table.rewrite()


def _row_from(future: Future, video: Path, executor: Executor) -> Row:
    try:
        return future.result()
    except executor.crashes as error:
        cause = error if isinstance(error, SoundsightError) else "Each worker that took it was lost."
        return Row(str(video), error=f"{video.name}: {cause}")
