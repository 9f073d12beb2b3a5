"""`soundsight evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

import engine
from engine.cli.options import DEFAULT_OUT, AsJson, Out, Quiet, Span, pairs_from, settings_from
from engine.cli.terminal import complain_about, progress_bar, say
from engine.errors import SoundsightError
from engine.files import check_writable, to_json
from engine.methods.registry import DEFAULT_METHOD, methods_for
from engine.screening.inputs import find_videos

Videos = Annotated[
    list[Path], typer.Argument(metavar="VIDEO", help="Videos, or folders of them.", readable=False)
]
References = Annotated[
    Path,
    typer.Option(
        "--reference",
        "-r",
        metavar="PATH",
        help="One clip's masks, matte or table of boxes; or a folder that has one under each video's stem.",
    ),
]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        metavar="NAME",
        help=f"One or more of {', '.join(methods_for('locate'))}.  [default: {DEFAULT_METHOD}]",
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="[METHOD.]NAME=VALUE", help="A setting, of one method or of all."),
]


def evaluate(
    videos: Videos,
    reference: References,
    span: Span,
    methods: Methods = None,
    assignments: Assignments = None,
    out: Out = DEFAULT_OUT,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Score methods against reference masks.

    Writes scores.csv, scores.json and report.html into DIR.
    """
    from engine.calls.evaluate import evaluate_many
    from engine.evaluation import Evaluation
    from engine.render.report import write_report

    settings = _settings_by_method(methods or [DEFAULT_METHOD], pairs_from(assignments, "--set"))
    check_writable(out)
    clips, rows = [], []
    for path in find_videos(videos, skip=out):
        try:
            clips.append(engine.open_clip(path, **span.keywords) if span.chosen else path)
        except SoundsightError as error:
            rows += [Evaluation(path.name, method, error=str(error)) for method in settings]
    with progress_bar("Evaluating", quiet) as progress:
        rows += evaluate_many(clips, reference, methods=tuple(settings), settings=settings, progress=progress)
    write_report(rows, out)
    for row in rows:
        figures = row.scores.figures() if row.scores else {}
        if row.error:
            complain_about(row.clip, row.error)
        if as_json:
            say(to_json({"file": row.clip, "method": row.method, **figures, "error": row.error}))
        elif figures and not quiet:
            say(
                f"{row.clip}, {row.method}: "
                + ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
            )
    if not (as_json or quiet):
        say(f"Written to {out}")
    raise typer.Exit(int(any(row.error for row in rows)))


def _settings_by_method(methods: list[str], pairs: dict[str, str]) -> dict[str, dict]:
    values: dict[str, dict[str, str]] = {method: {} for method in methods}
    for key, value in pairs.items():
        method, _, name = key.rpartition(".")
        if method and method not in values:
            raise typer.BadParameter(f"{method} is not among the chosen methods.", param_hint="--set")
        for each in [method] if method else methods:
            values[each][name] = value
    return {method: settings_from(values[method], "locate", method) for method in values}
