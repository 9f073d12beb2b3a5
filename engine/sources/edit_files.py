"""Edits from files: a list of them as JSON, and a diarization as RTTM."""

from __future__ import annotations

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePath

from pydantic import TypeAdapter, ValidationError

from engine.errors import InputError, LimitError
from engine.results.spans import merged
from engine.sources.edits import Edit, Speaker
from engine.text import json_list, read_text

MOST_EDITS = 5_000
MOST_SPEAKERS = 200
_EDITS: TypeAdapter[tuple[Edit, ...]] = TypeAdapter(tuple[Edit, ...])


def read_edits(path: str | os.PathLike[str]) -> tuple[Edit, ...]:
    """The edits in a JSON file: `{"edits": [...]}` or the bare list."""
    name = Path(path).name
    entries = json_list(read_text(path), "edits", name, MOST_EDITS)
    try:
        return _EDITS.validate_python(entries)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"{part}: " for part in first["loc"][2:3])
        raise InputError(
            f"Edit {int(first['loc'][0]) + 1} in {name} is wrong: {field}{first['msg']}."
        ) from None


def edits_json(edits: Iterable[Edit]) -> str:
    """The text of an edits file, with one edit on each line."""
    lines = ",\n".join(f"  {json.dumps(edit)}" for edit in _EDITS.dump_python(tuple(edits), mode="json"))
    return f'{{"edits": [\n{lines}\n]}}\n'


def read_rttm(path: str | os.PathLike[str], clip_name: str = "") -> tuple[Speaker, ...]:
    """The speakers in an RTTM file. If it covers several recordings, those of the one called `clip_name`."""
    return parse_rttm(read_text(path), Path(path).name, clip_name)


def parse_rttm(text: str, name: str, clip_name: str = "") -> tuple[Speaker, ...]:
    """As `read_rttm`. `name` is what messages call the text."""
    recordings: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for number, line in enumerate(text.encode(errors="replace").decode().split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].upper() != "SPEAKER":
            continue
        try:
            (start_s, duration_s), speaker = (
                (float(field.replace(",", ".")) for field in fields[3:5]),
                fields[7],
            )
        except (ValueError, IndexError):
            start_s = duration_s = math.nan
        if not (0 <= start_s < math.inf and 0 <= duration_s < math.inf):
            raise InputError(
                f"Line {number} of {name} is not RTTM: it should read "
                "SPEAKER file 1 start duration <NA> <NA> name, with times in seconds."
            )
        recordings[fields[1]][speaker].append((start_s, round(start_s + duration_s, 6)))
    if not recordings:
        raise InputError(f"{name} has no SPEAKER line: it is empty, or not RTTM.")
    own = [id for id in recordings if id in map(rttm_word, (clip_name, PurePath(clip_name).stem))]
    if len(recordings) > 1 and not own:
        raise InputError(
            f"{name} covers {len(recordings)} recordings, and none is {PurePath(clip_name).stem or 'named'}."
        )
    speakers = recordings[next(iter(own or recordings))]
    if len(speakers) > MOST_SPEAKERS:
        raise LimitError(f"{name} has {len(speakers):,} speakers, and the limit is {MOST_SPEAKERS}.")
    return tuple(Speaker(speaker, merged(spans_s)) for speaker, spans_s in speakers.items())


def rttm_word(text: str) -> str:
    """Fields are split at spaces, and readers built on CSV parsers join them again between quotes."""
    return re.sub(r'[\s"\x00-\x1f]+', "_", text.strip())
