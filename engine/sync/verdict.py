"""An offset in words, against the broadcast tolerances."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from typing import Literal

from engine.results import Offset, OffsetPiece
from engine.results.spans import difference
from engine.sync.model import RATE_PAIRS

Kind = Literal["in sync", "early", "late", "drift", "jumps", "lined up", "cannot tell"]
SHORTEST_GAP_S = 4.0  # in the evidence, to be worth naming


@dataclass(frozen=True)
class Tolerance:
    """How early and how late the sound may be."""

    name: str
    early_ms: float
    late_ms: float

    def allows(self, offset_ms: float) -> bool:
        return -self.early_ms <= offset_ms <= self.late_ms

    def is_surely_missed(self, offset: Offset) -> bool:
        """Whether, at some time, the whole interval around a confident offset lies outside it."""
        if not offset.confident:
            return False
        reach_ms, ends_ms = _reach_ms(offset), _ends_ms(offset)
        return max(ends_ms) - reach_ms > self.late_ms or min(ends_ms) + reach_ms < -self.early_ms


BROADCAST = Tolerance("EBU R37", 40, 60)
DETECTABLE = Tolerance("ITU-R BT.1359, detectable", 45, 125)
ACCEPTABLE = Tolerance("ITU-R BT.1359, acceptable", 90, 185)
TOLERANCES = (BROADCAST, DETECTABLE, ACCEPTABLE)


@dataclass(frozen=True)
class Verdict:
    """`within_tolerance`: EBU R37 is not surely missed at any time; None if there is no telling."""

    kind: Kind
    headline: str
    detail: str
    within_tolerance: bool | None


def describe(offset_ms: float) -> str:
    """Such as "120 ms late": a bare sign is too easily read the wrong way."""
    size_ms = round(abs(offset_ms))
    return f"{size_ms} ms {'late' if offset_ms > 0 else 'early'}" if size_ms else "on time"


def verdict(offset: Offset) -> Verdict:
    if offset.recording:
        return _of_recording(offset)
    if offset.offset_ms is None or not offset.confident:
        return Verdict("cannot tell", "Cannot tell whether the sound is in sync.", _doubt(offset), None)
    said = _finding(offset, offset.offset_ms)
    return replace(said, detail=f"{said.detail} {_coverage(offset)}".strip())


def _finding(offset: Offset, offset_ms: float) -> Verdict:
    pieces, ends_ms, measured = offset.pieces, _ends_ms(offset), describe(offset_ms)
    severity, reach = _severity(ends_ms), f"{_reach_ms(offset):.0f} ms" if offset.interval_ms else ""
    if not BROADCAST.is_surely_missed(offset):
        met = (
            severity
            if all(map(BROADCAST.allows, ends_ms))
            else "too near the broadcast limit (EBU R37) to call it out of sync."
        )
        detail = f"It is {measured}{reach and f', give or take {reach}'}, which is {met}"
        return Verdict("in sync", "The sound is in sync.", detail, True)
    if len(pieces) > 1:
        jumps = [_jump(before, after) for before, after in itertools.pairwise(pieces)]
        drift = [_drift(max(pieces, key=lambda p: p.end_s - p.start_s))] if pieces[0].drift else []
        headline = f"The sound jumps {'once' if len(jumps) == 1 else f'{len(jumps)} times'}."
        return Verdict("jumps", headline, " ".join([*jumps, *drift, f"At its worst it is {severity}"]), False)
    if pieces and pieces[0].drift:
        headline = f"The sound drifts, from {describe(ends_ms[0])} to {describe(ends_ms[-1])}."
        return Verdict("drift", headline, f"{_drift(pieces[0])} At its worst it is {severity}", False)
    detail = f"{f'Give or take {reach}, that' if reach else 'That'} is {severity}"
    return Verdict("late" if offset_ms > 0 else "early", f"The sound is {measured}.", detail, False)


def _ends_ms(offset: Offset) -> list[float]:
    ends_ms = [ms for piece in offset.pieces for ms in (piece.start_offset_ms, piece.end_offset_ms)]
    return ends_ms or [offset.offset_ms or 0.0]


def _reach_ms(offset: Offset) -> float:
    return (offset.interval_ms[1] - offset.interval_ms[0]) / 2 if offset.interval_ms else 0.0


def _coverage(offset: Offset) -> str:
    """Names the longest parts in which the offset could not be checked."""
    if not (offset.evidence_s and offset.pieces):
        return ""
    gaps_s = difference(((offset.pieces[0].start_s, offset.pieces[-1].end_s),), offset.evidence_s)
    gaps_s = tuple(
        sorted((gap for gap in gaps_s if gap[1] - gap[0] >= SHORTEST_GAP_S), key=lambda gap: gap[0] - gap[1])
    )
    named = [f"from {_clock(start_s)} to {_clock(end_s)}" for start_s, end_s in sorted(gaps_s[:3])]
    more = [f"in {len(gaps_s) - 3} more parts"] * (len(gaps_s) > 3)
    return f"The picture gives no evidence {', '.join(named + more)}." if named else ""


def _clock(time_s: float) -> str:
    return "{}:{:02}".format(*divmod(round(time_s), 60))


def _of_recording(offset: Offset) -> Verdict:
    """A recorder's file is always moved into place, so no tolerance applies."""
    if offset.offset_ms is None or not offset.confident:
        return Verdict(
            "cannot tell", f"Cannot line up {offset.recording}.", offset.doubt or _doubt(offset), None
        )
    lead_s = (offset.pieces[0].offset_ms_at(0) if offset.pieces else offset.offset_ms) / 1000
    headline = (
        f"{offset.recording} starts {abs(lead_s):.3f} s {'after' if lead_s < 0 else 'before'} the video."
    )
    details = [
        f"It was matched to {'the sound of the video' if offset.method == 'waveform' else 'the picture'}."
    ]
    details += [_drift(piece) for piece in offset.pieces[:1] if piece.drift]
    details += itertools.starmap(_jump, itertools.pairwise(offset.pieces))
    return Verdict("lined up", headline, " ".join(details), None)


