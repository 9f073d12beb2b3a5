"""Run one verb over many videos: a bad file is reported by name, and the rest go on."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import typer

from engine.cli.items import Item, opened
from engine.cli.options import Batch
from engine.cli.terminal import complain_about, progress_bar, say
from engine.errors import explain
from engine.files import to_json
from engine.screening.inputs import find_videos


@dataclass(frozen=True)
class Answer:
    """What to print about an item: `lines` for a person, `fields` for a program."""

    lines: Sequence[str]
    fields: dict[str, Any] = field(default_factory=dict)


def run_batch(batch: Batch, answer_for: Callable[[Item], Answer]) -> None:
    from engine.storage.cache import NO_CACHE, use_cache

    folders = folders_for(find_videos(batch.videos, skip=batch.out), batch.out)
    failed = False
    for number, (video, folder) in enumerate(folders.items(), 1):
        title = video.name if len(folders) == 1 else f"{number}/{len(folders)} {video.name}"
        try:
            with (
                progress_bar(title, batch.quiet) as progress,
                use_cache(NO_CACHE) if batch.no_cache else nullcontext(),
                opened(video, batch, folder, progress) as item,
            ):
                answer = answer_for(item)
        except Exception as error:
            failed = True
            message = explain(error)
            complain_about(video, message)
            if batch.as_json:
                say(to_json({"file": video, "error": message}))
        else:
            report(video, folder, answer, batch.as_json, batch.quiet)
    if failed:
        raise typer.Exit(1)


def folders_for(videos: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Each video's own folder: `out/<stem>`, with -2, -3, … where a stem is taken."""

    def key(name: str) -> str:  # as file systems that ignore case and accents' spelling compare names
        return unicodedata.normalize("NFC", name).casefold()

    stems = {video: video.stem if video.stem.strip(".") else "video" for video in videos}
    reserved, given, folders = {key(stem) for stem in stems.values()}, set(), {}
    for video, name in stems.items():
        if key(name) in given:
            name = next(free for n in count(2) if key(free := f"{stems[video]}-{n}") not in reserved)
        given.add(key(name))
        reserved.add(key(name))
        folders[video] = out / name
    return folders


def report(video: Path, folder: Path, answer: Answer, as_json: bool, quiet: bool) -> None:
    if as_json:
        say(to_json({"file": video, "out": folder, **answer.fields, "error": None}))
    elif not quiet:
        first, *rest = answer.lines
        say(f"{video.name}: {first}")
        for line in (*rest, *answer.fields.get("notes", ()), f"Written to {folder}"):
            say(f"  {line}")
