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
from engine.server.markup import notice_html, table_html
from engine.server.presentation import Presentation

_PIXELS = 640 * 360
_PIECE_BYTES = 3 << 20  # a browser's strings have a limit, and a long clip's video would pass it
_FILES_GO_HERE = "<!-- files -->"


def write_offline(
    script: str,
    styles: str,
    shown: Presentation,
    clip: Clip,
    outputs: Path,
    target: Path,
    *,
    progress: Progress = ignore,
) -> Path:
    """It holds the player's code, a small copy of the clip, the layers from `outputs` and the charts."""
    shown = shown.but(player=shown.player.but(duration_s=clip.duration_s))  # not only the opening
    head, tail = document(shown.headline, _body(script, styles, shown)).split(_FILES_GO_HERE)
    with whole_or_nothing(target) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
        video = write_preview(clip, Path(scratch, "clip.mp4"), pixels=_PIXELS, progress=progress)
        with draft.open("w", encoding="utf-8") as page:
            page.write(head)
            for name in shown.player.files:
                _embed(page, name, video if name == shown.player.video else outputs / name)
            page.write(tail)
    return target


def _body(script: str, styles: str, shown: Presentation) -> str:
    data = {"player": shown.player.data(str), "styles": styles}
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
            f'<script type="module">{script}</script>',
        ]
    )


def _embed(page: IO[str], name: str, path: Path) -> None:
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            page.write(
                f'<script type="text/plain" data-file="{name}">{base64.b64encode(piece).decode()}</script>'
            )
