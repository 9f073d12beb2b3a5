"""Every feature that is timed, as a Python call, a command line and a page."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.sync_api import expect

import engine
from benchmarks.browser import Visitor
from engine.export.formats import FORMATS
from engine.methods.registry import DEFAULT_METHOD, METHODS, Method

OFFSET_MS = 180
RECORDING = "recorder.wav"


@dataclass(frozen=True)
class Feature:
    """`call` takes the video, and runs in a folder of its own, as `command` does.

    One that `follows` finds the clip analysed and its masks made. The video is uploaded on `page`; if there
    is an `act`, that is timed from the settled result; else the upload is, until the first overlay or
    `until_idle`. Masks are rough unless the feature asks for fine ones.
    """

    call: Callable[[Path], object] | None
    command: str | None
    page: str | None = None
    act: Callable[[Visitor, Path], object] | None = None
    follows: bool = False
    until_idle: bool = False
    longest_s: float | None = None


def write_inputs(folder: Path, video: Path) -> None:
    (folder / RECORDING).symlink_to(video.with_suffix(".wav"))
    stroke = {"time": 1.2, "label": "background", "points": [[0.1, 0.1], [0.3, 0.1]]}
    (folder / "strokes.json").write_text(json.dumps({"strokes": [stroke]}))
    (folder / "boxes.csv").write_text("time,x0,y0,x1,y1\n1.0,0.2,0.2,0.6,0.9\n2.0,0.2,0.2,0.6,0.9\n")


def _download(title: str) -> Callable[[Visitor, Path], object]:
    return lambda visitor, folder: visitor.download(title, folder)


def _stroke(visitor: Visitor, _: Path) -> None:
    visitor.draw((0.1, 0.1), (0.3, 0.1))
    expect(visitor.headline).to_have_text("One stroke applied.")


def _score(visitor: Visitor, folder: Path) -> None:
    visitor.page.get_by_text("Upload or draw a reference").click()
    visitor.send(folder / "boxes.csv", "Upload a zip")
    expect(visitor.page.get_by_role("columnheader", name="AP", exact=True)).to_be_visible()


def _shift(visitor: Visitor, _: Path) -> None:
    field = visitor.page.get_by_label("Shift this clip by (ms)", exact=True)
    field.fill("500")
    field.press("Enter")
    expect(visitor.headline).to_have_text(re.compile(r"[5-7]\d\d ms late"))


def _add_recording(visitor: Visitor, folder: Path) -> None:
    visitor.send(folder / RECORDING, "Upload a separate recorder's file")
    expect(visitor.page.get_by_text("With the recording", exact=True)).to_be_visible()


def _analysis(method: Method, follows: bool = False) -> Feature:
    def turn_to_page(visitor: Visitor, _: Path) -> None:
        visitor.go(method.task.title())
        visitor.wait_until_idle()

    def choose_method(visitor: Visitor, _: Path) -> None:
        visitor.choose("Method", method.name)
        visitor.page.wait_for_url(f"**method={method.name}*")
        visitor.wait_until_idle()

    name = {"sync": "measure_offset"}.get(method.task, method.task)
    return Feature(
        lambda video: getattr(engine, name)(video, method=method.name),
        f"{method.task} --method {method.name}",
        "" if follows else method.task.replace("locate", ""),
        turn_to_page if follows else None if method.name == DEFAULT_METHOD else choose_method,
        follows=follows,
        longest_s=method.longest_s,
    )


def _export(name: str) -> Feature:
    def call(video: Path) -> object:
        return engine.export_result(video, engine.locate(video), name, Path("out", FORMATS[name].file_name))

    page = "track" if name in ("otio", "fcpxml") else ""
    return Feature(call, f"export --format {name}", page, _download(FORMATS[name].title), follows=True)


FEATURES = {
    **{f"{method.task}:{method.name}": _analysis(method) for method in METHODS},
    "locate+masks": Feature(
        lambda video: engine.make_masks(video, engine.locate(video)),
        None,
        "",
        until_idle=True,
    ),
    "fine-masks": Feature(
        lambda video: engine.make_masks(video, engine.locate(video), "fine"), None, follows=True, longest_s=10
    ),
    **{f"then-{method.task}": _analysis(method, follows=True) for method in METHODS[1:3]},
    "then-other-track": Feature(
        lambda video: engine.measure_offset(engine.open_clip(video, sound_track=1)),
        "sync --sound-track 2",
        follows=True,
    ),
    "then-shift": Feature(
        lambda video: engine.measure_offset(replace(engine.open_clip(video), sound_delay_s=0.5)),
        None,
        "sync",
        _shift,
        follows=True,
    ),
    "then-recorder": Feature(
        lambda video: engine.measure_offset(video, audio=video.with_suffix(".wav")),
        f"sync --audio {RECORDING}",
        "sync",
        _add_recording,
        follows=True,
    ),
    "repair": Feature(
        lambda video: engine.repair(video, "out/repaired.mp4", offset=OFFSET_MS),
        f"repair --offset-ms {OFFSET_MS}",
        "sync",
        _download("Repaired video"),
    ),
    "correct": Feature(
        lambda video: engine.correct(video, "strokes.json"),
        "correct --strokes strokes.json",
        "correct",
        _stroke,
        follows=True,
    ),
    "evaluate": Feature(
        lambda video: engine.evaluate(video, "boxes.csv"),
        "evaluate --reference boxes.csv",
        "compare?b=synchrony",
        _score,
        follows=True,
    ),
    "reframe": Feature(
        lambda video: engine.reframe(video, engine.track(video), "out/reframed.mp4"),
        "reframe",
        "track",
        _download("Auto-reframe"),
        follows=True,
    ),
    **{f"export:{name}": _export(name) for name in FORMATS},
    "screen": Feature(None, "screen"),
}
