"""What saved work from elsewhere must satisfy beyond its types, so that nothing fails on it later."""

from __future__ import annotations

import numpy as np

from engine.results import LazyMasks, Location, MapSequence, Offset, Source
from engine.storage.work import Work

_LARGEST_MAP_PIXELS = 8192 * 4320


def check_work(work: Work) -> None:
    """Raise `ValueError`, or `zlib.error` for a map that does not unpack."""
    uploaded = (work.reference and work.reference.masks, work.prediction and work.prediction.maps)
    maps = [each for each in uploaded if each]
    for result in (analysis.result for analysis in work.analyses):
        offset = result.offset if isinstance(result, Location) else result
        if offset:
            _check_offset(offset)
        if isinstance(result, Location):
            sources = [*result.sources, *([result.guess] if result.guess else [])]
            maps += [result.heat, *(each for source in sources for each in _stored(source.masks))]
            for source in sources:
                _check_source(source)
    for each in {
        (id(each.packed), id(each.times_s), each.height, each.width): each for each in maps
    }.values():
        _check_maps(each)


def _stored(masks: MapSequence | LazyMasks) -> list[MapSequence]:
    if isinstance(masks, MapSequence):
        return [masks]
    times_s = masks.times_s
    _require(times_s.ndim == 1 and len(times_s) > 0 and (np.diff(times_s) > 0).all(), "times do not ascend")
    _require(np.isfinite(times_s).all(), "a time is missing")
    whole = [each for each in (masks.own, masks.made) if each is not None]
    _require(all(len(each) == len(masks) for each in whole), "masks do not match their times")
    for member in masks.members:
        _check_source(Source(1, "", spans_s=(), **vars(member)))
        _require(len(member.masks) == len(masks), "masks do not match their times")
    members = (each for member in masks.members for each in _stored(member.masks))
    return [*whole, *filter(None, [masks.pinned]), *members]


def _check_maps(maps: MapSequence) -> None:
    _require(len(maps) > 0 and min(maps.height, maps.width) > 0, "maps are empty")
    _require(maps.height * maps.width <= _LARGEST_MAP_PIXELS, "maps are larger than any picture")
    _require(np.isfinite(maps.times_s).all() and (np.diff(maps.times_s) >= 0).all(), "times do not ascend")
    for _ in maps:  # unpacking a map checks its size
        pass


def _check_source(source: Source) -> None:
    _require(source.id >= 1, "a source's id is below 1")
    _require(not (np.abs(source.boxes) > 100).any(), "a box is far outside the picture")
    _require(np.isfinite(source.activity).all() and np.isfinite(source.spans_s).all(), "a time is missing")


def _check_offset(offset: Offset) -> None:
    for x, y in ((offset.lags_ms, offset.curve), (offset.window_times_s, offset.window_offsets_ms)):
        _require(x.ndim == 1 and x.shape == y.shape, "a curve does not match its axis")
    pieces = [value for piece in offset.pieces for value in vars(piece).values()]
    _require(np.isfinite([offset.offset_ms or 0, *pieces]).all(), "an offset is not a number")


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
