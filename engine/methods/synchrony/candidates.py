"""The sources of a turn, one by one: take the best, remove what it explains, and test again."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.hearing import Hearing
from engine.methods.synchrony.chance import over_lags
from engine.methods.synchrony.matching import Matcher, log_sum_exp
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.sounding import Echo, fit_echo
from engine.methods.synchrony.turns import OWN_LAG_ODDS, OWN_LAGS_S, Turn

MOST_CANDIDATES = 4
SHORTLIST = 400
OBJECT_PX = 30.0
LEFTOVER = 0.08  # a strong source is never wholly explained, and what is left of it must not pass for another
DOUBTFUL_MOUTH = 0.008  # the prior odds of a poor face, with a sound that is unlike a voice
COUPLED = 6.0
COUPLED_SHARE, SHAKEN_SHARE = 0.3, 0.5  # of a place's own match with the sound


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
        best = _plainest_mouth(places, own, _mouth_or_point(places, own, each))
        lag = int(np.argmax(scores[:, best] + np.log(OWN_LAG_ODDS)))
        near = _on_same_part(places, best)
        core = np.flatnonzero(near)[np.argsort(-each[near])[:4]]
        echo = fit_echo(places[core], heard[lag])
        # The stick, the drum and their shadows are one source. They follow its motion as they follow the
        # sound, which a second player does not. Another mouth must follow it far more closely.
        shifted = np.stack([np.roll(echo.predicted, step, axis=0) for step in range(-2, 3)])
        coupling = Matcher(places, echo.predicted).scores(shifted).max(axis=0)
        shake = 2 * max(0, np.median(coupling))  # what every place shares comes from the camera
        coupling /= 1 + 2 * (places.is_mouth & places.is_mouth[best])
        belongs = near | (coupling > np.maximum(shake + COUPLED, COUPLED_SHARE * own))
        members = np.flatnonzero(belongs)
        members = members[np.argsort(members != best, kind="stable")]
        evidence = float(turn.chance.discounted(log_sum_exp(each[belongs])))
        if candidates and evidence > 0:
            evidence /= 1 + LEFTOVER * max(0, candidates[0].evidence)
        candidates.append(
            Candidate(turn.frames, numbers[members], own[members], evidence, len(candidates), echo)
        )
        heard = echo.removed_from(heard)
        # What the source merely shakes is no part of it, but no further source either.
        left = np.flatnonzero(~belongs & (coupling <= np.maximum(COUPLED, SHAKEN_SHARE * own)))
        left = left[np.argsort(-each[left])[:SHORTLIST]]
        numbers, places = numbers[left], places[left]
    return candidates


def _mouth_or_point(places: Places, own: np.ndarray, each: np.ndarray) -> int:
    """The best place or, where a face lies there, whichever of its mouth and the points on it stands for it.

    On a talker the best point may be the chin or the collar, but the close look does about as well. On a
    drum that only looks like a face, it does worse. The plainer the face, the more is forgiven.
    """
    best = int(each.argmax())
    is_point, distances_px, sides_px = (
        ~places.is_mouth,
        places.distances_px(best),
        places.face_px.mean(axis=1),
    )
    rivals = (distances_px < 0.8 * np.maximum(sides_px, sides_px[best]).clip(20)) & (
        is_point != is_point[best]
    )
    if not rivals.any():
        return best
    rival = int(np.argmax(np.where(rivals, own, -np.inf)))
    mouth, point = (rival, best) if is_point[best] else (best, rival)
    plain = min(places.plainness[mouth], 1)
    if (plain == 0 or places.prior[mouth] < DOUBTFUL_MOUTH) and _matches_beyond_face(places, own, mouth):
        return point
    allowed = (1.15 + 0.45 * plain**2) * own[mouth] + 1 + 5 * plain
    return mouth if own[point] < allowed and (mouth == best or each[mouth] > 0) else point


def _matches_beyond_face(places: Places, own: np.ndarray, mouth: int) -> bool:
    """Whether what passed for a mouth is part of something larger, such as a dog's muzzle."""
    distances_px = places.distances_px(mouth)
    beyond = ~places.is_mouth & (distances_px > places.face_px[mouth].mean()) & (distances_px < 2 * OBJECT_PX)
    return bool(np.count_nonzero(own[beyond] > 0.6 * own[mouth]) >= 3)


def _plainest_mouth(places: Places, own: np.ndarray, best: int) -> int:
    """Of the mouths that are the best one seen in other ways, that which tells its face's outline best."""
    if not places.is_mouth[best]:
        return best
    around = places.distances_px(best) < 0.5 * places.face_px.mean(axis=1)
    same = np.flatnonzero(around & (own >= min(own[best], own[best] / 2)))
    return int(max(same, key=lambda mouth: (places.plainness[mouth], own[mouth])))


def _on_same_part(places: Places, best: int) -> np.ndarray:
    is_point = ~places.is_mouth
    if is_point[best]:
        return places.distances_px(best) < np.where(is_point, OBJECT_PX, OBJECT_PX / 2)
    return places.distances_px(best) < np.where(is_point, 1.0, 0.5) * places.face_px[best].mean()
