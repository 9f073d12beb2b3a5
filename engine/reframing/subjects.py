"""Whom a window can show in one shot, and whom it shows when."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.reframing.shots import ShotSummary
from engine.results import Face, Location, Source
from engine.results.lanes import label_of
from engine.results.maps import nearest_indices
from engine.results.spans import close_gaps, merged, runs, spans_to_flags

LEAD_S = 0.12  # an editor cuts just before the next voice starts
LOST_S = 1.0  # a head that is missed for this long has only turned away
SHORTEST_S = 0.8
MOST_FACES = 16  # of a crowd, in one shot
STEP_S = 0.08

# The choice maximises the seconds in which what sounds is shown. These weigh against one such second.
CUT_COST = 0.2
STACK_COST = 0.07  # a second: two are stacked when there would be a cut every three seconds
PAIR_COST = 0.02
LAST_HEARD_GAIN = 0.01
UNKNOWN_COST = 0.5
UNSEEN_COST = 3.0


@dataclass(frozen=True, eq=False)
class Subject:
    """Something to frame, over the T frames of a shot.

    Attributes
    ----------
    boxes : (T, 2, 2) normalized corners, with no gaps.
    seen, sounding : (T,) bool.
    standing : what it is worth to show it for a second while nothing sounds.
    """

    name: str
    boxes: np.ndarray
    seen: np.ndarray
    sounding: np.ndarray
    is_face: bool
    standing: float


def subjects_in(shot: ShotSummary, location: Location) -> list[Subject]:
    """The sources and faces that the shot shows, and last its busiest place, which is always there."""
    times_s = np.array(shot.times_s)
    edges_s = np.array([-np.inf, *location.cuts_s, np.inf]) - 1e-4
    after = np.searchsorted(edges_s, (times_s[0] + times_s[-1]) / 2)

    def within(known: Source | Face) -> slice:
        """Only boxes from between the same cuts count: the nearest in time may belong to the next shot."""
        return slice(*np.searchsorted(known.times_s, edges_s[after - 1 : after + 1]))

    def presence(face: Face) -> float:
        return float(np.nansum(np.ptp(face.boxes[within(face), 1::2], axis=1)))

    faces = heapq.nlargest(MOST_FACES, location.silent_faces, presence)
    known: list[Source | Face] = [*location.sources, *faces, *filter(None, [location.guess])]
    subjects = [_subject(each, within(each), times_s, each is location.guess) for each in known]
    place, always = shot.busiest()[:, None], np.ones(len(times_s), bool)
    busiest = Subject(
        "Main subject", place + np.array([[-0.15], [0.15]]), always, ~always, False, -UNKNOWN_COST
    )
    return [*filter(None, subjects), busiest]


def _subject(known: Source | Face, own: slice, times_s: np.ndarray, is_guess: bool) -> Subject | None:
    own_s, boxes = known.times_s[own], known.boxes[own]
    found = np.isfinite(boxes).all(axis=1)
    if not found.any():
        return None
    rate_hz = (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3)
    seen = close_gaps(found[nearest_indices(own_s, times_s)], LOST_S * rate_hz)
    boxes = (
        np.clip(boxes[found][nearest_indices(own_s[found], times_s)], 0, 1).reshape(-1, 2, 2).astype(float)
    )
    is_face = isinstance(known, Face) or known.kind == "face"
    # The main face of a shot is large, and near the middle.
    prominence = np.mean(np.ptp(boxes[:, :, 1], axis=1) * (1 - np.abs(boxes[:, :, 0].mean(axis=1) - 0.5)))
    if isinstance(known, Face) or is_guess:
        standing = prominence * LAST_HEARD_GAIN / 10 - (0 if is_face else UNKNOWN_COST / 2)
        return Subject(
            "Main face" if is_face else "Main subject", boxes, seen, np.zeros_like(seen), is_face, standing
        )
    near_s = (span for span in known.spans_s if span[0] - LEAD_S <= times_s[-1] and span[1] > times_s[0])
    sounding = spans_to_flags(merged((start_s - LEAD_S, end_s) for start_s, end_s in near_s), times_s)
    return Subject(label_of(known), boxes, seen, sounding & seen, is_face, prominence * LAST_HEARD_GAIN / 10)


def choose(
    subjects: Sequence[Subject],
    times_s: np.ndarray,
    fit_together: Callable[[Subject, Subject], bool],
    stack: bool,
) -> Iterator[tuple[slice, tuple[Subject, ...]]]:
    """Runs of frames, each with the one or two subjects to show in it."""
    heard = [each for each in subjects if each.sounding.any()]
    options: list[tuple[tuple[Subject, ...], float]] = [((each,), 0.0) for each in subjects]
    for pair in itertools.combinations(heard, 2):
        if (fits := fit_together(*pair)) or stack:
            options.append((pair, PAIR_COST if fits else STACK_COST))
    last_heard = _last_heard(heard, len(times_s))
    gains = np.array(
        [
            np.any([each.sounding for each in shown], axis=0)
            + max(each.standing for each in shown)
            + sum(LAST_HEARD_GAIN * (last_heard == heard.index(each)) for each in shown if each in heard)
            - UNSEEN_COST * ~np.all([each.seen for each in shown], axis=0)
            - cost
            for shown, cost in options
        ],
        np.float32,
    )
    steps = nearest_indices(times_s, np.arange(times_s[0], times_s[-1] + STEP_S / 2, STEP_S))
    path = _best_path(gains[:, steps].T * np.float64(STEP_S), round(SHORTEST_S / STEP_S))
    chosen = path[nearest_indices(times_s[steps], times_s)]
    edges = [0, *(np.flatnonzero(np.diff(chosen)) + 1).tolist(), len(chosen)]
    return ((slice(first, stop), options[chosen[first]][0]) for first, stop in itertools.pairwise(edges))


def _last_heard(heard: Sequence[Subject], count: int) -> np.ndarray:
    """(T,) the index of the one who began last of those who sound. Pauses go to the one before them."""
    latest = np.full(count, -1)
    for start, stop, index in sorted(
        (*run, k) for k, each in enumerate(heard) for run in runs(each.sounding)
    ):
        latest[start:stop] = index
    sounding = latest >= 0
    return latest[np.maximum.accumulate(np.where(sounding, np.arange(count), sounding.argmax()))]


def _best_path(gains: np.ndarray, shortest: int) -> np.ndarray:
    """(T,) by Viterbi's algorithm, the options that gain most of (T, S), in runs of `shortest` or more."""
    totals = np.vstack([np.zeros(gains.shape[1]), gains.cumsum(axis=0)])
    best, entered = totals.copy(), np.zeros(totals.shape, bool)  # row t is about the first t steps
    for t in range(2 * shortest, len(totals)):
        staying = best[t - 1] + gains[t - 1]
        entering = best[t - shortest].max() - CUT_COST + totals[t] - totals[t - shortest]
        entered[t] = entering > staying
        best[t] = np.maximum(staying, entering)
    path, t = np.empty(len(gains), int), len(gains)
    option = best[t].argmax()
    while t:
        first = t - (shortest if entered[t, option] else 1)
        path[first:t] = option
        option, t = best[first].argmax() if entered[t, option] else option, first
    return path
