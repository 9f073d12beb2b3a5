"""The parts of an HTML page that works offline, as one file."""

from __future__ import annotations

import base64
from html import escape

import cv2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from engine.render.diagnostics import DiagnosticPanel
from engine.render.palette import GREY

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1, h2, td, th { overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid #8884; text-align: left; }
.number { text-align: right; overflow-wrap: normal; }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1.5rem; }
.row > * { min-width: 0; }
.wide { overflow-x: auto; margin-bottom: 1rem; }
figure { margin: 0; }
img, video { max-width: 100%; }
"""


def document(title: str, body_html: str) -> str:
    """A whole page, with plotly.js inside it. `title` is plain text; `body_html` must already be safe."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{_STYLE}</style>'
        f"<script>{get_plotlyjs()}</script></head>"
        f"<body><h1>{escape(title)}</h1>{body_html}</body></html>\n"
    )


def figure_html(figure: go.Figure) -> str:
    """A chart for the body of a `document`."""
    themed = go.Figure(figure).update_layout(
        font={"color": GREY, "size": 14, "family": "system-ui, sans-serif"}
    )
    return themed.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})


def panel_html(panel: DiagnosticPanel) -> str:
    """A titled chart or picture for the body of a `document`."""
    if panel.picture is None:
        content = figure_html(panel.figure)
    else:
        png = base64.b64encode(cv2.imencode(".png", panel.picture[..., ::-1])[1]).decode()
        content = f'<img alt="{escape(panel.title)}" src="data:image/png;base64,{png}">'
    title, caption = escape(panel.title), escape(panel.caption)
    return f"<figure><h3>{title}</h3>{content}<figcaption>{caption}</figcaption></figure>"
