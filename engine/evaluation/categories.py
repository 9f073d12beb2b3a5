"""Which category each clip of a data set is in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from engine.errors import InputError
from engine.evaluation.cells import (
    FILE_HEADINGS,
    VIDEO_HEADINGS,
    VideoNames,
    cell_at,
    column_named,
    table_rows,
)

_VIDEO = (*VIDEO_HEADINGS, *FILE_HEADINGS, "uid", "name", "id")
_CATEGORY = ("category", "class", "group", "aobj")  # AVSBench-semantic's is a_obj


def categories_of(videos: Sequence[Path], table: Path | None = None) -> list[str]:
    """Each video's category from a table; without one, its folder's name if they lie in several. Else ""."""
    if table is None:
        folders = [video.absolute().parent.name for video in videos]
        return folders if 1 < len(set(folders)) < len(videos) else [""] * len(videos)
    (video_column, category_column), rows = table_rows(table, table.name, _columns, "video and category")
    by_video: dict[str, str] = {}
    for line, row in rows:
        video, category = cell_at(row, video_column), cell_at(row, category_column)
        if by_video.setdefault(video, category) != category:
            raise InputError(f"Line {line} of {table.name} puts {video} in a second category.")
    names = VideoNames(by_video, table.name)
    found = [names.find(video.name, video.parent) for video in videos]
    if not any(found):
        raise InputError(f"{table.name} names none of the videos.")
    return [(by_video[each] if each else "") or "uncategorized" for each in found]


def _columns(header: list[str]) -> tuple[int, int] | None:
    columns = column_named(header, _VIDEO), column_named(header, _CATEGORY)
    return columns if min(columns) >= 0 else None
