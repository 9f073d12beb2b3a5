"""Words and progress on the terminal. Answers go to standard output; all else goes to standard error."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from engine.progress import Progress, Update, ignore


def printable(text: str) -> str:
    """The text with control characters, and bytes of a name that are not UTF-8, spelled as escapes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def complain(text: str) -> None:
    say(text, sys.stderr)


def complain_about(file: str | Path, message: str) -> None:
    """Most messages name their file already; the others get the name before them."""
    complain(message if Path(file).name in message else f"{file}: {message}")


@contextmanager
def progress_bar(title: str, quiet: bool) -> Iterator[Progress]:
    """A bar that clears itself. It is drawn only on a terminal."""
    if quiet or not sys.stderr.isatty():
        yield ignore
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[stage]}", markup=False),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(printable(title), total=1, stage="")

        def show(update: Update) -> None:
            bar.update(task, completed=update.share, stage=printable(update.stage))

        yield show
