"""The sources of a turn, one by one: take the best, remove what it explains, and test again."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import over_lags
from engine.methods.synchrony.matching import Matcher, pool
from engine.methods.synchrony.places import NO_FACE, Places
from engine.methods.synchrony.sounding import Echo, fit_echo
from engine.methods.synchrony.turns import OWN_LAG_ODDS, OWN_LAGS_S, Turn

MOST_CANDIDATES = 4
SHORTLIST = 400
OBJECT_PX = 30.0
LEFTOVER = 0.08  # a strong source is never wholly explained, and what is left of it must not pass for another
COUPLED = 6.0
COUPLED_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Candidate:
    """A part of the picture that keeps time with the sound during a turn.

    Attributes
    ----------
    members, scores : the numbers of the places that move with it, the best first, and each one's evidence.
    evidence : the log of how much likelier it is a source than luck.
    rank : how many were found before it in its turn.
    echo : the sound as it predicts it.
    """

    turn: slice
    members: np.ndarray
    scores: np.ndarray
    evidence: float
    rank: int
    echo: Echo


def find_candidates(places: Places, turn: Turn, hearing: Hearing, lag_s: float) -> list[Candidate]:
    """The likeliest sources near one lag, best first, whether or not they beat chance."""
    numbers, places = np.arange(len(places)), places.during(turn.frames)
    heard = hearing.at(places.times_s + lag_s + OWN_LAGS_S[:, None])
    candidates: list[Candidate] = []
    while len(places) and len(candidates) < MOST_CANDIDATES:
        matcher = Matcher(places, heard[len(heard) // 2])
        scores = matcher.scores(heard)
        own = over_lags(scores.T, OWN_LAG_ODDS)
        each = own + matcher.log_prior
        best = _mouth_if_it_matches(places, each)
        lag = int(np.argmax(scores[:, best] + np.log(OWN_LAG_ODDS)))
        near = _on_same_part(places, best)
        core = np.flatnonzero(near)[np.argsort(-each[near])[:4]]
        echo = fit_echo(places[core], heard[lag])
        # The stick, the drum and their shadows are one source. They follow its motion as they follow the
        # sound, which a second player does not. Another mouth must follow it far more closely.
        shifted = np.stack([np.roll(echo.predicted, step, axis=0) for step in range(-2, 3)])
        coupling = Matcher(places, echo.predicted).scores(shifted).max(axis=0)
        shake = 2 * max(0, np.median(coupling))  # what every place shares comes from the camera
        other_mouth = (places.face != NO_FACE) & (places.face[best] != NO_FACE)
        belongs = near | (coupling > np.maximum(shake + COUPLED, COUPLED_SHARE * own) * (1 + 2 * other_mouth))
        members = np.flatnonzero(belongs)
        members = members[np.argsort(members != _unless_no_mouth(places, best, members, own), kind="stable")]
        evidence = float(turn.chance.discounted(pool(each[belongs])))
        if candidates and evidence > 0:
            evidence /= 1 + LEFTOVER * max(0, candidates[0].evidence)
        candidates.append(
            Candidate(turn.frames, numbers[members], own[members], evidence, len(candidates), echo)
        )
        heard = echo.removed_from(heard)
        left = np.flatnonzero(~belongs)
        left = left[np.argsort(-each[left])[:SHORTLIST]]
        numbers, places = numbers[left], places[left]
    return candidates


def _distances_px(places: Places, place: int) -> np.ndarray:
    paths_px = places.paths_px[:, ::8]
    return np.linalg.norm(paths_px - paths_px[place], axis=-1).mean(axis=1)


def _mouth_if_it_matches(places: Places, each: np.ndarray) -> int:
    """The best place. On a talker that is often the chin or the collar, and the mouth then stands for it."""
    best = int(each.argmax())
    beside = (_distances_px(places, best) < 0.6 * places.face_px.mean(axis=1)) & (
        each > max(0.3 * each[best], 0)
    )
    return int(np.argmax(np.where(beside, each, -np.inf))) if beside.any() else best


def _unless_no_mouth(places: Places, best: int, members: np.ndarray, own: np.ndarray) -> int:
    """The best place, or the best point if a "mouth" is only one of many parts that match as well."""
    points = members[(places.face[members] == NO_FACE) & (own[members] > 0.6 * own[best])]
    if places.face[best] == NO_FACE or len(points) == 0:
        return best
    off_face = _distances_px(places, best)[points] > 0.8 * places.face_px[best].mean()
    return int(points[own[points].argmax()]) if off_face.mean() > 0.4 and off_face.sum() > 4 else best


def _on_same_part(places: Places, best: int) -> np.ndarray:
    is_point = places.face == NO_FACE
    if is_point[best]:
        return is_point & (_distances_px(places, best) < OBJECT_PX)
    return _distances_px(places, best) < np.where(is_point, 1.0, 0.5) * places.face_px[best].mean()
