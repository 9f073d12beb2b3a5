"""The sync stage: from a clip's evidence to its offset, and how far that can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.results import Offset
from engine.results.spans import Spans, merged
from engine.scoring.calibration import calibration
from engine.scoring.evidence import Evidence, Offsets, in_sync, lags_to_s, lags_within
from engine.scoring.stage import ClipEvidence
from engine.series import log_sum_exp
from engine.sync.fit import SAME_S, OffsetFit, needed_peak
from engine.sync.model import FAR_JUMP_S, OffsetModel
from engine.sync.refine import refine_levels, window_nudges, window_times_s
from engine.sync.significance import LinkTest, link_tests
from engine.sync.verdict import BROADCAST, describe

CLEAR_WINDOW = 1.0  # the evidence from which a window bears an offset out
NEAR_MISS = 5  # times the false-alarm rate: a face that matches so well is not overruled


@dataclass(frozen=True, eq=False)
class Measurement:
    """
    Attributes
    ----------
    model : when to listen for what is seen: with the source's own lead, and guessed if need be.
    delay : what to take from a time of the sound to put it on the picture's clock: nothing, if it is in sync.
    """

    is_linked: bool
    model: Offsets
    delay: Offsets
    offset: Offset


def measure_sync(
    evidence: ClipEvidence,
    method: str,
    false_alarm_rate: float,
    *,
    tries: int = 1,
    end_s: float | None = None,
) -> Measurement:
    """`tries` is how many sounds the picture is tested against; `end_s`, how far it has been scored."""
    audio = evidence.audio if end_s is None else evidence.audio.until(end_s)
    tests = link_tests(evidence, audio, false_alarm_rate, tries)
    if not tests:
        doubt = "It shows no face, and no view lasts for the second that a test needs."
        return Measurement(False, in_sync, in_sync, Offset(method, None, False, score=0, doubt=doubt))

    test, p_value = tests[0], min(each.p_value for each in tests)
    model, errors_s = refine_levels(test.parts, test.fit.model)
    offset, is_linked = _estimate(method, test, model, errors_s, audio.end_s), p_value <= false_alarm_rate
    doubt, notes = _doubt(test.fit, is_linked), tuple[str, ...]()
    for other in tests[1:]:
        if not (otherwise := _disagreement(test, other)):
            continue
        if other.kind == "object" and other.p_value <= false_alarm_rate:
            notes = (f"The face decides. Something else, such as a level meter, has the sound {otherwise}.",)
        elif other.kind == "face" and other.p_value <= NEAR_MISS * false_alarm_rate:
            doubt = doubt or f"Something fits the sound at one offset, but the lips have it {otherwise}."
    offset = replace(
        offset,
        confident=not (doubt or offset.rivals_ms),
        doubt=doubt,
        notes=notes,
        score=round(-math.log10(p_value), 2) + 0.0,
    )
    if not is_linked:
        offset = replace(offset, rivals_ms=(), evidence_s=())

    if not (offset.confident or (is_linked and not model.is_constant)):
        is_far = is_linked and abs(test.fit.usual_lag_s - test.lead_s) > SAME_S
        guess = OffsetModel(audio.start_s, (test.fit.usual_lag_s if is_far else test.lead_s,))
        return Measurement(is_linked, guess, in_sync, offset)
    delay = replace(model, levels_s=tuple(level_s - test.lead_s for level_s in model.levels_s))
    return Measurement(is_linked, model, delay if BROADCAST.is_surely_missed(offset) else in_sync, offset)


def _estimate(method: str, test: LinkTest, model: OffsetModel, errors_s: np.ndarray, end_s: float) -> Offset:
    """Not yet judged. `offset_ms` is that of the middle of the longest piece."""
    fit, lead_s, pieces = test.fit, test.lead_s, model.pieces(end_s, test.lead_s)
    longest = int(np.argmax([piece.end_s - piece.start_s for piece in pieces]))
    offset_ms = round((pieces[longest].start_offset_ms + pieces[longest].end_offset_ms) / 2, 1)
    reach_ms = 1000 * math.hypot(2 * errors_s[longest], calibration().lead_spreads_s[test.kind])
    times_s, offsets_s, evidence_s = _clear_windows(test.parts, model)
    return Offset(
        method,
        offset_ms,
        confident=False,
        interval_ms=(round(offset_ms - reach_ms, 1), round(offset_ms + reach_ms, 1)),
        rivals_ms=tuple(round(offset_ms + 1000 * each_s, 1) for each_s in fit.rivals_s),
        pieces=pieces,
        lags_ms=1000 * fit.lags_s + (-1000 * lead_s if model.is_constant else offset_ms),
        curve=fit.curve,
        chance=needed_peak(test.threshold, model.levels_s[0], test.kind),
        window_times_s=times_s,
        window_offsets_ms=1000 * (offsets_s - lead_s),
        searched_ms=(1000 * float(fit.lags_s[0]), 1000 * float(fit.lags_s[-1])),
        evidence_s=evidence_s,
    )


def _disagreement(test: LinkTest, other: LinkTest) -> str:
    """The other kind's offset in words, if it is clear and differs nearly throughout."""
    times_s = window_times_s(test.parts)
    own_s, other_s = (each.fit.model(times_s) - each.lead_s for each in (test, other))
    differs = np.quantile(np.abs(own_s - other_s), 0.2) > SAME_S and not other.fit.rivals_s
    return describe(1000 * float(np.median(other_s))) if differs else ""


def _doubt(fit: OffsetFit, is_linked: bool) -> str:
    if not is_linked:
        searched = f"from {fit.lags_s[-1]:.1f} s early to {fit.lags_s[-1]:.1f} s late"
        return f"Nothing visible moves with the sound more than chance would, {searched}."
    if fit.is_contested:
        return "The offset seems to change during the clip, but the picture does not show clearly how."
    return ""


def _clear_windows(parts: list[Evidence], model: OffsetModel) -> tuple[np.ndarray, np.ndarray, Spans]:
    """The times and own offsets of the windows with a clear peak, and the spans that bear the model out."""
    near, times_s = lags_within(FAR_JUMP_S), window_times_s(parts)
    lags_s, evidence = lags_to_s(near), np.concatenate([part.by_window(model, near) for part in parts])
    evidence = evidence - log_sum_exp(evidence)[:, None] + np.log(len(lags_s))
    agrees = evidence[:, np.abs(lags_s) < SAME_S / 2].max(axis=1) > CLEAR_WINDOW
    apart_s = np.where(agrees, window_nudges(parts, model)[0], lags_s[evidence.argmax(axis=1)])
    clear = np.flatnonzero(agrees | (evidence.max(axis=1) > 3 * CLEAR_WINDOW))
    clear = clear[np.argsort(times_s[clear])]
    spans_s = np.concatenate([part.windows_s for part in parts])[agrees] + np.array([0, 1e-3])
    return times_s[clear], (model(times_s) + apart_s)[clear], merged(map(tuple, spans_s.round(3).tolist()))
