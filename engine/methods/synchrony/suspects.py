"""The objects of a shot that may be sources: the turns' candidates, joined where they are one object."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.features.evening import smooth, standardised
from engine.features.hearing import Hearing
from engine.methods.synchrony.candidates import OBJECT_PX, Candidate, find_candidates
from engine.methods.synchrony.chance import TAIL_SCALE
from engine.methods.synchrony.places import NO_FACE, Places
from engine.methods.synchrony.turns import Turn

IN_STEP = 0.35  # the correlation from which two places belong to one object
EVEN_ODDS = 2.0  # the evidence at which a candidate is as likely a source as not


@dataclass(frozen=True, eq=False)
class Suspect:
    """One object over a whole shot.

    Attributes
    ----------
    places, relevance : the places that move with it, the best first, and how well each matches, from 0 to 1.
    evidence : the log of how much likelier it is a source than luck.
    on : (T,) the probability that it has the floor, if it is a source.
    belief : (T,) the probability that it is a source and has the floor.
    agreement : (T,) high at the moments that made the match.
    """

    places: Places
    relevance: np.ndarray
    evidence: float
    on: np.ndarray
    belief: np.ndarray
    agreement: np.ndarray

    @property
    def is_mouth(self) -> bool:
        return bool(self.places.face[0] != NO_FACE)


def find_suspects(places: Places, turns: list[Turn], hearing: Hearing, lag_s: float) -> list[Suspect]:
    """Every object that keeps some time with the sound, best first."""
    candidates = [each for turn in turns for each in find_candidates(places, turn, hearing, lag_s)]
    groups: list[list[Candidate]] = []
    for candidate in sorted(candidates, key=lambda each: -each.evidence):
        for group in groups:
            if _one_object(places, group[0], candidate):
                group.append(candidate)
                break
        else:
            groups.append([candidate])
    return sorted((_suspect(places, group) for group in groups), key=lambda suspect: -suspect.evidence)


def _one_object(places: Places, first: Candidate, second: Candidate) -> bool:
    a, b = first.members[0], second.members[0]
    if NO_FACE not in (places.face[a], places.face[b]):
        return bool(places.face[a] == places.face[b])
    if np.linalg.norm(places.paths_px[a] - places.paths_px[b], axis=1).mean() < OBJECT_PX:
        return True
    one, other = (
        standardised(each.scores.clip(1e-3) ** 4 @ places.activity[each.members]) for each in (first, second)
    )
    return bool(max(np.mean(np.roll(one, step) * other) for step in range(-3, 4)) > IN_STEP)


def _suspect(places: Places, group: list[Candidate]) -> Suspect:
    """`group` is sorted, best first. In each turn, its best candidate there speaks for it."""
    on, belief, agreement = np.zeros((3, len(places.times_s)))
    scores = np.zeros(len(places))
    speakers = {candidate.turn.start: candidate for candidate in reversed(group)}.values()
    for candidate in speakers:
        sure = 1 / (1 + np.exp((EVEN_ODDS - candidate.evidence) / TAIL_SCALE))
        # Outside its best turn it must beat chance, or at least everything else.
        counts = candidate is group[0] or candidate.evidence > (0 if candidate.rank == 0 else EVEN_ODDS)
        on[candidate.turn] = candidate.echo.on * counts
        belief[candidate.turn] = candidate.echo.on * sure
        agreement[candidate.turn] = candidate.echo.agreement
        scores[candidate.members] += candidate.scores.clip(1e-3)
    members = np.flatnonzero(scores)
    members = members[np.argsort(members != group[0].members[0], kind="stable")]
    further = sum(max(0.0, each.evidence - 0.5) for each in speakers if each is not group[0])
    agreement = smooth(agreement.clip(0), 0.06 * places.rate_hz) * on
    return Suspect(
        places[members], scores[members] / scores.max(), group[0].evidence + further, on, belief, agreement
    )
