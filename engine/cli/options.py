"""The options that verbs share."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.methods.registry import Task, find_method, methods_for

DEFAULT_OUT = Path("soundsight-out")


def seconds(text: str) -> float:
    """90, 1:30 and 0:01:30.0 are the same time."""
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(0 <= part < math.inf for part in parts):
        raise typer.BadParameter(f"{text!r} is not a time such as 90 or 1:30.5.")
    return sum(part * 60**place for place, part in enumerate(reversed(parts)))


def method_option(task: Task) -> Any:
    return typer.Option("--method", "-m", metavar="NAME", help=f"One of: {', '.join(methods_for(task))}.")


def settings_from(assignments: list[str] | None, task: Task, method: str) -> dict[str, Any]:
    """`--set` as keywords, checked before any file is read."""
    values = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise typer.BadParameter(f"{assignment!r} is not NAME=VALUE.", param_hint="--set")
        values[name.strip().replace("-", "_")] = value.strip()
    return find_method(task, method).settings(values).model_dump(exclude_unset=True)


Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Where to write.", file_okay=False)]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each video.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A method's setting: see `soundsight methods`."),
]
Preview = Annotated[bool, typer.Option("--preview", help="Also draw the result on the video: preview.mp4.")]
Start = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Such as 90 or 1:30.")]
End = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Where the range ends.")]
SoundTrack = Annotated[int | None, typer.Option(min=1, metavar="N", help="Which sound track, from 1.")]


@dataclasses.dataclass(frozen=True)
class Batch:
    """Which videos a verb works on, and how it reports."""

    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Videos or saved work.", readable=False)
    ]
    out: Out = DEFAULT_OUT
    start: Start = None
    end: End = None
    sound_track: SoundTrack = None
    as_json: AsJson = False
    quiet: Quiet = False
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor keep cached results.")] = (
        False
    )


def spread(verb: Callable[..., None]) -> Callable[..., None]:
    """The verb with `Batch`'s fields in place of its `batch` parameter, since typer reads flat signatures."""
    own = dict(inspect.signature(verb).parameters)
    if own.pop("batch", None) is None:
        return verb
    shared = inspect.signature(Batch).parameters

    @functools.wraps(verb)
    def flat(**values: Any) -> None:
        verb(batch=Batch(**{name: values.pop(name) for name in shared}), **values)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own.values(), *shared.values())]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat
