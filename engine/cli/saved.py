"""`soundsight save` and `soundsight unpack`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args
from zipfile import ZipFile

import typer

import engine
from engine.cli.batch import Answer, report, run_batch
from engine.cli.editing import EditFiles
from engine.cli.folders import OutputFolder, folders_for, numbered, video_folder
from engine.cli.items import Item
from engine.cli.options import DEFAULT_OUT, AsJson, Batch, Choice, Names, Out, Quiet, names_from
from engine.files import SAVED_WORK_SUFFIX, safe_name, whole_or_nothing
from engine.methods.registry import Task, methods_for

if TYPE_CHECKING:
    from engine.storage.work import Work

WithClip = Annotated[bool, typer.Option("--with-clip", help="Put the video itself into the file.")]
ReferencePath = Annotated[
    Path | None,
    typer.Option("--reference", metavar="PATH", help="Reference masks, a matte or a table of boxes."),
]


def save(
    batch: Batch,
    choice: Choice,
    edit_files: EditFiles,
    with_clip: WithClip = False,
    names: Names = None,
    reference: ReferencePath = None,
) -> None:
    """Save the work on a clip as one file, which the app opens too.

    Writes DIR/<video's stem>/<video's stem>.soundsight. Every verb takes that file in place of a video.
    """
    run_batch(batch, partial(_answer, choice, edit_files, with_clip, names_from(names), reference))


def _answer(
    choice: Choice,
    edit_files: EditFiles,
    with_clip: bool,
    names: dict[int, str],
    reference: Path | None,
    item: Item,
) -> Answer:
    from engine.evaluation import read_reference
    from engine.storage.work import Analysis, Work

    work = item.work or Work.of(item.clip)
    if choice.made or not work.analyses:
        unedited = replace(item, work=item.work and replace(work, edits=()))
        method, location = item.method(choice), unedited.location(choice)
        methods = {task: method for task in get_args(Task) if method.name in methods_for(task)}
        work = work.changed(strokes=item.strokes(choice), methods=work.methods | methods)
        work = work.changed(strokes_off=()) if choice.strokes else work
        work = work.with_analysis(Analysis(**vars(work.request("locate")), result=location))
    if (edits := edit_files.read(item.clip)) and (shown := work.location("locate")):
        engine.apply_edits(work.edited(shown), edits)  # refuses one that is about nothing
    work = replace(work, names=work.names | names, edits=work.edits + edits)
    if reference:
        work = replace(work, reference=read_reference(reference, item.clip), outlines=())
    inside = with_clip or item.came_inside
    target = _save_in(item.folder, work, item.clip.path if inside else None)
    return Answer([f"Saved as {target.name}, {'with' if inside else 'without'} its clip."], {"saved": target})


def _save_in(folder: OutputFolder, work: "Work", video: Path | None) -> Path:
    """Earlier work may hold strokes that nothing else does, so only the very same work replaces it."""
    from engine.storage.saved import save_work

    names = (path.name + SAVED_WORK_SUFFIX for path in numbered(folder.path))
    target = folder.target(next(name for name in names if not folder.is_input(name)))
    with whole_or_nothing(target) as draft:
        save_work(work, draft, video=video)
        if target.exists() and _checksums(target) != _checksums(draft):
            folder.set_aside(target.name)
    return target


def _checksums(saved: Path) -> list[int]:
    with ZipFile(saved) as archive:
        return [member.CRC for member in archive.infolist()]


def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Saved work.", readable=False)],
    out: Out = DEFAULT_OUT,
    as_json: AsJson = False,
    quiet: Quiet = False,
) -> None:
    """Write out what saved work holds. It needs no video, and analyses nothing.

    Writes heat.npz, result.json, track.json, sync.json, strokes.json and the clip, as far as the file
    has them, into DIR/<file's stem>/.
    """
    from engine.storage.saved import open_work

    work = open_work(file)
    with video_folder(folders_for([file], out)[file], file, work.clip.fingerprint) as folder:
        answer = _unpacked(file, work, folder)
    report(file, answer.written_in(folder), as_json, quiet)


def _unpacked(file: Path, work: "Work", folder: OutputFolder) -> Answer:
    from engine.cli.outputs import write_location, write_offset, write_track
    from engine.export.strokes import write_strokes
    from engine.results import Offset
    from engine.storage.saved import unpack_video

    lines = [f"Work on {work.clip.name}, from {work.clip.start_s:.1f} to {work.clip.end_s:.1f} s."]
    if location := work.location("locate"):
        write_track(folder, work.clip, work.named(location))
        lines += write_location(folder, work.clip, work.named(location)).lines
    if isinstance(offset := work.result(work.request("sync")) or (location and location.offset), Offset):
        lines += write_offset(folder, work.clip, offset).lines[:1]
    if work.strokes:
        write_strokes(work.strokes, folder.target("strokes.json"))
    video = folder.target(f"clip/{safe_name(work.clip.name)}")
    fields = {
        "clip": work.clip.name,
        "video": video if unpack_video(file, video) else None,
        "analyses": [
            {"task": each.task, "method": each.method, "settings": each.settings} for each in work.analyses
        ],
        "strokes": len(work.strokes),
        "names": work.names,
        "reference": work.reference and work.reference.origin,
    }
    return Answer(lines, fields)
