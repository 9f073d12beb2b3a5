"""Charts of scores against a reference."""

from __future__ import annotations

from collections.abc import Mapping

import plotly.graph_objects as go

from engine.evaluation import Scores
from engine.evaluation.metrics import CIOU_THRESHOLDS
from engine.render.chart_style import blank_chart, plain, series_line


def score_charts(scores: Mapping[str, Scores]) -> dict[str, go.Figure]:
    """Every chart by its title, with a curve for each label that was scored on frames."""
    framed = {label: each for label, each in scores.items() if each.frames}
    charts = {"Precision and recall": precision_recall, "Hit ratio": hit_ratio, "cIoU success": ciou_success}
    return {title: chart(framed) for title, chart in charts.items() if framed}


def precision_recall(scores: Mapping[str, Scores]) -> go.Figure:
    """One curve of precision against recall for each label."""
    figure = _unit_chart("Recall", "Precision")
    for index, (label, each) in enumerate(scores.items()):
        marking = each.recall > 0
        figure.add_scatter(
            x=each.recall[marking],
            y=each.precision[marking],
            customdata=each.thresholds[marking],
            hovertemplate="threshold %{customdata:.2f}<br>precision %{y:.2f}<br>recall %{x:.2f}",
            mode="lines",
            line=series_line(index),
            name=plain(label),
        )
    return figure


def hit_ratio(scores: Mapping[str, Scores]) -> go.Figure:
    """One curve for each label: the share of frames in which over half of the marked pixels are right."""
    figure = _unit_chart("Threshold", "Hit ratio")
    for index, (label, each) in enumerate(scores.items()):
        figure.add_scatter(
            x=each.thresholds, y=each.hit_ratio, mode="lines", line=series_line(index), name=plain(label)
        )
    return figure.update_traces(hovertemplate="threshold %{x:.2f}<br>hit ratio %{y:.2f}")


def ciou_success(scores: Mapping[str, Scores]) -> go.Figure:
    """One curve for each label, whose area is the AUC: the share of frames that reach each consensus IoU."""
    figure = _unit_chart("cIoU threshold", "Success ratio")
    for index, (label, each) in enumerate(scores.items()):
        figure.add_scatter(
            x=CIOU_THRESHOLDS, y=each.success, mode="lines", line=series_line(index), name=plain(label)
        )
    return figure.update_traces(hovertemplate="threshold %{x:.2f}<br>success %{y:.2f}")


def _unit_chart(x_title: str, y_title: str) -> go.Figure:
    figure = blank_chart(x_title, y_title, height=360).update_layout(showlegend=True)
    return figure.update_xaxes(range=[0, 1.01]).update_yaxes(range=[-0.01, 1.02])
