"""Charts of results."""

from __future__ import annotations

import numpy as np
import plotly.graph_objects as go

from engine.render.chart_style import FAINT, blank_chart, plain, series_line, thinned, tint
from engine.render.palette import GREY, source_colour
from engine.results import Location, Offset, Spans
from engine.results.lanes import lanes_of
from engine.sync.verdict import DETECTABLE

LANE_FILL = 0.75
EVENT_HEIGHT = 0.12
OFFSET_TITLE = "Offset (ms): sound early ← 0 → sound late"


def timeline(location: Location) -> go.Figure:
    """The sound's level above a lane for each source and one for off-screen sound, with spans and events.

    Every point's x is a time in seconds on the file's own clock, so a click can seek to it.
    """
    lanes, sources = lanes_of(location), {source.id: source for source in location.sources}
    figure = blank_chart("Time (s)", height=136 + 56 * len(lanes))
    if location.loudness:
        times_s, level = location.loudness.times_s, location.loudness.level
        _curve(figure, times_s, level / (level.max() or 1), len(lanes), "Sound", GREY, FAINT)
    for floor, lane in enumerate(reversed(lanes)):
        _bands(
            figure, lane.spans_s, floor, floor + LANE_FILL, tint(lane.id, 0.16), f"{plain(lane.name)}: spans"
        )
        if source := sources.get(lane.id):
            events = f"{plain(lane.name)}: events"
            _bands(figure, source.events_s, floor - EVENT_HEIGHT, floor, source_colour(lane.id), events)
            colours = source_colour(source.id), tint(source.id, 0.45)
            _curve(figure, source.times_s, source.activity, floor, plain(source.name), *colours)
    names = [*(plain(_shortened(lane.name)) for lane in reversed(lanes)), "Sound"]
    figure.update_yaxes(tickvals=np.arange(len(names)) + LANE_FILL / 2, ticktext=names, showgrid=False)
    figure.update_yaxes(range=[-EVENT_HEIGHT, len(names)], fixedrange=True)
    figure.update_xaxes(range=location.range_s)
    return figure.update_layout(showlegend=False, margin_t=12)


def offset_curve(offset: Offset) -> go.Figure:
    """The method's score at each offset, with what chance reaches, the best guess and its rivals."""
    figure = blank_chart(OFFSET_TITLE, "Match of sound and picture")
    if not len(offset.lags_ms):
        return figure
    hover = "%{x:+.0f} ms: %{y:.2f}<extra></extra>"
    figure.add_scatter(
        x=offset.lags_ms, y=offset.curve, mode="lines", line=series_line(1) | {"dash": "solid"}, name="Match"
    )
    if offset.chance is not None:
        line = {"color": GREY, "dash": "dash", "width": 1.5}
        figure.add_scatter(
            x=offset.lags_ms[[0, -1]], y=[offset.chance] * 2, mode="lines", line=line, name="Chance"
        )
    if offset.interval_ms is not None:
        figure.add_vrect(*offset.interval_ms, fillcolor=tint(1, 0.25), line_width=0, layer="below")
    best_ms = () if offset.offset_ms is None else (offset.offset_ms,)
    for name, at_ms, symbol in (
        ("Best guess", best_ms, "circle"),
        ("Also fits", offset.rivals_ms, "diamond-open"),
    ):
        if len(at_ms):
            marker = {"symbol": symbol, "size": 11, "color": source_colour(1)}
            heights = np.interp(at_ms, offset.lags_ms, offset.curve)
            figure.add_scatter(x=at_ms, y=heights, mode="markers", marker=marker, name=name)
    return figure.update_traces(hovertemplate=hover).update_xaxes(zeroline=True, zerolinecolor=GREY)


def offset_over_time(offset: Offset) -> go.Figure:
    """Each short window's offset and the line fitted to them, over the band that viewers do not notice.

    A strip along the bottom shows which spans gave evidence.
    """
    figure = blank_chart("Time (s)", "Sound late by (ms)")
    times_s = [time_s for piece in offset.pieces for time_s in (piece.start_s, piece.end_s, None)]
    offsets_ms = [ms for piece in offset.pieces for ms in (piece.start_offset_ms, piece.end_offset_ms, None)]
    known_s = [*offset.window_times_s, *(time_s for time_s in times_s if time_s is not None)]
    if known_s and not offset.recording:
        _bands(
            figure,
            ((min(known_s), max(known_s)),),
            -DETECTABLE.early_ms,
            DETECTABLE.late_ms,
            FAINT,
            "Not noticed",
        )
    if offset.evidence_s:
        _bands(figure, offset.evidence_s, 0, 0.04, source_colour(3), "Evidence")
        strip = {"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True}
        figure.update_traces(yaxis="y2", selector={"name": "Evidence"}).update_layout(yaxis2=strip)
    hover = "%{x:.1f} s: %{y:+.0f} ms<extra></extra>"
    if len(offset.window_times_s):
        marker = {"color": source_colour(2), "size": 7}
        x, y = offset.window_times_s, offset.window_offsets_ms
        figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name="Short windows", hovertemplate=hover)
    if offset.pieces:
        line = series_line(0) | ({} if offset.confident else {"dash": "dot"})
        name = "Offset" if offset.confident else "Best guess"
        figure.add_scatter(x=times_s, y=offsets_ms, mode="lines", line=line, name=name, hovertemplate=hover)
    return figure


def _curve(
    figure: go.Figure, times_s: np.ndarray, levels: np.ndarray, floor: int, name: str, colour: str, fill: str
) -> None:
    times_s, levels = thinned(times_s, levels)
    figure.add_scatter(x=times_s[[0, -1]], y=[floor] * 2, mode="lines", line_width=0, hoverinfo="skip")
    figure.add_scatter(
        x=times_s,
        y=floor + LANE_FILL * levels,
        # Streamlit reports a click only on a trace that has markers.
        mode="lines+markers",
        marker={"opacity": 0},
        line={"color": colour, "width": 1.5},
        fill="tonexty",
        fillcolor=fill,
        name=name,
        hovertemplate="%{x:.2f} s",
    )


def _bands(figure: go.Figure, spans_s: Spans, bottom: float, top: float, colour: str, name: str) -> None:
    figure.add_scatter(
        x=[time_s for start_s, end_s in spans_s for time_s in (start_s, end_s, end_s, start_s, None)],
        y=[bottom, bottom, top, top, None] * len(spans_s),
        mode="none",
        fill="toself",
        fillcolor=colour,
        hoverinfo="skip",
        name=name,
    )


def _shortened(name: str, longest: int = 21) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1]}…"
