"""Run one verb over many videos: a bad file is reported by name, and the rest go on."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import engine
from engine.cli.options import Batch
from engine.cli.terminal import complain, progress_bar, say
from engine.errors import explain
from engine.files import to_json
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.media import Clip


@dataclass(frozen=True)
class Item:
    """One video of a batch, and the folder that its files go into."""

    clip: Clip
    folder: Path
    progress: Progress


@dataclass(frozen=True)
class Answer:
    """What to print about an item: `lines` for a person, `fields` for a program."""

    lines: Sequence[str]
    fields: dict[str, Any] = field(default_factory=dict)


def run_batch(batch: Batch, answer_for: Callable[[Item], Answer]) -> None:
    from engine.storage.cache import NO_CACHE, use_cache

    folders = folders_for(batch.videos, batch.out)
    failed = False
    for number, (video, folder) in enumerate(folders.items(), 1):
        title = video.name if len(folders) == 1 else f"{number}/{len(folders)} {video.name}"
        try:
            with (
                progress_bar(title, batch.quiet) as progress,
                use_cache(NO_CACHE) if batch.no_cache else nullcontext(),
            ):
                answer = answer_for(Item(_open(video, batch), folder, progress))
        except Exception as error:
            failed = True
            message = explain(error)
            complain(message if video.name in message else f"{video.name}: {message}")
            if batch.as_json:
                say(to_json({"file": video, "error": message}))
        else:
            _report(video, folder, answer, batch)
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


def _open(video: Path, batch: Batch) -> Clip:
    sound_track = None if batch.sound_track is None else batch.sound_track - 1
    return engine.open_clip(video, start_s=batch.start or 0.0, end_s=batch.end, sound_track=sound_track)


def _report(video: Path, folder: Path, answer: Answer, batch: Batch) -> None:
    if batch.as_json:
        say(to_json({"file": video, "out": folder, **answer.fields, "error": None}))
    elif not batch.quiet:
        first, *rest = answer.lines
        say(f"{video.name}: {first}")
        for line in (*rest, *answer.fields.get("notes", ()), f"Written to {folder}"):
            say(f"  {line}")
