"""An evaluation as tables, as JSON, and as one HTML file that works offline."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from html import escape
from itertools import groupby
from pathlib import Path

from engine.evaluation import Evaluation, Scores, Summary, summarize
from engine.evaluation.metrics import CIOU_THRESHOLDS
from engine.evaluation.scores import FIGURES
from engine.files import spreadsheet_safe, whole_or_nothing, write_json
from engine.render.html import document, figure_html
from engine.render.score_charts import score_charts

Rows = list[list[str | float]]
"""A table, with its header first."""

_MEANINGS = (
    "AP is the heat's average precision, and pointing is how often its hottest pixel lies on the source. "
    "A hit is a frame in which over half of the pixels above the threshold are right; the table gives the "
    "hit ratio at 0.5. IoU and boundary F judge the masks, as do AVSBench's mIoU and F-score. cIoU is the "
    "share of frames in which the hotter half of the picture has an IoU of 0.5 or more, and AUC is the area "
    "under that share at all thresholds. DER is the diarization error rate, where lower is better."
)


def write_report(evaluations: Sequence[Evaluation], folder: Path | Callable[[str], Path]) -> list[Path]:
    """Write the tables, scores.json and report.html into a folder, or where a function puts each name."""
    path_of = folder if callable(folder) else Path(folder).joinpath
    summaries, paths = summarize(evaluations), []
    overall = {each.method: each.scores for each in summaries if not each.category}
    tables = {
        "scores.csv": _clip_rows(evaluations),
        "means.csv": _mean_rows(summaries),
        **chart_data(overall),
    }
    for name, rows in tables.items():
        paths.append(path_of(name))
        with whole_or_nothing(paths[-1]) as draft:
            draft.write_text(csv_text(rows), "utf-8", errors="replace", newline="")
    data, page = path_of("scores.json"), path_of("report.html")
    write_json(data, _document(evaluations, summaries))
    with whole_or_nothing(page) as draft:
        draft.write_text(_page(evaluations, summaries, overall), "utf-8", errors="replace")
    return [*paths, data, page]


def chart_data(scores: Mapping[str, Scores]) -> dict[str, Rows]:
    """The points of each of `score_charts`, by file name."""
    curves: dict[str, Rows] = {
        "precision-recall.csv": [["method", "threshold", "precision", "recall"]],
        "hit-ratio.csv": [["method", "threshold", "hit ratio"]],
        "ciou-success.csv": [["method", "threshold", "success"]],
    }
    for method, each in scores.items():
        columns = (
            (each.thresholds, each.precision, each.recall),
            (each.thresholds, each.hit_ratio),
            (CIOU_THRESHOLDS, each.success),
        )
        for rows, points in zip(curves.values(), columns, strict=True):
            rows += [[method, *point] for point in zip(*points, strict=False)]
    return curves


def csv_text(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else _text(cell, 4) for cell in row] for row in rows
    )
    return text.getvalue()


def mean_tables(summaries: Sequence[Summary]) -> Iterable[list[list[str]]]:
    """For all clips and then for each category: a row for each figure, and a column for each method."""
    for category, group in groupby(summaries, lambda each: each.category):
        methods = list(group)
        count = methods[0].clips
        title = f"{category or 'All'} ({count} clip{'s' * (count != 1)})"
        names = [name for name in FIGURES if any(name in each.scores.figures() for each in methods)]
        rows = [[name, *(_estimate(each, name) for each in methods)] for name in names]
        yield [[title, *(each.method for each in methods)], *rows]


def _estimate(summary: Summary, name: str) -> str:
    mean, interval = summary.scores.figures().get(name), summary.intervals.get(name)
    if mean is None:
        return ""
    return f"{mean:.3f} [{interval[0]:.3f}, {interval[1]:.3f}]" if interval else f"{mean:.3f}"


def _clip_rows(evaluations: Sequence[Evaluation]) -> Rows:
    """The first release's columns keep their places."""
    header = ["clip", "method", *FIGURES[:5], "frames", "seconds", "error", *FIGURES[5:], "category"]
    rows: Rows = [[*header]]
    for row in evaluations:
        cells: dict[str, str | float] = {"clip": row.clip, "method": row.method, "category": row.category}
        if row.scores:
            cells |= {**row.scores.figures(), "frames": row.scores.frames, "seconds": row.seconds}
        rows.append([(cells | {"error": row.error or ""}).get(name, "") for name in header])
    return rows


def _mean_rows(summaries: Sequence[Summary]) -> Rows:
    rows: Rows = [["method", "category", "clips", "score", "mean", "low", "high"]]
    for each in summaries:
        for name, mean in each.scores.figures().items():
            rows.append(
                [each.method, each.category, each.clips, name, mean, *each.intervals.get(name, ("", ""))]
            )
    return rows


def _document(evaluations: Sequence[Evaluation], summaries: Sequence[Summary]) -> dict[str, object]:
    means: dict[str, dict[str, object]] = {}
    for each in summaries:
        fields = {**_fields(each.scores), "clips": each.clips, "intervals": each.intervals}
        means.setdefault(each.category, {})[each.method] = fields
    rows = [
        {name: getattr(row, name) for name in ("clip", "method", "category", "seconds", "error", "notes")}
        | (_fields(row.scores) if row.scores else {})
        for row in evaluations
    ]
    return {"means": means.pop("", {}), "categories": means, "rows": rows}


def _fields(scores: Scores) -> dict[str, object]:
    names = ("thresholds", "precision", "recall", "hit_ratio", "success")
    return {
        "figures": scores.figures(),
        "frames": scores.frames,
        "curves": {name: getattr(scores, name).round(4) for name in names},
        "diarization_s": scores.diarization and asdict(scores.diarization),
    }


def _page(
    evaluations: Sequence[Evaluation], summaries: Sequence[Summary], overall: Mapping[str, Scores]
) -> str:
    body = f"<p>{_MEANINGS}</p>"
    if summaries:
        first, *by_category = map(_table, mean_tables(summaries))
        charts = "".join(map(figure_html, score_charts(overall).values()))
        body += "<h2>Means</h2><p>Over the clips that every method could score, with 95% intervals.</p>"
        body += f'{first}<div class="row">{charts}</div>'
        body += "<h2>Categories</h2>" * bool(by_category) + "".join(by_category)
    filled = [column for column in zip(*_clip_rows(evaluations), strict=True) if set(column[1:]) != {""}]
    return document("Evaluation", f"{body}<h2>Clips</h2>{_table(list(zip(*filled, strict=True)))}")


def _table(rows: Sequence[Sequence[str | float]]) -> str:
    lines = (
        f"<{tag}>{escape(str(first))}</{tag}>"
        + "".join(f'<{tag} class="number">{escape(_text(cell, 2))}</{tag}>' for cell in rest)
        for tag, (first, *rest) in zip(["th"] + ["td"] * (len(rows) - 1), rows, strict=True)
    )
    return f'<div class="wide"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _text(cell: str | float, decimals: int) -> str:
    return f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell)
