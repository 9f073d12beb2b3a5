import numpy as np
import pytest

from engine.features.evening import autocorrelation, smooth, standardised
from engine.features.hearing import FLUX, RATE_HZ, Hearing
from engine.methods.synchrony.candidates import find_candidates
from engine.methods.synchrony.chance import chance_of
from engine.methods.synchrony.matching import Matcher
from engine.methods.synchrony.places import Places
from engine.methods.synchrony.suspects import EVEN_ODDS
from engine.methods.synchrony.turns import Turn

TIMES_S = np.arange(250) / 25
COUNT = 60  # places, 8 px apart in a row


def candidates_for(seed, shares, lips=None):
    """Each place's activity is that share of the sound's flux, and otherwise noise."""
    random = np.random.default_rng(seed)
    series = standardised(smooth(random.normal(size=(10 * RATE_HZ, 4)), 4))
    hearing = Hearing(0, series, *np.empty((3, 0)))
    noise = random.normal(size=(COUNT, 4, len(TIMES_S))).astype(np.float32)
    activity = np.outer(shares, hearing.at(TIMES_S)[:, FLUX]) + np.sqrt(1 - shares**2)[:, None] * noise[:, 0]
    seen = [activity.astype(np.float32)[:, None], noise[:, 1:2], noise[:, 2:]]
    paths_px, face_px = np.zeros((COUNT, len(TIMES_S), 2)), np.zeros((COUNT, len(TIMES_S)))
    paths_px[..., 0] = 8 * np.arange(COUNT)[:, None]
    if lips is not None:
        face_px[lips] = 15
    smoothness = np.stack([autocorrelation(each, 10) for each in seen], 1)
    looks = face_px, np.zeros(COUNT), np.full(COUNT, 1 / COUNT)
    places = Places(TIMES_S, 25, seen[0][:, 0], noise[:, 1], seen[2], smoothness, paths_px, *looks)
    turn = Turn(slice(0, len(TIMES_S)), chance_of(Matcher(places, hearing.at(TIMES_S)), hearing), 0, 10)
    return find_candidates(places, turn, hearing, 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_source_that_shakes_the_whole_picture_is_one_source(seed):
    first, *others = candidates_for(seed, np.where(np.arange(COUNT) == 5, 0.75, 0.65))
    assert first.members[0] == 5
    assert all(each.evidence < EVEN_ODDS for each in others)


@pytest.mark.parametrize(("width", "is_lips"), [(2, True), (14, False)])
def test_lips_without_a_face_give_way_to_a_larger_thing_that_matches_too(width, is_lips):
    shares = np.where(np.abs(np.arange(COUNT) - 20) <= width / 2, 0.6, 0)
    assert (candidates_for(0, shares, lips=20)[0].members[0] == 20) == is_lips
