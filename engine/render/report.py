"""An evaluation as a table, as JSON, and as one HTML file that works offline."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from html import escape
from pathlib import Path

from engine.evaluation import Evaluation, Scores, mean_scores
from engine.files import spreadsheet_safe, whole_or_nothing, write_json
from engine.render.charts import hit_ratio, precision_recall
from engine.render.html import document, figure_html

FIGURES = ("AP", "IoU", "boundary F", "pointing", "hit ratio")
_MEANINGS = (
    "AP is the heat's average precision, and pointing is how often its hottest pixel lies on the source. "
    "IoU and boundary F judge the masks. A hit is a frame in which over half of the pixels above the "
    "threshold are right; the table gives the hit ratio at 0.5."
)


def write_report(evaluations: Sequence[Evaluation], folder: Path) -> list[Path]:
    """Write scores.csv, scores.json and report.html, and return their paths."""
    table, data, page = paths = [folder / name for name in ("scores.csv", "scores.json", "report.html")]
    with (
        whole_or_nothing(table) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(["clip", "method", *FIGURES, "frames", "seconds", "error"])
        for row in evaluations:
            numbers = _numbers(row.scores, row.seconds, 4) if row.scores else [""] * (len(FIGURES) + 2)
            writer.writerow(
                [spreadsheet_safe(row.clip), row.method, *numbers, spreadsheet_safe(row.error or "")]
            )
    rows = [
        {
            "clip": row.clip,
            "method": row.method,
            "seconds": row.seconds,
            "error": row.error,
            **_fields(row.scores),
        }
        for row in evaluations
    ]
    means = {method: _fields(scores) for method, (scores, _) in method_means(evaluations).items()}
    write_json(data, {"means": means, "rows": rows})
    with whole_or_nothing(page) as draft:
        draft.write_text(report_html(evaluations), "utf-8", errors="replace")
    return paths


def method_means(evaluations: Sequence[Evaluation]) -> dict[str, tuple[Scores, float]]:
    """Each method's mean scores and total seconds, over the clips that all of them could score.

    A method that failed on every clip is left out.
    """
    scored = [(row, row.scores) for row in evaluations if row.scores]
    methods = dict.fromkeys(row.method for row, _ in scored)
    unshared = {row.clip for row in evaluations if row.method in methods and not row.scores}
    means = {}
    for method in methods:
        own = [
            (scores, row.seconds)
            for row, scores in scored
            if row.method == method and row.clip not in unshared
        ]
        if own:
            means[method] = mean_scores([scores for scores, _ in own]), sum(seconds for _, seconds in own)
    return means


def report_html(evaluations: Sequence[Evaluation]) -> str:
    body = f"<p>{_MEANINGS}</p>"
    if means := method_means(evaluations):
        scores = {method: mean for method, (mean, _) in means.items()}
        charts = "".join(figure_html(chart(scores)) for chart in (precision_recall, hit_ratio))
        rows = [Evaluation("", method, *mean) for method, mean in means.items()]
        body += "<h2>Means</h2><p>Over the clips that every method could score.</p>"
        body += f'{_table(rows, with_clips=False)}<div class="row">{charts}</div>'
    return document("Evaluation", f"{body}<h2>Clips</h2>{_table(evaluations, with_clips=True)}")


def _table(rows: Sequence[Evaluation], *, with_clips: bool) -> str:
    headings = (*FIGURES, "frames", "seconds")
    lines = ["<th>clip</th>" * with_clips + "<th>method</th>" + _cells("th", headings)]
    for row in rows:
        names = f"<td>{escape(row.clip)}</td>" * with_clips + f"<td>{escape(row.method)}</td>"
        failure = f'<td colspan="{len(headings)}">{escape(row.error or "")}</td>'
        lines.append(names + (_cells("td", _numbers(row.scores, row.seconds, 2)) if row.scores else failure))
    return f'<div class="wide"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'


def _cells(tag: str, texts: Sequence[str]) -> str:
    return "".join(f'<{tag} class="number">{text}</{tag}>' for text in texts)


def _numbers(scores: Scores, seconds: float, decimals: int) -> list[str]:
    figures = scores.figures()
    return [*(f"{figures[name]:.{decimals}f}" for name in FIGURES), str(scores.frames), f"{seconds:.2f}"]


def _fields(scores: Scores | None) -> dict[str, object]:
    if scores is None:
        return {}
    curves = {
        name: getattr(scores, name).round(4) for name in ("thresholds", "precision", "recall", "hit_ratio")
    }
    return {"figures": scores.figures(), "frames": scores.frames, "curves": curves}
