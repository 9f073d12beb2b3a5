"""Several clips' exports as one data set."""

from __future__ import annotations

import csv
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.export import avsbench, coco, davis
from engine.export.job import text_file
from engine.files import spreadsheet_safe, whole_or_nothing
from engine.sources.edit_files import rttm_word

Parts = Mapping[str, Path]
"""Each clip's exported file, by the clip's name in the data set."""


def join_exports(format: str, parts: Parts, target: Path) -> None:
    """Join files that `export_result` wrote in one of `JOINED`. For `mot`, `target` is a folder."""
    if format not in _JOINERS:
        raise InputError(
            f"Exports in the format {format!r} cannot be joined: choose from {', '.join(JOINED)}."
        )
    _JOINERS[format](parts, Path(target))


def write_index(format: str, root: Path, target: Path) -> None:
    """List the sequences of a `davis` or `avsbench` tree, as its loader expects."""
    with text_file(target) as file:
        if format == "davis":
            file.writelines(f"{each.name}\n" for each in sorted((root / davis.MASKS).glob("[!.]*/")))
            return
        masks = root / avsbench.MASKS
        sequences = sorted({path.parent.relative_to(masks) for path in masks.rglob("*.png")})
        table = csv.writer(file)
        table.writerow(("name", "start", "category", "split"))
        table.writerows(
            (spreadsheet_safe(each.name), 0, spreadsheet_safe(each.parent.name), masks.name)
            for each in sequences
            if not any(part.startswith(".") for part in each.parts)
        )


def _coco(parts: Parts, target: Path) -> None:
    """Sources of one name are one category. A clip is read once for each list, so that few are in memory."""
    categories: dict[str, int] = {}

    def documents() -> Iterator[tuple[int, str, dict[str, Any], dict[int, int]]]:
        before = 0
        for video_id, (name, path) in enumerate(parts.items(), 1):
            document = json.loads(path.read_bytes())
            image_ids = {image["id"]: k for k, image in enumerate(document["images"], before + 1)}
            before += len(image_ids)
            yield video_id, name, document, image_ids

    def images() -> Iterator[dict[str, Any]]:
        for video_id, name, document, ids in documents():
            for image in document["images"]:
                file_name = f"{name}/{image['file_name']}"
                yield image | {"id": ids[image["id"]], "file_name": file_name, "video_id": video_id}

    def annotations() -> Iterator[dict[str, Any]]:
        for _, _, document, ids in documents():
            names = {source["id"]: source["name"] for source in document["categories"]}
            for each in document["annotations"]:
                source = each["category_id"]
                category = categories.setdefault(names[source], len(categories) + 1)
                yield each | {"image_id": ids[each["image_id"]], "category_id": category, "track_id": source}

    def seen_categories() -> Iterator[dict[str, Any]]:
        yield from ({"id": id, "name": name, "supercategory": "source"} for name, id in categories.items())

    coco.write_lists(
        target,
        f"Sound sources in {len(parts)} videos",
        videos=({"id": id, "name": name} for id, name in enumerate(parts, 1)),
        images=images(),
        annotations=(each | {"id": id} for id, each in enumerate(annotations(), 1)),
        categories=seen_categories(),
    )


def _mot(parts: Parts, target: Path) -> None:
    with whole_or_nothing(target) as draft:
        draft.mkdir()
        for name, path in parts.items():
            shutil.copyfile(path, draft / f"{name}.txt")


def _ava(parts: Parts, target: Path) -> None:
    with text_file(target) as file:
        for name, path in parts.items():
            video = spreadsheet_safe(name)
            csv.writer(file).writerows(
                (video, *middle, f"{video}:{entity.rpartition(':')[2]}", score)
                for _, *middle, entity, score in _rows(path)
            )


def _rttm(parts: Parts, target: Path) -> None:
    with text_file(target) as file:
        for name, path in parts.items():
            for kind, _, *rest in map(str.split, path.read_text("utf-8").splitlines()):
                print(kind, rttm_word(name), *rest, file=file)


def _table(parts: Parts, target: Path) -> None:
    with text_file(target) as file:
        table = csv.writer(file)
        for index, (name, path) in enumerate(parts.items()):
            rows = _rows(path)
            header = next(rows)
            if index == 0:
                table.writerow(("video", *header))
            table.writerows((spreadsheet_safe(name), *row) for row in rows)


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)


_JOINERS: dict[str, Callable[[Parts, Path], None]] = {
    "coco": _coco,
    "mot": _mot,
    "ava": _ava,
    "rttm": _rttm,
    "csv": _table,
    "events": _table,
}
JOINED = tuple(_JOINERS)
INDEXES = {"davis": "ImageSets/2017/val.txt", "avsbench": "meta_data.csv"}