def _severity(offsets_ms: list[float]) -> str:
    meanings = (
        "within the broadcast limit (EBU R37).",
        "outside the broadcast limit (EBU R37), though too little for most to notice (ITU-R BT.1359).",
        "enough to notice, though still acceptable to most viewers (ITU-R BT.1359).",
    )
    met = (
        text for limit, text in zip(TOLERANCES, meanings, strict=True) if all(map(limit.allows, offsets_ms))
    )
    return next(met, "more than viewers accept (ITU-R BT.1359).")


def _doubt(offset: Offset) -> str:
    if offset.doubt:
        return offset.doubt
    if offset.offset_ms is not None and offset.rivals_ms:
        fits = ", ".join(map(describe, sorted((offset.offset_ms, *offset.rivals_ms))))
        return f"Something moves with the sound, but several offsets fit about equally well: {fits}."
    return "Nothing visible moves with the sound more than chance would, at any offset that was tried."


def _jump(before: OffsetPiece, after: OffsetPiece) -> str:
    change = f"from {describe(before.end_offset_ms)} to {describe(after.start_offset_ms)}"
    return f"At about {_clock(after.start_s)} it goes {change}."


def _drift(piece: OffsetPiece) -> str:
    cause = "as when a recorder's clock differs from the camera's" if abs(piece.drift) < 0.002 else ""
    for one, other in (pair for rates in RATE_PAIRS for pair in (rates, rates[::-1])):
        if abs(piece.drift / (one / other - 1) - 1) < 0.012 + 0.08 * (abs(piece.drift) < 0.002):
            picture = f"a picture made at {other:.5g} fps is played at {one:.5g}"
            cause = (
                f"as when {picture if one < 40 else f'sound recorded at {one:g} kHz is played at {other:g}'}"
            )
    pace = f"It runs {abs(piece.drift) * 100:.2g}% {'slow' if piece.drift > 0 else 'fast'}"
    return f"{pace}, {cause}." if cause else f"{pace}."
