"""What all charts share, so that each reads on a light page and on a dark one."""

from __future__ import annotations

import html

import numpy as np
import plotly.graph_objects as go

from engine.render.palette import source_colour, source_rgb

FAINT = "rgba(132,138,147,0.22)"
DASHES = ("solid", "dash", "dot", "dashdot")
MOST_POINTS = 3000


def blank_chart(x_title: str, y_title: str = "", *, height: int = 320) -> go.Figure:
    """An empty chart with no background or text colour of its own: the page gives those."""
    axis = {"gridcolor": FAINT, "zeroline": False, "automargin": True, "ticklabelstandoff": 4}
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "xaxis": {"title": x_title, **axis},
            "yaxis": {"title": y_title, **axis},
        }
    )


def plain(text: str) -> str:
    """A user's text as plotly must be given it, since plotly reads tags in labels."""
    return html.escape(text, quote=False)


def series_line(index: int) -> dict[str, object]:
    """The line of series 0, 1, …: each differs in dashes as well as in colour."""
    return {"color": source_colour(index + 1), "dash": DASHES[index % len(DASHES)], "width": 2.5}


def tint(source_id: int, opacity: float) -> str:
    red, green, blue = source_rgb(source_id)
    return f"rgba({red},{green},{blue},{opacity})"


def thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long series cut down to what a chart can show, keeping its peaks."""
    if len(x) <= MOST_POINTS:
        return x, y
    starts = np.arange(0, len(x), -(-len(x) // MOST_POINTS))
    return x[starts], np.maximum.reduceat(y, starts)
