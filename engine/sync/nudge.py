"""A measured offset with the user's nudge on top."""

from __future__ import annotations

from dataclasses import replace

from engine.results import Offset, OffsetPiece


def trusted_pieces(offset: Offset) -> tuple[OffsetPiece, ...]:
    """What is taken out before any nudge: nothing, if the measurement is doubtful."""
    if not offset.confident or offset.offset_ms is None:
        return ()
    return offset.pieces or (OffsetPiece(0, 1, offset.offset_ms, offset.offset_ms),)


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


def shift_notes(sound_delay_s: float) -> tuple[str, ...]:
    """What to say wherever a test shift is part of the answer."""
    note = f"As a test, the sound was shifted by {1000 * sound_delay_s:+.0f} ms. The offset includes that."
    return (note,) if sound_delay_s else ()
