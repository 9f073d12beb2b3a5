"""How it works: each method's intermediate results, shown as its paper's figures show them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
import plotly.graph_objects as go

from engine.render.chart_style import blank_chart, series_line, thinned
from engine.render.charts import offset_curve
from engine.render.palette import GREY, source_colour
from engine.results import Location, Offset
from engine.results.diagnostics import (
    AppearanceDiagnostics,
    CcaDiagnostics,
    MotionDiagnostics,
    SparseDiagnostics,
    SynchronyDiagnostics,
)

PICTURE_WIDTH_PX = 480


@dataclass(frozen=True, eq=False)
class DiagnosticPanel:
    """A titled chart or (H, W, 3) uint8 picture."""

    title: str
    caption: str
    figure: go.Figure | None = None
    picture: np.ndarray | None = None


def how_it_works(location: Location) -> list[DiagnosticPanel]:
    """The panels that explain a result, in the order of the method's steps."""
    match steps := location.diagnostics:
        case SynchronyDiagnostics():
            return list(_synchrony(steps, location.offset))
        case CcaDiagnostics():
            return list(_cca(steps, location.heat.times_s))
        case SparseDiagnostics():
            return list(_sparse(steps))
        case MotionDiagnostics():
            caption = "The flow's mean size over the clip. The sound plays no part."
            return [DiagnosticPanel("Speed", caption, picture=_heat_over(steps.picture, steps.speed))]
        case AppearanceDiagnostics():
            return list(_appearance(steps, location.heat.times_s))
    return []


def _synchrony(steps: SynchronyDiagnostics, offset: Offset | None) -> Iterator[DiagnosticPanel]:
    caption = "Brighter regions move more in time with the sound than chance allows."
    yield DiagnosticPanel("Evidence", caption, picture=_heat_over(steps.picture, steps.evidence))
    if offset is not None and len(offset.lags_ms):
        caption = (
            "The evidence at each offset. A peak above chance means a visible source, and gives its offset."
        )
        yield DiagnosticPanel("Lag curve", caption, figure=offset_curve(offset))


def _cca(steps: CcaDiagnostics, times_s: np.ndarray) -> Iterator[DiagnosticPanel]:
    at = f"at {steps.picture_time_s:.2f} s"
    for name, flow in (("velocity", steps.velocity), ("acceleration", steps.acceleration)):
        caption = f"The flow's {name} {at}: hue is its direction and brightness its size."
        yield DiagnosticPanel(name.capitalize(), caption, picture=_enlarged(flow))
    caption = "QuickShift cuts each frame into regions of like colour and motion."
    yield DiagnosticPanel("Regions", caption, picture=_bordered(steps.picture, steps.regions))
    caption = "K-means joins the regions of all frames into worms. The liveliest are numbered."
    yield DiagnosticPanel("Worms", caption, picture=_worm_picture(steps.worms, steps.series_worms))
    names = [
        f"{worm + 1} {'acc.' if accelerates else 'vel.'}"
        for worm, accelerates in zip(steps.series_worms, steps.series_accelerates, strict=True)
    ]
    for pair, correlation in enumerate(steps.correlations):
        which = ("First", "Second")[pair]
        figure = blank_chart("Worm and series", "Weight", height=280)
        figure.add_bar(x=names, y=steps.weights[pair], marker_color=source_colour(pair + 1))
        figure.add_hline(steps.weight_threshold, line={"color": GREY, "dash": "dash"})
        caption = "The visual basis vector. A worm whose weight passes the line is part of the source."
        yield DiagnosticPanel(f"{which} canonical weights", caption, figure=figure)
        variates = {"Picture": steps.visual_variates[pair], "Sound": steps.audio_variates[pair]}
        caption = f"The two mixes of features over time. Their correlation is {correlation:.2f}."
        yield DiagnosticPanel(f"{which} canonical variates", caption, figure=_lines(times_s, variates))


def _sparse(steps: SparseDiagnostics) -> Iterator[DiagnosticPanel]:
    start_s, end_s = steps.interval_s
    caption = (
        f"What changed from {start_s:.2f} s to {end_s:.2f} s. Its wavelet coefficients are the features."
    )
    yield DiagnosticPanel("Frame differences", caption, picture=_heat_over(steps.picture, steps.difference))
    caption = f"The {steps.coefficients} coefficients that reproduce the sound's energy then, as pixels."
    yield DiagnosticPanel(
        "Sparse solution", caption, picture=_heat_over(steps.picture, np.abs(steps.solution))
    )


