"""A presentation as one HTML file that needs no server."""

from __future__ import annotations

import base64
import json
import tempfile
from html import escape
from pathlib import Path
from typing import IO

from engine.export.preview import write_preview
from engine.files import whole_or_nothing
from engine.media import Clip
from engine.progress import Progress, ignore
from engine.render.html import document, figure_html
from pages.parts.assets import component_styles, script
from pages.parts.markup import notice_html, table_html
from pages.parts.presentation import Presentation

_PIXELS = 640 * 360
_PIECE_BYTES = 3 << 20  # a browser's strings have a limit, and a long clip's video would pass it
_FILES_GO_HERE = "<!-- files -->"


def write_offline(
    shown: Presentation, clip: Clip, outputs: Path, target: Path, *, progress: Progress = ignore
) -> Path:
    """The file holds a small copy of the clip, the layers from `outputs`, the charts and the settings."""
    shown = shown.but(reel=shown.reel.but(duration_s=clip.duration_s))  # it may have held only the opening
    head, tail = document(shown.headline, _body(shown)).split(_FILES_GO_HERE)
    with whole_or_nothing(target) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
        video = write_preview(clip, Path(scratch, "clip.mp4"), pixels=_PIXELS, progress=progress)
        with draft.open("w", encoding="utf-8") as page:
            page.write(head)
            for name in shown.reel.files:
                _embed(page, name, video if name == shown.reel.video else outputs / name)
            page.write(tail)
    return target


def _body(shown: Presentation) -> str:
    data = {"reel": shown.reel.data(str), "styles": component_styles("player")}
    charts = (
        f"<figure><h3>{escape(title)}</h3>{figure_html(chart)}</figure>"
        for title, chart in shown.charts.items()
    )
    settings = [{"Setting": name, "Value": value} for name, value in shown.settings.items()]
    return "".join(
        [
            f"<p>{escape(shown.detail)}</p>",
            *map(notice_html, shown.notes),
            f'<div id="player" data-shown="{escape(json.dumps(data))}"></div>',
            table_html(shown.table),
            f'<div class="row">{"".join(charts)}</div>',
            f"<h3>Settings</h3>{table_html(settings)}",
            _FILES_GO_HERE,
            f'<script type="module">{script("offline")}</script>',
        ]
    )


def _embed(page: IO[str], name: str, path: Path) -> None:
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            page.write(
                f'<script type="text/plain" data-file="{name}">{base64.b64encode(piece).decode()}</script>'
            )
