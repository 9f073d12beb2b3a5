"""`soundsight evaluate`."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.folders import OutputFolder
from engine.cli.options import DEFAULT_OUT, AsJson, Masks, Out, Quiet, Selection, pairs_from, settings_from
from engine.cli.terminal import complain_about, progress_bar, say
from engine.files import to_json
from engine.methods.registry import DEFAULT_METHOD, methods_for
from engine.screening.inputs import absolute, find_videos

if TYPE_CHECKING:
    from engine.evaluation import Evaluation

NO_METHOD = "none"

Videos = Annotated[
    list[Path], typer.Argument(metavar="VIDEO", help="Videos, or folders of them.", readable=False)
]
References = Annotated[
    Path,
    typer.Option(
        "--reference",
        "-r",
        metavar="PATH",
        help="Masks, a matte, boxes or RTTM: one clip's, or a data set's under each video's stem.",
    ),
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        metavar="NAME",
        help=f"Any of {', '.join(methods_for('locate'))}, or {NO_METHOD}.  [default: {DEFAULT_METHOD}]",
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="[METHOD.]NAME=VALUE", help="A setting, of one method or of all."),
]
Predictions = Annotated[
    list[str] | None,
    typer.Option(
        "--predictions",
        "-p",
        metavar="NAME=PATH",
        help="Another model's answers, laid out as references are.",
    ),
]
Categories = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A table of video and category.  [default: each video's folder]"),
]
Collar = Annotated[
    float,
    typer.Option(
        min=0, max=10, metavar="SECONDS", help="What the DER leaves out on each side of a boundary."
    ),
]


def evaluate(
    videos: Videos,
    reference: References,
    selection: Selection,
    methods: Methods = None,
    assignments: Assignments = None,
    predictions: Predictions = None,
    categories: Categories = None,
    masks: Masks = None,
    collar: Collar = 0.0,
    out: Out = DEFAULT_OUT,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Score methods, and your own model's predictions, against a reference.

    Prints the means. Writes scores.csv, means.csv, scores.json, report.html and the charts' data into DIR.
    """
    from engine.calls.evaluate import evaluate_many
    from engine.render.report import write_report

    models = {
        name: Path(path).expanduser() for name, path in pairs_from(predictions, "--predictions").items()
    }
    chosen = [method for method in methods or [DEFAULT_METHOD] if method != NO_METHOD]
    if not (chosen or models) or len(models) != len(predictions or ()):
        raise typer.BadParameter("give each model once, as NAME=PATH.", param_hint="--predictions")
    settings = _settings_by_method(chosen, pairs_from(assignments, "--set"))
    paths = find_videos(videos, skip=out)
    inputs = [reference, *models.values(), *([categories] if categories else [])]
    asked = to_json(
        [[absolute(path) for path in (*paths, *inputs)], settings, selection.keywords, masks, collar]
    )
    with OutputFolder(out, hashlib.sha256(asked.encode()).hexdigest(), inputs) as folder:
        with progress_bar("Evaluating", quiet) as progress:
            rows = evaluate_many(
                paths,
                reference,
                methods=tuple(settings),
                settings=settings,
                predictions=models,
                categories=categories,
                masks=masks,
                collar_s=collar,
                clip_options=selection.keywords,
                progress=progress,
            )
        write_report(rows, folder.target)
    for clip, error in dict.fromkeys((row.clip, row.error) for row in rows if row.error):
        complain_about(clip, error)
    if as_json:
        for row in rows:
            figures = row.scores.figures() if row.scores else {}
            named = {"file": row.clip, "method": row.method, "category": row.category}
            say(to_json({**named, **figures, "error": row.error}))
    elif not quiet:
        _print_means(rows)
        for note in (*dict.fromkeys(note for row in rows for note in row.notes), *folder.notes[-1:]):
            say(note)
        say(f"Written to {out}")
    raise typer.Exit(int(any(row.error for row in rows)))


def _print_means(rows: "list[Evaluation]") -> None:
    from engine.evaluation import summarize
    from engine.render.report import mean_tables

    summaries = summarize(rows)
    for table in mean_tables(summaries):
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for cells in table:
            say("   ".join(map(str.ljust, cells, widths)).rstrip())
        say("")
    if any(each.intervals for each in summaries):
        say("In brackets: 95% intervals, from resampling the clips.")
    if summaries and (missing := len({row.clip for row in rows}) - summaries[0].clips):
        say(f"The means leave out {missing} that not every method could score.")


def _settings_by_method(methods: list[str], pairs: dict[str, str]) -> dict[str, dict]:
    values: dict[str, dict[str, str]] = {method: {} for method in methods}
    for key, value in pairs.items():
        method, _, name = key.rpartition(".")
        if method and method not in values:
            raise typer.BadParameter(f"{method} is not among the chosen methods.", param_hint="--set")
        for each in [method] if method else methods:
            values[each][name] = value
    return {method: settings_from(values[method], "locate", method) for method in values}
