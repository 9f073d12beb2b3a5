"""The options that correct who sounds when, and those that shape an auto-reframe."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import engine
from engine.reframing.framing import Framing

if TYPE_CHECKING:
    from engine.media import Clip
    from engine.sources.edits import Edit


@dataclass(frozen=True)
class EditFiles:
    """Corrections to who sounds when."""

    rttm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take who speaks when from a diarization, as RTTM.")
    ] = None
    edits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Corrections to the spans, as JSON; made after --rttm."),
    ] = None

    def __post_init__(self) -> None:
        if self.edits:
            engine.read_edits(self.edits)  # a slip is told before any video is analysed

    def read(self, clip: "Clip") -> "tuple[Edit, ...]":
        from engine.sources.edits import ImportTurns

        turns = (ImportTurns(engine.read_rttm(self.rttm, clip.name)),) if self.rttm else ()
        return (*turns, *(engine.read_edits(self.edits) if self.edits else ()))


@dataclass(frozen=True)
class FramingOptions(Framing):
    aspect: Annotated[
        str | None,
        typer.Option(metavar="W:H", help="The auto-reframe's shape, such as 1:1.  [default: 9:16]"),
    ] = None
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Its size, such as 1080x1920.  [default: unscaled]")
    ] = None
    tight: Annotated[bool, typer.Option("--tight", help="Frame head and shoulders.")] = False
    stack: Annotated[bool, typer.Option("--stack", help="Show both people during a quick exchange.")] = False
