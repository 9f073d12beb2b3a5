"""One offset model for a whole clip, from one kind of candidate: constant, unless another is better."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.audio.features import RATE_HZ, AudioFeatures
from engine.scoring.calibration import Kind, calibration
from engine.scoring.evidence import Evidence, combined, in_sync, lags_to_s, lags_within
from engine.series import log_sum_exp
from engine.sync.model import OffsetModel, in_sync_log_prior, suspected_prior, usual_prior
from engine.sync.refine import place_jumps, regress_drift, window_times_s
from engine.sync.search import EvidenceMap, best_path, propose, simplified

SHORTEST_CHANGING_S = 8.0  # a shorter clip is given a constant offset
CLEAR_LEAD = 2.5  # in evidence, over any model that says something else
RHYTHM_SHARE = 0.25  # a strict beat's peaks differ by up to this share, through the clip's ends
LONGEST_BAR_S = 4.0
SAME_S = 0.2  # offsets this close are one peak
MOST_RIVALS = 6
TEMPER = 0.4
# In evidence. A few blows can meet a few unrelated sounds at some lag; syllables seldom do.
OUT_OF_SYNC_COSTS, AMBIGUITY_COST = {"face": 1.0, "object": 2.0}, 2.0


@dataclass(frozen=True, eq=False)
class OffsetFit:
    """
    Attributes
    ----------
    model : the best for a clip that may well be out of sync.
    usual_lag_s : the best constant offset for a clip that is probably in sync.
    evidence : for a link at any offset; the statistic that the null distribution is of.
    curve : (L,) the evidence at `lags_s`: as an offset for a constant model, else for the model moved by it.
    rivals_s : how far from the model lie other offsets that fit nearly as well.
    is_contested : whether a model with other changes fits nearly as well.
    """

    model: OffsetModel
    usual_lag_s: float
    evidence: float
    lags_s: np.ndarray
    curve: np.ndarray
    rivals_s: tuple[float, ...]
    is_contested: bool = False


def fit_offset(
    parts: Sequence[Evidence], audio: AudioFeatures, lags: range, kind: Kind, *, may_change: bool = True
) -> OffsetFit:
    lags_s, duration_s = lags_to_s(lags), audio.end_s - audio.start_s
    curve, prior = combined([part.curve for part in parts]), np.log(suspected_prior(lags_s))
    rivals_s = _rivals_s(lags_s, curve, prior)
    constant = OffsetModel(audio.start_s, (float(lags_s[np.argmax(curve + prior)]),))
    fit = OffsetFit(
        constant,
        float(lags_s[np.argmax(curve + np.log(usual_prior(lags_s, calibration().leads_s[kind])))]),
        _link_evidence(lags_s, curve, kind, is_ambiguous=bool(rivals_s)),
        lags_s,
        curve,
        rivals_s,
    )
    if not may_change or duration_s < SHORTEST_CHANGING_S:
        return fit

    order = np.argsort(times_s := window_times_s(parts))
    by_window = np.concatenate([part.by_window(in_sync, lags) for part in parts])[order]
    windows = EvidenceMap(audio.start_s, duration_s, times_s[order], lags_s, by_window)
    changing = (_settled(parts, windows, each, audio) for each in set(propose(windows, CLEAR_LEAD + 1)))
    models = [constant, *(each for each in changing if not each.is_constant)]
    worths = [_worth(parts, each, duration_s) for each in models]
    model, best = models[int(np.argmax(worths))], max(worths)
    is_contested = any(
        worth > best - CLEAR_LEAD and _disagree(each, model, times_s)
        for each, worth in zip(models, worths, strict=True)
    )
    if model is constant:
        return replace(fit, is_contested=is_contested)

    relative, pieces = windows.relative_to(model), model.piece_at(windows.times_s)
    is_contested |= any(
        _rivals_s(lags_s, relative[pieces == each].sum(axis=0), prior) for each in set(pieces)
    )
    curve, evidence = relative.sum(axis=0), max(fit.evidence, best - OUT_OF_SYNC_COSTS[kind])
    return OffsetFit(
        model, fit.usual_lag_s, evidence, lags_s, curve, _rivals_s(lags_s, curve, prior), is_contested
    )


def needed_peak(evidence: float, lag_s: float, kind: Kind) -> float:
    """How high a peak of the usual width must be at a lag, to give that much evidence for a link."""
    lag, width_s = np.array(lag_s), SAME_S / 2
    synced = -(in_sync_log_prior(lag, calibration().leads_s[kind]) + np.log(width_s)) / TEMPER
    return evidence + float(min(synced, OUT_OF_SYNC_COSTS[kind] - np.log(suspected_prior(lag) * width_s)))


def _link_evidence(lags_s: np.ndarray, curve: np.ndarray, kind: Kind, *, is_ambiguous: bool) -> float:
    """For a clip that is in sync, or for one that is not, whichever is stronger.

    Near sync the curve is tempered, so that a broad rise counts for more than one of chance's narrow peaks.
    """
    near = in_sync_log_prior(lags_s, calibration().leads_s[kind])
    synced = (log_sum_exp(TEMPER * curve + near) - log_sum_exp(near)) / TEMPER
    anywhere = log_sum_exp(curve + np.log(suspected_prior(lags_s) * (lags_s[1] - lags_s[0])))
    return float(max(synced, anywhere - OUT_OF_SYNC_COSTS[kind] - AMBIGUITY_COST * is_ambiguous))


def _settled(
    parts: Sequence[Evidence], windows: EvidenceMap, model: OffsetModel, audio: AudioFeatures
) -> OffsetModel:
    """A path through the windows with its drift measured, and traced again along that drift."""
    for _ in range(3):
        rough, model = model, regress_drift(parts, model)
        if not model.jumps_s or abs(model.drift - rough.drift) * windows.duration_s < SAME_S / 4:
            break
        model = best_path(windows, model.drift)[1]
    return place_jumps(parts, simplified(model, audio.end_s), audio)


def _worth(parts: Sequence[Evidence], model: OffsetModel, duration_s: float) -> float:
    """The log of the model's prior probability times its likelihood ratio."""
    nudges = lags_within(0.06)
    near = combined([part.along(model, nudges) for part in parts])
    prior = suspected_prior(np.array(model.levels_s[0])) * nudges.step / RATE_HZ
    return float(log_sum_exp(near) + np.log(prior) - model.penalty(duration_s))


def _disagree(one: OffsetModel, other: OffsetModel, times_s: np.ndarray) -> bool:
    return bool(np.mean(np.abs(one(times_s) - other(times_s)) > 0.75 * SAME_S) > 0.12)


def _rivals_s(lags_s: np.ndarray, curve: np.ndarray, log_prior: np.ndarray) -> tuple[float, ...]:
    """The other peaks that fit nearly as well as the best, the likeliest first."""
    odds = curve + log_prior
    best = int(odds.argmax())
    within_bars = np.abs(lags_s - lags_s[best]) < LONGEST_BAR_S
    close = np.flatnonzero(
        odds >= odds[best] - np.maximum(CLEAR_LEAD, RHYTHM_SHARE * curve[best] * within_bars)
    )
    peaks_s = [lags_s[best]]
    for lag_s in lags_s[close[np.argsort(-odds[close])]]:
        if len(peaks_s) <= MOST_RIVALS and np.abs(peaks_s - lag_s).min() > SAME_S:
            peaks_s.append(lag_s)
    return tuple(float(each - peaks_s[0]) for each in peaks_s[1:])
