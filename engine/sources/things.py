"""The things in a view that keep time with the sound: take the best, remove what it explains, and repeat."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.audio.features import LEVEL_SLOPE, AudioFeatures, lagged
from engine.scoring.points import (
    CORRELATIONS,
    WITH_LIPS,
    Baseline,
    Correlation,
    PointScorer,
    heard_at,
    surrogates,
)
from engine.series import standardized
from engine.sources.merging import merge_into_better
from engine.sources.prediction import PredictedAudio, predict_audio
from engine.sources.turns import OWN_LAGS, best_own_lag, over_own_lags, split_into_turns, timbre_changes
from engine.vision.points import ACTIVITY, BRIGHTNESS, Points

MOST_PER_TURN = 4
CORE_POINTS = 4
HEARD_AGAIN = 3.0  # in evidence
TOGETHER_ODDS = 0.1  # the prior odds that a thing is heard while a clearer one is
PART_PX = 30.0
COUPLED = 6.0  # the evidence from which a point is taken to follow a thing's motion
COUPLED_SHARE, SHAKEN_SHARE = 0.3, 0.5  # of the point's own match with the sound
LEFTOVER = 0.08  # a strong source is never wholly explained, and what is left of it must not pass for another
IN_STEP = 0.35  # the correlation from which two groups of points are one thing
CONNECTED = 0.4  # of the motion at the weaker end
GRAPHIC = 0.68  # the correlation with the level from which a brightness may be drawn from the sound
IMPULSIVE = 6.5  # the kurtosis of the level's slope: speech and music stay below it


@dataclass(frozen=True, eq=False)
class Thing:
    """Points that move together and with the sound, over the T frames of a view.

    Attributes
    ----------
    best, scores : its best point, and (P,) each point's match, 0 for those that are no part of it.
    evidence : (T,) for it being a source, turn by turn; −inf in the turns in which it was not found.
    on : (T,) the probability that it is heard.
    motion : (T,) the onsets that it predicts.
    """

    best: int
    scores: np.ndarray
    evidence: np.ndarray
    on: np.ndarray
    motion: np.ndarray


def find_things(
    points: Points,
    heard_s: np.ndarray,
    rate_hz: float,
    audio: AudioFeatures,
    talking: np.ndarray,
    is_voice: bool,
) -> list[Thing]:
    """The likeliest sources, best first, whether or not they beat chance.

    `heard_s` is (T,) when each frame is heard, and `talking` how surely a face in view is heard then.
    """
    heard, like = heard_at(audio, heard_s, OWN_LAGS), surrogates(audio, heard_s)[..., ::2]
    level = lagged(audio.series[:, LEVEL_SLOPE], audio.steps(heard_s), OWN_LAGS)
    tests = WITH_LIPS if is_voice else CORRELATIONS
    scorer, wanted = PointScorer(points, like, tests), ~_around_graphics(points, level)
    if not wanted.all() and talking.mean() < 0.5:
        # A flash or a struck skin brightens with its sound too, but at blows, or with no other source.
        rest = scorer.pooled(np.where(wanted[:, None], scorer(heard), -1e3))
        is_alone = over_own_lags(scorer.baseline(like).evidence(rest)) < COUPLED
        wanted |= bool(is_alone or np.mean(standardized(level) ** 4) > IMPULSIVE)
    turns, numbers = (
        split_into_turns(scorer, heard, like, timbre_changes(audio, heard_s)),
        np.flatnonzero(wanted),
    )
    found = [
        thing
        for frames, baseline in turns
        for thing in _in_turn(points, numbers, frames, heard[:, frames], baseline, tests, rate_hz)
    ]
    found.sort(key=lambda each: -each.evidence.max())
    things = merge_into_better(found, partial(_are_one, points, is_voice=is_voice), _joined)
    for thing, (frames, _) in itertools.product(things, turns):
        if thing.evidence.max() > HEARD_AGAIN > thing.evidence[frames].max():
            others = [each for each in things if each.evidence[frames].max() > HEARD_AGAIN]
            onsets = _onsets_of(others, len(thing.on))[frames]
            _ask_again(thing, points, frames, heard[:, frames], like[:, frames], onsets, rate_hz)
            for other in others:
                on, odds = thing.on[frames], TOGETHER_ODDS ** other.on[frames]
                thing.on[frames] = on * odds / (on * odds + 1 - on)
    # A shadow or a floor may follow one thing and then another, and so be one with neither.
    return [
        thing
        for rank, thing in enumerate(things)
        if not _repeats(thing.motion, thing.on, _onsets_of(things[:rank], len(thing.on)))
    ]


def _ask_again(
    thing: Thing,
    whole: Points,
    frames: slice,
    heard: np.ndarray,
    like: np.ndarray,
    others: np.ndarray,
    rate_hz: float,
) -> None:
    """A known thing may have lost a turn to a louder one. Asked alone, it has fewer rivals to beat.

    `others` are the onsets that the other things predict in those frames.
    """
    core = whole.during(frames)[np.argsort(-thing.scores)[:CORE_POINTS]]
    scorer = PointScorer(core, like)
    curve = scorer.baseline(like).evidence(scorer.pooled(scorer(heard)))
    if (evidence := over_own_lags(curve)) > HEARD_AGAIN:
        predicted = predict_audio(core, heard[..., best_own_lag(curve)], rate_hz)
        if not _repeats(predicted.onsets, predicted.on, others):
            thing.evidence[frames] = min(evidence, thing.evidence.max())
            thing.on[frames], thing.motion[frames] = predicted.on, predicted.onsets


def _onsets_of(things: list[Thing], count: int) -> np.ndarray:
    """(count,) what they predict together, each where it is clearly heard."""
    return sum((each.motion * each.on * (each.evidence > HEARD_AGAIN) for each in things), np.zeros(count))


def _repeats(onsets: np.ndarray, on: np.ndarray, others: np.ndarray) -> bool:
    """Whether a thing, while it is heard, predicts the onsets that others do already."""
    own, shifted = onsets * on, np.array([np.roll(others, step) * on for step in (-1, 0, 1)])
    return bool((shifted @ own > IN_STEP * np.linalg.norm(shifted, axis=1) * np.linalg.norm(own)).any())


def _around_graphics(points: Points, level: np.ndarray) -> np.ndarray:
    """(P,) the points around whatever brightens with the (T, L) level, as a meter or a waveform does."""
    correlations = np.abs(points.values(BRIGHTNESS)[:, 0] @ standardized(level)).max(axis=1) / len(level)
    distances = [distances_px(points, point) for point in np.flatnonzero(correlations > GRAPHIC).tolist()]
    return np.min([*distances, np.full(len(points), np.inf)], axis=0) < 2 * PART_PX


def _in_turn(
    whole: Points,
    numbers: np.ndarray,
    frames: slice,
    heard: np.ndarray,
    baseline: Baseline,
    tests: tuple[Correlation, ...],
    rate_hz: float,
) -> list[Thing]:
    things: list[Thing] = []
    while len(numbers) and len(things) < MOST_PER_TURN:
        points = whole.during(frames)[numbers]
        scorer = PointScorer(points, heard, tests)
        scores = scorer(heard)
        own = over_own_lags(scores)
        best = int(np.argmax(own + scorer.log_prior))
        near = distances_px(points, best) < PART_PX
        core = np.flatnonzero(near)[np.argsort(-(own + scorer.log_prior)[near])[:CORE_POINTS]]
        predicted = predict_audio(points[core], heard[..., best_own_lag(scores[best])], rate_hz)
        coupling = _coupling(points, predicted)
        shake = 2 * max(0, np.median(coupling))  # what every point shares comes from the camera
        belongs = near | (coupling > np.maximum(shake + COUPLED, COUPLED_SHARE * own))

        evidence = float(
            over_own_lags(baseline.evidence(scorer.pooled(np.where(belongs[:, None], scores, -1e3))))
        )
        if things and evidence > 0:
            evidence /= 1 + LEFTOVER * max(0, things[0].evidence.max())
        nothing = np.zeros(len(whole.frames))
        thing = Thing(
            int(numbers[best]), np.zeros(len(whole)), nothing - np.inf, nothing.copy(), nothing.copy()
        )
        thing.scores[numbers[belongs]], thing.evidence[frames] = own[belongs].clip(1e-3), evidence
        thing.on[frames], thing.motion[frames] = predicted.on, predicted.onsets
        things.append(thing)
        if evidence < 0:
            break

        heard = predicted.removed_from(heard)
        # What the source merely shakes is no part of it, but no further source either.
        numbers = numbers[~belongs & (coupling <= np.maximum(COUPLED, SHAKEN_SHARE * own))]
    return things


def distances_px(points: Points, point: int) -> np.ndarray:
    """(P,) how far each point is from one, on average."""
    paths_px = points.paths_px[:, ::8].astype(np.float32)
    return np.linalg.norm(paths_px - paths_px[point], axis=-1).mean(axis=1)


def _coupling(points: Points, predicted: PredictedAudio) -> np.ndarray:
    """(P,) A stick, its drum and their shadows follow one motion. A second player does not."""
    shifted = np.stack([np.roll(predicted.series, step, axis=1) for step in range(-2, 3)], axis=-1)
    return PointScorer(points, shifted)(shifted).max(axis=1)


def _are_one(points: Points, first: Thing, second: Thing, is_voice: bool) -> bool:
    if distances_px(points, first.best)[second.best] < PART_PX:
        return True
    if not is_voice and _are_connected(points, first.best, second.best):  # talkers sit side by side
        return True
    activity = points.values(ACTIVITY)[:, 0]
    one, other = (standardized((each.scores / each.scores.max()) ** 4 @ activity) for each in (first, second))
    return bool(max(np.mean(np.roll(one, step) * other) for step in range(-3, 4)) > IN_STEP)


def _are_connected(points: Points, first: int, second: int) -> bool:
    """Whether motion runs all the way from one point to the other, as between a player's two hands."""
    places_px = points.paths_px[:, ::8].mean(axis=1, dtype=np.float32)
    between_px = np.linspace(places_px[first], places_px[second], 9)
    near = np.linalg.norm(between_px[:, None] - places_px, axis=-1) < PART_PX / 2
    strongest = (near * points.prior).max(axis=1)
    return bool(strongest.min() > CONNECTED * strongest[[0, -1]].min())


def _joined(better: Thing, other: Thing) -> Thing:
    """In each turn, the first that was found there speaks for both."""
    own = np.isfinite(better.evidence)
    if not np.isfinite(other.evidence[~own]).any():
        return better
    series = {
        name: np.where(own, getattr(better, name), getattr(other, name))
        for name in ("evidence", "on", "motion")
    }
    return replace(better, scores=better.scores + other.scores, **series)
