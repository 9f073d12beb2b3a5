"""A measured offset with the visitor's nudge on top."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.results import Offset, OffsetPiece
from pages.parts import choices
from pages.parts.components import news
from pages.parts.player import player_key
from pages.parts.presentation import Nudge

_FINE_REACH_MS = 500


def trusted_pieces(offset: Offset) -> tuple[OffsetPiece, ...]:
    """What is taken out before any nudge: nothing, if the measurement is doubtful."""
    if not offset.confident or offset.offset_ms is None:
        return ()
    return offset.pieces or (OffsetPiece(0, 1, offset.offset_ms, offset.offset_ms),)


def nudge_for(offset: Offset) -> Nudge:
    """A sure measurement needs a fine control; a doubtful one needs the whole range that was searched."""
    if changed := news(player_key(), "nudge"):
        choices.keep("nudge", changed["ms"], 0)
    searched_ms = 0 if offset.confident else round(np.abs(offset.lags_ms).max(initial=0))
    reach_ms = max(_FINE_REACH_MS, searched_ms)
    return Nudge(ms=choices.number("nudge", 0, -reach_ms, reach_ms), reach_ms=reach_ms)


def nudged(offset: Offset, later_ms: float) -> Offset | None:
    """The offset to repair by, so that the sound ends up `later_ms` later. None if nothing says how far."""
    if not offset.confident or offset.offset_ms is None:
        return Offset(offset.method, -later_ms, confident=True) if later_ms else None
    pieces = tuple(
        replace(
            each, start_offset_ms=each.start_offset_ms - later_ms, end_offset_ms=each.end_offset_ms - later_ms
        )
        for each in offset.pieces
    )
    return replace(offset, offset_ms=offset.offset_ms - later_ms, pieces=pieces)
