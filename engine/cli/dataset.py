"""`export`'s --out as one data set: the files that cover all of its clips."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from engine.cli.folders import OutputFolder, read_record
from engine.errors import OutputError
from engine.export.formats import FORMATS

_SUBJECT = "data set"


def check_dataset(out: Path, formats: Sequence[str], inputs: Sequence[Path]) -> None:
    """Raises `OutputError` if a joined file would take the place of an input, or of someone else's."""
    folder = OutputFolder(out, _SUBJECT, inputs)
    for name in _joined(formats).values():
        if folder.is_foreign(name) or folder.is_input(name):
            raise OutputError(f"{out / name} may be a data set's own: move it away, or give another --out.")


def finish_dataset(out: Path, formats: Sequence[str]) -> list[Path]:
    """Join and index every clip that has been exported into `out`, in this run or an earlier one."""
    from engine.export.dataset import INDEXES, join_exports, write_index

    written, records = [], {each: read_record(each) for each in sorted(out.glob("[!.]*/"))}
    with OutputFolder(out, _SUBJECT) as folder:
        for format, name in _joined(formats).items():
            part = FORMATS[format].file_name
            clips = [
                each for each, record in records.items() if "video" in record and part in record["files"]
            ]
            if parts := {each.name: each / part for each in clips if (each / part).exists()}:
                join_exports(format, parts, folder.target(name))
                written.append(out / name)
        for format in (each for each in formats if each in INDEXES):
            tree = FORMATS[format].file_name
            if (out / tree).exists():
                written.append(out / tree)
                if not folder.is_foreign(index := f"{tree}/{INDEXES[format]}"):
                    write_index(format, out / tree, folder.target(index))
    return written


def _joined(formats: Sequence[str]) -> dict[str, str]:
    from engine.export.dataset import JOINED

    return {name: name if name == "mot" else FORMATS[name].file_name for name in formats if name in JOINED}
