"""What the methods answer. Times are seconds on the file's own clock; places are shares of the picture."""

from engine.results.location import Location, Source
from engine.results.maps import MapSequence
from engine.results.offset import Offset, OffsetPiece

__all__ = ["Location", "MapSequence", "Offset", "OffsetPiece", "Source"]
