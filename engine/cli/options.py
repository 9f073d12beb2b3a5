"""The options that verbs share, in groups."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import typer

from engine.methods.registry import DEFAULT_METHOD, Task, find_method, methods_for
from engine.screening.inputs import VIDEO_SUFFIXES

if TYPE_CHECKING:
    from engine.strokes import Stroke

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


def milliseconds(text: str) -> float:
    """240, 240ms and 0.24s are the same offset."""
    found = re.fullmatch(r"([+-]?\d*[.,]?\d+) ?(ms|s|)", text)
    if not found:
        raise typer.BadParameter(f"{text!r} is not an offset such as 240, -80ms or 1.5s.")
    number, unit = float(found[1].replace(",", ".")), found[2]
    if not unit and 0 < abs(number) < 1:
        raise typer.BadParameter(f"{text} is less than a millisecond: for seconds, write {text}s.")
    return 1000 * number if unit == "s" else number


def pairs_from(assignments: list[str] | None, option: str) -> dict[str, str]:
    pairs = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise typer.BadParameter(
                f"{assignment!r} has no = between a name and a value.", param_hint=option
            )
        pairs[name.strip()] = value.strip()
    return pairs


def names_from(assignments: list[str] | None) -> dict[int, str]:
    pairs = pairs_from(assignments, "--name")
    if not all(id.isdecimal() for id in pairs):
        raise typer.BadParameter("give a source's number and its name, as in 1=Violin.", param_hint="--name")
    return {int(id): name for id, name in pairs.items()}


def one_of(names: Collection[str]) -> Callable[[str], Any]:
    def choice(text: str) -> str:
        if text not in names:
            raise typer.BadParameter(f"{text!r} is not one of {', '.join(names)}.")
        return text

    return choice


def settings_from(values: dict[str, str], task: Task, method: str) -> dict[str, Any]:
    """Typed text as a method's settings. A slip raises `InputError` before any video is read."""
    chosen = find_method(task, method)
    values = {name.replace("-", "_"): value for name, value in values.items()}
    return chosen.settings(values).model_dump(mode="json", exclude_unset=True) if values else {}


def _folder(path: Path) -> Path:
    if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir():
        raise typer.BadParameter(f"give a folder, not {path.name}: the files in it are named for you.")
    return path


Out = Annotated[
    Path,
    typer.Option("--out", "-o", metavar="DIR", help="Where to write.", file_okay=False, callback=_folder),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each video.")]
Preview = Annotated[bool, typer.Option("--preview", help="Also draw the result on the video: preview.mp4.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A setting of the method: see `soundsight methods`."),
]
Names = Annotated[
    list[str] | None, typer.Option("--name", metavar="ID=NAME", help="Name a source, as in 1=Violin.")
]
Masks = Annotated[
    Literal["fine", "rough"] | None,
    typer.Option(help="fine: the whole object, by pretrained models. rough: at once.  [default: fine]"),
]
AudioFile = Annotated[
    Path | None,
    typer.Option("--audio", metavar="FILE", help="A separate recorder's file, to line up with the video."),
]
StrokesFile = Annotated[
    Path | None, typer.Option("--strokes", metavar="FILE", help="Strokes that mark the source, as JSON.")
]


def method_option(task: Task) -> Any:
    names = ", ".join(methods_for(task))
    return typer.Option(
        "--method", "-m", metavar="NAME", help=f"One of {names}.  [default: {DEFAULT_METHOD}]"
    )


@dataclass(frozen=True)
class Selection:
    """Which part of each video is used."""

    start: Annotated[
        float | None, typer.Option(parser=seconds, metavar="TIME", help="Start here, as in 90 or 1:30.")
    ] = None
    end: Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="End here.")] = None
    sound_track: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The audio track, counted from 1.")
    ] = None

    @property
    def chosen(self) -> bool:
        return self != Selection()

    @property
    def keywords(self) -> dict[str, Any]:
        """For `open_clip`."""
        index = None if self.sound_track is None else self.sound_track - 1
        return {"start_s": self.start or 0.0, "end_s": self.end, "sound_track": index}


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Which videos a verb works on, and how it reports."""

    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO", help="Videos, folders or saved work.", readable=False)
    ]
    out: Out = DEFAULT_OUT
    selection: Selection = Selection()
    as_json: AsJson = False
    quiet: Quiet = False
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor keep cached results.")] = (
        False
    )
    option_files: list[Path] = field(
        default_factory=list, init=False
    )  # `spread` fills it: they are inputs too


@dataclass
class Choice:
    """A method with its settings and strokes, read and checked once for all videos."""

    task: ClassVar[Task] = "locate"
    method: Annotated[str | None, method_option("locate")] = None
    assignments: Assignments = None
    strokes_file: StrokesFile = None
    masks: Masks = None

    def __post_init__(self) -> None:
        self.made = bool(self.method or self.assignments or self.strokes_file)
        self.name = self.method or DEFAULT_METHOD
        self.settings = settings_from(pairs_from(self.assignments, "--set"), self.task, self.name)
        self.strokes: tuple[Stroke, ...] = ()
        if self.strokes_file:
            from engine.strokes import read_strokes

            self.strokes = read_strokes(self.strokes_file)


@dataclass
class SyncChoice(Choice):
    task = "sync"
    method: Annotated[str | None, method_option("sync")] = None
    masks: ClassVar[None] = None  # type: ignore[misc]


@dataclass
class TrackChoice(Choice):
    task = "track"
    method: Annotated[str | None, method_option("track")] = None


def spread(verb: Callable[..., Any]) -> Callable[..., Any]:
    """The verb with each group's own parameters in the group's place, since typer reads flat signatures."""
    own = inspect.signature(verb).parameters
    groups = {name: spread(own[name].annotation) for name in own if is_dataclass(own[name].annotation)}
    members = {
        name: inspect.signature(groups[name]).parameters if name in groups else {name: own[name]}
        for name in own
    }

    @functools.wraps(verb, updated=())
    def flat(**values: Any) -> Any:
        files = [value for name, value in values.items() if isinstance(value, Path) and name != "out"]
        for name, group in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members[name]})
            if isinstance(values[name], Batch):
                values[name].option_files.extend(files)
        return verb(**values)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY) for group in members.values() for each in group.values()
    ]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat
