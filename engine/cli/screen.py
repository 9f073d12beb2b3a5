"""`soundsight screen`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from engine.cli.options import (
    DEFAULT_OUT,
    AsJson,
    Assignments,
    Out,
    Quiet,
    Selection,
    method_option,
    pairs_from,
    settings_from,
)
from engine.cli.terminal import complain, complain_about, progress_bar, say
from engine.files import check_writable, to_json
from engine.methods.registry import DEFAULT_METHOD
from engine.progress import Update

OUT_OF_TOLERANCE = 3

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="FOLDER", help="Folders, videos, or .txt files with a path on each line.", readable=False
    ),
]
Format = Annotated[Literal["csv", "jsonl"], typer.Option("--format", help="CSV or JSON Lines.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="[default: one for each core]")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Replace the table, where a run would resume.")]
Tolerance = Annotated[
    str | None,
    typer.Option(
        metavar="EARLY,LATE",
        help=f"Exit with {OUT_OF_TOLERANCE} if an offset's whole interval is past these ms, as in 45,125.",
    ),
]


def screen(
    inputs: Inputs,
    selection: Selection,
    out: Out = DEFAULT_OUT,
    table_format: Format = "csv",
    method: Annotated[str | None, method_option("locate")] = None,
    assignments: Assignments = None,
    tolerance: Tolerance = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Check a whole collection for visible sources and sync.

    Writes one row for each clip to DIR/screen.csv. Run the same command again to resume.
    """
    from engine.screening import executors, run
    from engine.screening.inputs import expand_lists, find_videos
    from engine.screening.row import ScreenSettings
    from engine.screening.table import Table

    method, limits_ms = method or DEFAULT_METHOD, _limits_ms(tolerance)
    settings = ScreenSettings(
        method, settings_from(pairs_from(assignments, "--set"), "locate", method), **selection.keywords
    )
    check_writable(out)
    videos, target = find_videos(expand_lists(inputs), skip=out), out / f"screen.{table_format}"
    table = Table(target, settings, fresh=fresh)
    if outdated := table.outdated():
        videos = find_videos([*videos, *outdated])
        if not quiet:
            complain(f"{len(outdated)} rows are from another version of soundsight, and are done again.")
    where = executors.on_cluster(scheduler) if scheduler else executors.on_this_machine(len(videos), workers)
    tally: Counter[str] = Counter()
    with where as executor, progress_bar("Screening", quiet) as progress:
        for done, row in enumerate(run.screen(videos, settings, table, executor), 1):
            progress(Update(done / len(videos), f"{done} of {len(videos)}"))
            tally.update(found=bool(row.found), failed=bool(row.error))
            if row.error:
                complain_about(row.file, row.error)
            if limits_ms and row.out_of(*limits_ms):
                tally["out"] += 1
                complain(f"{row.file} is out of tolerance.")
            if as_json:
                say(to_json(asdict(row)))
    if not (quiet or as_json):
        counts = f"{tally['found']:d} with a visible source, {tally['failed']:d} failed"
        say(
            f"Screened {len(videos)}: {counts}"
            + (f", {tally['out']} out of tolerance." if limits_ms else ".")
        )
        say(f"Written to {target}")
    raise typer.Exit(OUT_OF_TOLERANCE if tally["out"] else int(tally["failed"] > 0))


def _limits_ms(tolerance: str | None) -> tuple[float, float] | None:
    """One number stands for both sides."""
    if tolerance is None:
        return None
    try:
        limits_ms = [abs(float(part)) for part in tolerance.split(",", 1)]
    except ValueError:
        raise typer.BadParameter(f"{tolerance!r} is not like 45,125.", param_hint="--tolerance") from None
    return limits_ms[0], limits_ms[-1]