def _appearance(steps: AppearanceDiagnostics, times_s: np.ndarray) -> Iterator[DiagnosticPanel]:
    caption = "The mean change from frame to frame. Patches are gathered where it is high."
    yield DiagnosticPanel("Frame difference", caption, picture=_side_by_side(steps.difference[None]))
    caption = "How much each pixel varies over the clip."
    yield DiagnosticPanel("Standard deviation", caption, picture=_side_by_side(steps.deviation[None]))
    caption = "The mean of the patches as gathered (left) and as aligned (right)."
    means = np.stack([steps.mean_before, steps.mean_after])
    yield DiagnosticPanel("Before and after alignment", caption, picture=_side_by_side(means))
    caption = "The patterns whose coefficients share the most information with the sound."
    yield DiagnosticPanel("Audio-visual bases", caption, picture=_side_by_side(steps.dependent_bases))
    caption = "The leading principal components of what is left."
    yield DiagnosticPanel("Visual bases", caption, picture=_side_by_side(steps.independent_bases))
    figure = blank_chart("Frequency (Hz)", "Weight", height=280)
    for index, basis in enumerate(steps.audio_bases):
        line = series_line(index) | {"width": 1.5}
        figure.add_scatter(
            x=steps.frequencies_hz, y=basis, mode="lines", line=line, name=f"Basis {index + 1}"
        )
    yield DiagnosticPanel(
        "Audio bases", "The spectra whose coefficients share the most with the patch.", figure=figure
    )
    caption = "The first audio-visual coefficient of the patch and of the sound."
    coefficients = {"Picture": steps.visual_coefficient, "Sound": steps.audio_coefficient}
    yield DiagnosticPanel("Coefficients", caption, figure=_lines(times_s, coefficients))


def _lines(times_s: np.ndarray, series: Mapping[str, np.ndarray]) -> go.Figure:
    figure = blank_chart("Time (s)", "Standard deviations", height=280)
    for index, (name, values) in enumerate(series.items()):
        x, y = thinned(times_s, (values - values.mean()) / (values.std() or 1))
        line = series_line(index) | {"width": 1.5, "dash": "solid"}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, name=name)
    return figure


def _enlarged(image: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    height, width = image.shape[:2]
    scale = max(1.0, PICTURE_WIDTH_PX / max(width, height))
    return cv2.resize(image, (round(width * scale), round(height * scale)), interpolation=interpolation)


def _levels(values: np.ndarray) -> np.ndarray:
    return cv2.normalize(values.astype(np.float32), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def _heat_over(picture: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A map in colour over the dimmed picture."""
    picture = _enlarged(picture)
    levels = cv2.resize(_levels(np.maximum(values, 0)), picture.shape[1::-1])
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1]
    opacity = np.sqrt(levels / 255)[..., None]
    return (0.55 * picture * (1 - opacity) + colours * opacity).astype(np.uint8)


def _bordered(picture: np.ndarray, labels: np.ndarray) -> np.ndarray:
    picture, labels = _enlarged(picture), _enlarged(labels.astype(np.float32), cv2.INTER_NEAREST)
    border = cv2.dilate(labels, np.ones((2, 2), np.uint8)) != cv2.erode(labels, np.ones((2, 2), np.uint8))
    return np.where(border[..., None], picture // 2 + 127, picture)


def _worm_picture(worms: np.ndarray, numbered: np.ndarray) -> np.ndarray:
    worms = _enlarged(worms, cv2.INTER_NEAREST)
    picture = cv2.applyColorMap(worms * np.uint8(97), cv2.COLORMAP_VIRIDIS)[..., ::-1].copy()
    for worm in np.intersect1d(numbered, worms):
        depth = cv2.distanceTransform(np.pad(worms == worm, 1).astype(np.uint8), cv2.DIST_L2, 3)
        x, y = cv2.minMaxLoc(depth)[3]
        for colour, thickness in (((0, 0, 0), 3), ((255, 255, 255), 1)):
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(picture, str(worm + 1), (x - 8, y + 5), font, 0.45, colour, thickness, cv2.LINE_AA)
    return picture


def _side_by_side(images: np.ndarray) -> np.ndarray:
    """(N, H, W) maps in a row, each stretched from black to white."""
    row = np.hstack([np.pad(_levels(image), ((0, 0), (1, 1)), constant_values=128) for image in images])
    return cv2.cvtColor(_enlarged(row[:, 1:-1]), cv2.COLOR_GRAY2RGB)
