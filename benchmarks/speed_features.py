"""Every feature that is timed, as a Python call, a command line and a page."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import engine
from engine.export.formats import FORMATS
from engine.methods.registry import METHODS, Method

OFFSET_MS = 180


@dataclass(frozen=True)
class Feature:
    """`call` takes the video and a working folder. One that `follows` finds the clip analysed."""

    call: Callable[[Path, Path], object] | None
    command: str
    page: str | None = None
    download: str | None = None
    follows: bool = False
    longest_s: float | None = None


def write_inputs(folder: Path) -> None:
    stroke = {"time": 1.2, "label": "background", "points": [[0.1, 0.1], [0.3, 0.1]]}
    (folder / "strokes.json").write_text(json.dumps({"strokes": [stroke]}))
    (folder / "boxes.csv").write_text("time,x0,y0,x1,y1\n1.0,0.2,0.2,0.6,0.9\n2.0,0.2,0.2,0.6,0.9\n")


def _analysis(method: Method, follows: bool = False) -> Feature:
    name = {"sync": "measure_offset"}.get(method.task, method.task)
    return Feature(
        lambda video, _: getattr(engine, name)(video, method=method.name),
        f"{method.task} --method {method.name}",
        None if follows else f"{method.task.replace('locate', '')}?method={method.name}",
        follows=follows,
        longest_s=method.longest_s,
    )


def _export(name: str) -> Feature:
    def call(video: Path, folder: Path) -> object:
        return engine.export_result(
            video, engine.locate(video), name, folder / "out" / FORMATS[name].file_name
        )

    return Feature(call, f"export --format {name}", download=FORMATS[name].title, follows=True)


FEATURES = {
    **{f"{method.task}:{method.name}": _analysis(method) for method in METHODS},
    **{f"then-{method.task}": _analysis(method, follows=True) for method in METHODS[1:3]},
    "repair": Feature(
        lambda video, folder: engine.repair(video, folder / "out" / "repaired.mp4", offset=OFFSET_MS),
        f"repair --offset-ms {OFFSET_MS}",
    ),
    "correct": Feature(
        lambda video, folder: engine.correct(video, folder / "strokes.json"),
        "correct --strokes strokes.json",
        follows=True,
    ),
    "evaluate": Feature(
        lambda video, folder: engine.evaluate(video, folder / "boxes.csv"),
        "evaluate --reference boxes.csv",
        follows=True,
    ),
    "reframe": Feature(
        lambda video, folder: engine.reframe(video, engine.track(video), folder / "out" / "reframed.mp4"),
        "reframe",
        follows=True,
    ),
    **{f"export:{name}": _export(name) for name in FORMATS},
    "screen": Feature(None, "screen"),
}
