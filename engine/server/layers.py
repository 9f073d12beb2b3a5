"""A result as the player reads it: a JSON index, and the maps as they are already deflated, end to end."""

from __future__ import annotations

from pathlib import Path
from typing import IO, Any

import numpy as np

from engine.evaluation import Prediction, Reference
from engine.files import whole_or_nothing, write_json
from engine.render.palette import GREY, HEAT_STOPS, source_colour
from engine.results import LazyMasks, Location, MapSequence, Source, Spans
from engine.results.lanes import OFF_SCREEN_NAME
from engine.results.masks import oval_masks


def upload_key(upload: Reference | Prediction | None) -> int | None:
    """As `content_key`."""
    if upload is None:
        return None
    maps = upload.masks if isinstance(upload, Reference) else upload.maps
    return hash((upload.origin, maps.times_s.tobytes(), maps.packed, upload.speakers))


def content_key(location: Location) -> int:
    """Tells results apart. It is cheap after the first time, since bytes keep their hashes."""
    masks = (
        (source.id, source.name, _masks_key(source), source.spans_s, source.events_s)
        for source in location.sources
    )
    return hash((location.heat.times_s.tobytes(), location.heat.packed, location.off_screen_s, *masks))


def masks_key(location: Location) -> int:
    """As `content_key`, for only what the masks depend on."""
    return hash(tuple((each.id, _masks_key(each), each.activity.tobytes()) for each in location.sources))


def _masks_key(source: Source) -> tuple[bytes, ...]:
    return masks.packed if (masks := _made(source)) else (source.boxes.tobytes(),)


def _made(source: Source) -> MapSequence | None:
    """The server's own process never makes masks. A partial result has none yet."""
    return source.masks.made if isinstance(source.masks, LazyMasks) else source.masks


def layer_files(name: str) -> tuple[str, str]:
    return f"{name}.json", f"{name}.maps"


def write_layer(location: Location, folder: Path, name: str) -> None:
    """Write the two files, or mark them as just used if they are there."""
    index_file, maps_file = (folder / file for file in layer_files(name))
    if index_file.exists():
        maps_file.touch()
        return
    with whole_or_nothing(maps_file) as draft, draft.open("wb") as maps:
        index = {
            "heat": _appended(location.heat, maps),
            "heat_colours": HEAT_STOPS,
            "sources": [_source(source, location.heat, maps) for source in location.sources],
            "off_screen": lane(OFF_SCREEN_NAME, location.off_screen_s),
            "loudness_times_s": _rounded(location.loudness.times_s if location.loudness else ()),
            "loudness": _rounded(location.loudness.level if location.loudness else ()),
        }
    write_json(index_file, index)


def lane(name: str, spans_s: Spans) -> dict[str, Any] | None:
    """A row of the timeline that belongs to no source."""
    return {"name": name, "colour": GREY, "spans_s": spans_s} if spans_s else None


def _source(source: Source, heat: MapSequence, maps: IO[bytes]) -> dict[str, Any]:
    seen = np.isfinite(source.boxes).all(axis=1)
    return {
        "id": source.id,
        "name": source.name,
        "colour": source_colour(source.id),
        "masks": _appended(
            _made(source) or oval_masks(source.times_s, source.boxes, (heat.width, heat.height)), maps
        ),
        "boxes": [box if inside else None for box, inside in zip(_rounded(source.boxes), seen, strict=True)],
        "activity": _rounded(source.activity),
        "spans_s": source.spans_s,
        "events_s": source.events_s,
    }


def _appended(sequence: MapSequence, maps: IO[bytes]) -> dict[str, Any]:
    """Map k lies between bytes `bounds[k]` and `bounds[k + 1]`."""
    bounds = np.cumsum([maps.tell(), *map(len, sequence.packed)])
    maps.writelines(sequence.packed)
    size = {"width": sequence.width, "height": sequence.height}
    return {"times_s": _rounded(sequence.times_s), "bounds": bounds, **size}


def _rounded(values: Any) -> list[Any]:
    return np.round(np.asarray(values, float), 3).tolist()
