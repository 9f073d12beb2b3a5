"""What the methods answer. Times are seconds on the file's own clock; coordinates are normalized."""

from engine.results.location import Face, Location, Loudness, Source
from engine.results.maps import MapSequence
from engine.results.masks import LazyMasks
from engine.results.offset import Offset, OffsetPiece
from engine.results.spans import Spans

__all__ = [
    "Face",
    "LazyMasks",
    "Location",
    "Loudness",
    "MapSequence",
    "Offset",
    "OffsetPiece",
    "Source",
    "Spans",
]
