"""The sync stage: is there a link at all, which kind of candidate decides, and how sure is its offset."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.audio.features import RATE_HZ
from engine.results import Offset
from engine.results.spans import Spans, merged
from engine.scoring.calibration import Kind, calibration
from engine.scoring.evidence import Evidence, Offsets, in_sync, lags_to_s
from engine.scoring.stage import ClipEvidence
from engine.scoring.voice import voice_probability
from engine.series import log_sum_exp
from engine.sync.fit import SAME_S, OffsetFit, fit_offset
from engine.sync.model import FAR_JUMP_S, OffsetModel, usual_prior
from engine.sync.refine import refine_levels, window_nudges, window_times_s
from engine.sync.verdict import BROADCAST, describe

CLEAR_WINDOW = 1.0  # the evidence from which a window bears an offset out
SUSPECT_FACE = 10  # times the false-alarm rate: a face that matches so well is not overruled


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
    audio, fitted = evidence.audio, calibration()
    audio = audio if end_s is None else audio.until(end_s)
    duration_s, lags_s = audio.end_s - audio.start_s, lags_to_s(evidence.lags)
    searched_ms = (1000 * float(lags_s[0]), 1000 * float(lags_s[-1]))
    fits = {
        kind: fit_offset(parts, audio, evidence.lags, fitted.leads_s[kind])
        for kind, parts in evidence.parts.items()
        if parts
    }
    if not fits:
        doubt = "It shows no face, and no view lasts for the second that a test needs."
        return Measurement(False, in_sync, in_sync, Offset(method, None, False, score=0, doubt=doubt))

    # The two tests share the false-alarm rate, and the sound says how.
    voice = voice_probability(audio, audio.start_s, audio.end_s)
    odds = {kind: {"face": 0.1 + 0.8 * voice, "object": 0.9 - 0.8 * voice}[kind] for kind in fits}
    shares = {kind: each / sum(odds.values()) / tries for kind, each in odds.items()}
    p_values = {
        kind: fitted.nulls[kind].p_value(fit.evidence, duration_s) / shares[kind]
        for kind, fit in fits.items()
    }
    # A graphic can follow the sound, wherever that is. Lips cannot.
    kind: Kind = (
        "face" if p_values.get("face", 1) <= false_alarm_rate else min(p_values, key=p_values.__getitem__)
    )
    fit, parts, p_value = fits[kind], evidence.parts[kind], min(1.0, *p_values.values())
    lead_s = fitted.leads_s[kind]

    model, errors_s = refine_levels(parts, fit.model)
    pieces = model.pieces(audio.end_s, lead_s)
    longest = int(np.argmax([piece.end_s - piece.start_s for piece in pieces]))
    offset_ms = round((pieces[longest].start_offset_ms + pieces[longest].end_offset_ms) / 2, 1)
    reach_ms = 1000 * math.hypot(2 * errors_s[longest], fitted.lead_spreads_s[kind])
    is_linked, others = p_value <= false_alarm_rate, {}
    for other in fits.keys() - {kind}:
        times_s = fit.windows.times_s
        own_s = fits[other].model(times_s) - fitted.leads_s[other]
        if np.median(np.abs(own_s - model(times_s) + lead_s)) > SAME_S and not fits[other].rivals_s:
            others[other] = describe(1000 * float(np.median(own_s)))
    notes: tuple[str, ...] = ()
    doubt = _doubt(fit, is_linked, lags_s[-1])
    if "object" in others and p_values["object"] <= false_alarm_rate:
        notes = (
            f"The face decides. Something else, such as a level meter, has the sound {others['object']}.",
        )
    elif "face" in others and p_values["face"] <= SUSPECT_FACE * false_alarm_rate and voice > 0.5:
        doubt = (
            doubt
            or f"The lips fit the sound as {others['face']}, and something else as {describe(offset_ms)}."
        )

    peak_share = float(usual_prior(np.array(model.levels_s[0]), lead_s)) * 4 * evidence.lags.step / RATE_HZ
    window_times_s, window_offsets_s, evidence_s = _clear_windows(parts, fit, model)
    offset = Offset(
        method,
        offset_ms,
        confident=not (doubt or fit.rivals_s),
        interval_ms=(round(offset_ms - reach_ms, 1), round(offset_ms + reach_ms, 1)),
        rivals_ms=tuple(round(offset_ms + 1000 * each_s, 1) for each_s in fit.rivals_s if is_linked),
        pieces=pieces,
        lags_ms=1000 * (lags_s - lead_s) if model.is_constant else offset_ms + 1000 * lags_s,
        curve=fit.curve,
        chance=fitted.nulls[kind].threshold(false_alarm_rate * shares[kind], duration_s)
        - math.log(peak_share),
        window_times_s=window_times_s,
        window_offsets_ms=1000 * (window_offsets_s - lead_s),
        notes=notes,
        score=round(-math.log10(p_value), 2) + 0.0,
        searched_ms=searched_ms,
        evidence_s=evidence_s if is_linked else (),
        doubt=doubt,
    )
    if not (offset.confident or (is_linked and not model.is_constant)):
        return Measurement(is_linked, OffsetModel(audio.start_s, (fit.usual_lag_s,)), in_sync, offset)
    delay = replace(model, levels_s=tuple(level_s - lead_s for level_s in model.levels_s))
    return Measurement(is_linked, model, delay if BROADCAST.is_surely_missed(offset) else in_sync, offset)


def _doubt(fit: OffsetFit, is_linked: bool, reach_s: float) -> str:
    if not is_linked:
        searched = f"from {reach_s:.1f} s early to {reach_s:.1f} s late"
        return f"Nothing visible moves with the sound more than chance would, {searched}."
    if fit.is_contested:
        return "The offset seems to change during the clip, but the picture does not show clearly how."
    return ""


def _clear_windows(
    parts: list[Evidence], fit: OffsetFit, model: OffsetModel
) -> tuple[np.ndarray, np.ndarray, Spans]:
    """The times and own offsets of the windows with a clear peak, and the spans that bear the model out."""
    order = np.argsort(window_times_s(parts))
    lags_s, times_s = fit.windows.lags_s, fit.windows.times_s
    near = np.abs(lags_s) <= FAR_JUMP_S
    evidence, lags_s = fit.windows.relative_to(model)[:, near], lags_s[near]
    evidence = evidence - log_sum_exp(evidence)[:, None] + np.log(len(lags_s))
    agrees = evidence[:, np.abs(lags_s) < SAME_S / 2].max(axis=1) > CLEAR_WINDOW
    apart_s = np.where(agrees, window_nudges(parts, model)[0][order], lags_s[evidence.argmax(axis=1)])
    clear = agrees | (evidence.max(axis=1) > 3 * CLEAR_WINDOW)
    spans_s = np.concatenate([part.windows_s for part in parts])[order][agrees] + np.array([0, 1e-3])
    return times_s[clear], (model(times_s) + apart_s)[clear], merged(map(tuple, spans_s.round(3).tolist()))
