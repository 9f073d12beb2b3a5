"""The objects of a shot that may be sources: the turns' candidates, joined where they are one object."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.features.evening import smooth, standardised
from engine.features.hearing import Hearing
from engine.methods.synchrony.candidates import OBJECT_PX, Candidate, find_candidates
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.sounding import share_the_floor
from engine.methods.synchrony.turns import Turn

IN_STEP = 0.35  # the correlation from which two places belong to one object
EVEN_ODDS = 2.0  # the evidence at which a candidate is as likely a source as not
DOUBT = 0.6  # the further evidence that multiplies those odds by e


@dataclass(frozen=True, eq=False)
class Suspect:
    """One object over a whole shot.

    Attributes
    ----------
    places, relevance : the places that move with it, the best first, and how much each counts, from 0 to 1.
    evidence : the log of how much likelier it is a source than luck.
    leads : whether it was the first found in its best turn.
    gain, on : (T,) each frame's log odds, and the probability, that it has the floor if it is a source.
    sure : (T,) the probability that it is a source, turn by turn.
    agreement : (T,) high at the moments that made the match.
    """

    places: Places
    relevance: np.ndarray
    evidence: float
    leads: bool
    gain: np.ndarray
    on: np.ndarray
    sure: np.ndarray
    agreement: np.ndarray

    @property
    def belief(self) -> np.ndarray:
        """(T,) the probability that it is a source and has the floor. A best guess never quite fades."""
        return self.sure * (self.on + 1e-3)

    @property
    def is_mouth(self) -> bool:
        return bool(self.places.is_mouth[0])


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
    suspects = sorted((_suspect(places, group) for group in groups), key=lambda suspect: -suspect.evidence)
    clear = [suspect for suspect in suspects if suspect.evidence > EVEN_ODDS]
    ons = share_the_floor([each.on for each in clear], [each.gain for each in clear], places.rate_hz)
    return [
        *(replace(suspect, on=on) for suspect, on in zip(clear, ons, strict=True)),
        *suspects[len(clear) :],
    ]


def _one_object(places: Places, first: Candidate, second: Candidate) -> bool:
    a, b = first.members[0], second.members[0]
    distance_px = places.distances_px(a)[b]
    if places.is_mouth[[a, b]].all():
        return bool(distance_px < 0.6 * places.face_px[[a, b]].mean(axis=1).max())
    if distance_px < OBJECT_PX:
        return True
    one, other = (
        standardised(each.scores.clip(1e-3) ** 4 @ places.activity[each.members]) for each in (first, second)
    )
    return bool(max(np.mean(np.roll(one, step) * other) for step in range(-3, 4)) > IN_STEP)


def _suspect(places: Places, group: list[Candidate]) -> Suspect:
    """`group` is sorted, best first. In each turn, its best candidate there speaks for it."""
    on, sure, agreement = np.zeros((3, len(places.times_s)))
    gain, counted = np.full(len(on), -1.0), np.zeros(len(on), bool)
    scores = np.zeros(len(places))
    speakers = {candidate.turn.start: candidate for candidate in reversed(group)}.values()
    for candidate in speakers:
        sure[candidate.turn] = 1 / (1 + np.exp((EVEN_ODDS - candidate.evidence) / DOUBT))
        on[candidate.turn] = candidate.echo.on
        # Outside its best turn it must beat chance, or at least everything else.
        counted[candidate.turn] = (
            candidate is group[0] or candidate.rank == 0 or candidate.evidence > EVEN_ODDS
        )
        agreement[candidate.turn], gain[candidate.turn] = candidate.echo.agreement, candidate.echo.gain
        scores[candidate.members] += candidate.scores.clip(1e-3)
    on *= counted | (group[0].evidence < EVEN_ODDS)
    members = np.flatnonzero(scores)
    members = members[np.argsort(members != group[0].members[0], kind="stable")]
    further = sum(max(0.0, each.evidence - 0.5) for each in speakers if each is not group[0])
    agreement = smooth(agreement.clip(0), 0.06 * places.rate_hz) * on
    # A sleeve that shakes with each blow can match better than the hammer, which moves far more.
    relevance = (scores * np.sqrt(places.prior))[members]
    return Suspect(
        places[members],
        relevance / relevance.max(),
        group[0].evidence + further,
        group[0].rank == 0,
        gain,
        on,
        sure,
        agreement,
    )
