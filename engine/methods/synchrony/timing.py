"""From each shot's evidence over lags to the clip's offset: how much, how sure, and whether it changes."""

from __future__ import annotations

import itertools
import math

import numpy as np

from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import combined_p, surprise
from engine.methods.synchrony.search import JITTER_S, LagSearch, anywhere_prior, blurred_over_lags
from engine.methods.synchrony.timing_course import fit_course
from engine.methods.synchrony.timing_evidence import (
    Course,
    Witnesses,
    credited,
    evidence_along,
    sharpened,
    window_evidence,
    window_nudges,
    window_times,
)
from engine.results import Offset, OffsetPiece

PEAK_WIDTH_S = 0.21
CLEAR_LEAD = 2.0  # the log of how much better than any other peak the best must fit
# A strict beat's peaks differ by up to this share, through the clip's ends and where the lags happen to fall.
RHYTHM_SHARE = 0.18
MOST_RIVALS = 6
SOURCE_SPREAD_S = 0.011  # however clear the match, a thing's movement marks its sound no better than this
CLEAR_WINDOW = 2.0


def time_the_sound(searches: list[LagSearch], hearing: Hearing, false_alarm_rate: float) -> Offset:
    """`offset_ms` is the offset in the middle of the longest piece, and the curve is drawn around it."""
    lags_s, shots = searches[0].lags_s, [Witnesses(search, hearing) for search in searches]
    prior = anywhere_prior(lags_s)
    curve = np.sum([credited(search.curve) for search in searches], axis=0)
    best = int(np.argmax(blurred_over_lags(curve, lags_s) + np.log(prior)))
    constant = Course((float(lags_s[best]),))
    course, errors_s = sharpened(shots, fit_course(shots, constant, lags_s))
    pieces = _pieces(course, hearing)
    longest = int(np.argmax([piece.end_s - piece.start_s for piece in pieces]))
    offset_ms = (pieces[longest].start_offset_ms + pieces[longest].end_offset_ms) / 2

    if course.drift or course.jumps_s:  # to be chosen, it has beaten chance by far
        linked, curve, best = True, evidence_along(shots, course, lags_s), len(lags_s) // 2
        lags_ms = offset_ms + 1000 * lags_s
    else:
        linked = combined_p([search.surprise(prior) for search in searches]) <= false_alarm_rate
        lags_ms = 1000 * lags_s
    rivals = _rivals(lags_s, blurred_over_lags(curve, lags_s), prior, best)
    reach_ms = 2000 * math.hypot(errors_s[longest], SOURCE_SPREAD_S)
    window_times_s, window_offsets_s = _clear_windows(shots, course, lags_s)
    return Offset(
        "synchrony",
        round(offset_ms, 1),
        confident=linked and not rivals,
        interval_ms=(round(offset_ms - reach_ms, 1), round(offset_ms + reach_ms, 1)),
        rivals_ms=tuple(round(offset_ms + float(lags_ms[k] - lags_ms[best]), 1) for k in rivals if linked),
        pieces=pieces,
        lags_ms=lags_ms,
        curve=curve,
        chance=_chance_level(lags_s, prior, best, searches, false_alarm_rate),
        window_times_s=window_times_s,
        window_offsets_ms=1000 * window_offsets_s,
    )


def _pieces(course: Course, hearing: Hearing) -> tuple[OffsetPiece, ...]:
    spans_s = itertools.pairwise([hearing.start_s, *course.jumps_s, float(hearing.times_s[-1])])
    return tuple(
        OffsetPiece(*span_s, *(round(1000 * (level_s + course.drift * end_s), 1) for end_s in span_s))
        for span_s, level_s in zip(spans_s, course.levels_s, strict=True)
    )


def _rivals(lags_s: np.ndarray, curve: np.ndarray, prior: np.ndarray, best: int) -> list[int]:
    """The other peaks that fit nearly as well as the best, the likeliest first."""
    odds = curve + np.log(prior)
    least = odds[best] - max(CLEAR_LEAD, RHYTHM_SHARE * curve[best])
    peaks = [best]
    for index in np.argsort(-odds).tolist():
        if odds[index] < least or len(peaks) > MOST_RIVALS:
            break
        if np.abs(lags_s[peaks] - lags_s[index]).min() > PEAK_WIDTH_S:
            peaks.append(index)
    return peaks[1:]


def _chance_level(
    lags_s: np.ndarray, prior: np.ndarray, best: int, searches: list[LagSearch], rate: float
) -> float:
    """About how high a peak at the best lag must be to count as a link; more shots have more luck."""
    levels = np.linspace(0, 30, 301)
    needed = np.interp(
        -math.log(rate), surprise(levels, max(each.witnesses.duration_s for each in searches)), levels
    )
    peak_share = prior[np.abs(lags_s - lags_s[best]) < 1.5 * JITTER_S].sum() / prior.sum()
    return float(credited(needed - np.log(peak_share)) + 1.5 * (math.sqrt(len(searches)) - 1))


def _clear_windows(
    shots: list[Witnesses], course: Course, lags_s: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The times and own offsets of the windows that have a clear peak, on the course or off it."""
    times_s, evidence = window_times(shots), window_evidence(shots, course, lags_s)
    peaks_s = lags_s[(evidence + np.log(anywhere_prior(lags_s))).argmax(axis=1)]
    from_course_s = np.where(np.abs(peaks_s) < 2 * JITTER_S, window_nudges(shots, course)[0], peaks_s)
    clear = evidence.max(axis=1) > CLEAR_WINDOW
    return times_s[clear], (course.at(times_s) + from_course_s)[clear]
