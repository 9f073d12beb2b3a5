"""What a page shows, as plain data, so that a shared link and an offline file can show the very same."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import plotly.graph_objects as go
import plotly.io
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from engine.render.overlay import OverlayStyle
from engine.results import OffsetPiece, Spans
from engine.server.layers import lane, layer_files

Chart = Annotated[
    go.Figure,
    PlainValidator(lambda value: plotly.io.from_json(value) if isinstance(value, str) else value),
    PlainSerializer(go.Figure.to_json),
]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Panel(_Part):
    """One view of the clip.

    Attributes
    ----------
    layer : the result that is drawn on it, as `write_layer` named it.
    fine : a layer whose masks replace the result's on the frames that it has.
    refining : "on" has the player say when a frame without fine masks is in view; "held", when it plays.
    patch : a one-frame layer whose sources replace the result's on that frame.
    waveform : a layer of which only the loudness is shown.
    repaired : it shows the clip with the offset taken out.
    """

    title: str = ""
    note: str = ""
    layer: str | None = None
    fine: str | None = None
    refining: Literal["off", "on", "held"] = "off"
    patch: str | None = None
    waveform: str | None = None
    repaired: bool = False


class Annotation(_Part):
    """Something drawn on one frame, or on all. `width` is a share of the picture's; 0 is a thin line."""

    time_s: float | None = None
    points: tuple[tuple[float, float], ...]
    colour: str
    closed: bool = False
    width: float = 0.0
    label: str = ""


class Nudge(_Part):
    """How much later than the measured repair the sound is played."""

    ms: float
    reach_ms: float


class PlayerSettings(_Part):
    """All that the player needs but the files' addresses.

    Attributes
    ----------
    video : the preview's name in the project's outputs. Its zero is `start_s`.
    adjustable : the view, threshold and opacity can be changed.
    lanes : each source of the first panel gets a lane and a close-up, which are small if `compact`.
    evidence_s : the spans that bear the offset out.
    pieces : the offset that repaired panels take out.
    """

    video: str
    start_s: float
    duration_s: float
    fps: float
    aspect: float
    panels: tuple[Panel, ...]
    style: OverlayStyle = OverlayStyle()
    adjustable: bool = True
    names: dict[int, str] = {}
    lanes: bool = False
    compact: bool = False
    evidence_s: Spans = ()
    annotations: tuple[Annotation, ...] = ()
    suggested_s: float | None = None
    pieces: tuple[OffsetPiece, ...] = ()
    nudge: Nudge | None = None

    @property
    def files(self) -> list[str]:
        layers = [
            name
            for panel in self.panels
            for name in (panel.layer, panel.fine, panel.patch, panel.waveform)
            if name
        ]
        return [self.video, *(file for name in dict.fromkeys(layers) for file in layer_files(name))]

    def data(self, url_of: Callable[[str], str], **more: Any) -> dict[str, Any]:
        """What assets/scripts/player.js is given.

        It starts by itself once there is a result, so that playing takes no time from the analysis.
        `leads` is for the page's main player, which hears keys wherever the focus is.
        """
        files = {name: url_of(name) for name in self.files}
        answered = any(panel.layer or panel.repaired for panel in self.panels)
        defaults = {"clip": self.video, "autoplay": answered, "leads": True}
        return (
            self.model_dump(mode="json")
            | defaults
            | {"files": files, "evidence": lane("Evidence", self.evidence_s)}
            | more
        )


class Presentation(_Part):
    """A copy of the shared work opens on `page`, with the link parameters in `choices`."""

    headline: str
    detail: str = ""
    player: PlayerSettings
    notes: tuple[str, ...] = ()
    charts: dict[str, Chart] = {}
    table: list[dict[str, str | float]] = []
    settings: dict[str, str] = {}
    page: str = ""
    choices: dict[str, str] = {}
