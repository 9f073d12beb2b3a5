"""Redraws Izadinia, Saleemi and Shah's three pairs of charts on generated scenes, as one HTML file.

Usage: python -m benchmarks.paper_charts [--count 8] [--seed 7000] [--out paper-charts.html]
"""

import argparse
import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np

import engine
from benchmarks.correction import SIZE_PX, chart_scores, stroke_on_largest_error
from engine.evaluation import Scores, mean_scores, reference_from_masks, score
from engine.render.html import document, figure_html
from engine.render.score_charts import hit_ratio, precision_recall
from engine.scenes import Scene
from engine.strokes import Stroke

KINDS = ("talker", "ball", "drummer", "duet")
KEY_FRAME_STEP = 30
MARGIN = 0.08
PAIRS = {
    "cca against sparse": ("cca", "sparse", "motion"),
    "Velocity, acceleration and both": ("cca", "velocity only", "acceleration only"),
    "Automatic against corrected": ("cca", "cca, corrected"),
}


def key_frame_strokes(scene: Scene) -> Iterator[Stroke]:
    """The paper's user: on every 30th frame, a line along each source and a background line around it."""
    for time_s in scene.times_s[::KEY_FRAME_STEP].tolist():
        for mask, box in zip(scene.masks_at(time_s, SIZE_PX), scene.boxes_at(time_s), strict=True):
            if mask.any():
                yield stroke_on_largest_error({time_s: mask}, [np.zeros_like(mask)])
                x0, y0, x1, y1 = np.clip(box + MARGIN * np.array([-1, -1, 1, 1]), 0, 1).tolist()
                around = ((x0, y1), (x0, y0), (x1, y0), (x1, y1))
                yield Stroke(time=time_s, label="background", points=around, width=0.005)


def scores_on(scene: Scene) -> dict[str, Scores]:
    truth = scene.truth(SIZE_PX, step=2)
    reference = reference_from_masks(truth.times_s, (mask > 0 for mask in truth), origin="scene")
    with tempfile.TemporaryDirectory() as folder:
        clip = engine.open_clip(scene.write(Path(folder) / "scene.mp4"))
        results = {method: engine.locate(clip, method=method) for method in ("cca", "sparse", "motion")}
        for features in ("velocity", "acceleration"):
            results[f"{features} only"] = engine.locate(clip, method="cca", features=features)
        strokes = list(key_frame_strokes(scene))
        results["cca, corrected"] = engine.correct(clip, strokes, start=results["cca"], way="paper")
    return {label: score(reference, location) for label, location in results.items()}


def section(title: str, scores: dict[str, Scores]) -> str:
    print(f"\n{title}")
    for label, each in scores.items():
        print(f"  {label:28}", *(f"{name} {value:.2f} " for name, value in each.figures().items()))
    charts = "".join(figure_html(chart(scores)) for chart in (precision_recall, hit_ratio))
    return f'<h2>{escape(title)}</h2><div class="row">{charts}</div>'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=8, help="scenes")
    parser.add_argument("--seed", type=int, default=7000, help="the first scene's")
    parser.add_argument("--out", type=Path, default=Path("paper-charts.html"))
    parser.add_argument("--only-published", action="store_true", help="leave out synchrony's corrections")
    arguments = parser.parse_args()
    rows = []
    for index in range(arguments.count):
        scene = Scene(KINDS[index % len(KINDS)], arguments.seed + index, size_px=(480, 270))
        rows.append(scores_on(scene))
        figures = ", ".join(f"{label} {each.average_precision:.2f}" for label, each in rows[-1].items())
        print(f"AP on {scene.kind}: {figures}", flush=True)
    means = {label: mean_scores([row[label] for row in rows]) for label in rows[0]}
    body = "".join(
        section(title, {label: means[label] for label in labels}) for title, labels in PAIRS.items()
    )
    if not arguments.only_published:
        body += section("synchrony on hard scenes, and after three strokes", chart_scores(arguments.count))
    arguments.out.write_text(document(f"The paper's charts, on {len(rows)} generated scenes", body), "utf-8")
    print(f"\nWritten to {arguments.out}")


if __name__ == "__main__":
    main()
