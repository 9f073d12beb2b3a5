"""What a repair takes out of a clip, given a measurement."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from engine.results import Offset, OffsetPiece
from engine.results.spans import Spans, intersection, merged
from engine.sync.verdict import verdict

Plan = tuple[OffsetPiece, ...]
"""How late the sound is taken to be, over time. A lone piece without drift holds at all times."""


def constant(late_ms: float) -> Plan:
    return (OffsetPiece(0, 1, late_ms, late_ms),)


def planned(offset: Offset, later_ms: float = 0.0) -> Plan:
    """The plan that leaves the sound `later_ms` later than the measurement would.

    A clip that is in sync is not moved. A doubtful measurement gives no plan, unless it is nudged.
    """
    kind = verdict(offset).kind
    if kind == "cannot tell":
        return constant(-later_ms) if later_ms else ()
    if kind == "in sync" or offset.offset_ms is None:
        return moved(constant(0.0), -later_ms)
    return moved(offset.pieces or constant(offset.offset_ms), -later_ms)


def moved(plan: Iterable[OffsetPiece], by_ms: float) -> Plan:
    return tuple(
        replace(p, start_offset_ms=p.start_offset_ms + by_ms, end_offset_ms=p.end_offset_ms + by_ms)
        for p in plan
    )


def late_ms_at(plan: Plan, time_s: float) -> float:
    return next((piece for piece in plan if time_s < piece.end_s), plan[-1]).offset_ms_at(time_s)


def extended(plan: Plan, end_s: float) -> Plan:
    """The first and last pieces carried on to 0 and to `end_s`, at their own drift."""
    whole = list(plan)
    whole[0] = replace(whole[0], start_s=0.0, start_offset_ms=whole[0].offset_ms_at(0))
    whole[-1] = replace(whole[-1], end_s=end_s, end_offset_ms=whole[-1].offset_ms_at(end_s))
    return tuple(whole)


def as_seen(heard_s: Spans, plan: Plan) -> Spans:
    """Spans of the sound, on the picture's clock."""
    seen_s: list[tuple[float, float]] = []
    for piece in plan:
        late_s, pace = piece.offset_ms_at(0) / 1000, 1 + piece.drift
        own_s = tuple(((start_s - late_s) / pace, (end_s - late_s) / pace) for start_s, end_s in heard_s)
        seen_s += intersection(own_s, ((piece.start_s, piece.end_s),))
    return merged(seen_s)


def shift_notes(sound_delay_s: float) -> tuple[str, ...]:
    """What to say wherever a test shift is part of the answer."""
    note = f"As a test, the sound was shifted by {1000 * sound_delay_s:+.0f} ms. The offset includes that."
    return (note,) if sound_delay_s else ()
