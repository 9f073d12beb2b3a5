import numpy as np
import pytest

from engine.methods.synchrony.chance import combined_p, surprise


@pytest.mark.parametrize("shots", [1, 2, 5, 50, 300])
def test_luck_passes_at_the_stated_rate_however_many_shots_there_are(shots):
    surprises = np.random.default_rng(shots).exponential(size=(4000, shots))
    passed = np.mean([combined_p(each.tolist()) <= 0.02 for each in surprises])
    assert 0.012 < passed < 0.028


def test_one_clear_shot_among_many_is_found_and_so_are_many_faint_ones():
    assert combined_p([15.0, *[0.8] * 200]) < 0.001
    assert combined_p([2.5] * 40) < 0.001


def test_a_long_clip_whose_shots_are_all_a_little_lucky_is_no_source():
    assert combined_p([0.4, 1.3, 2.5] * 100) > 0.5


def test_more_evidence_is_never_less_surprising():
    surprises = surprise(np.linspace(-5, 500, 5000), 10)
    assert surprises[0] == 0
    assert (np.diff(surprises) >= 0).all()


def test_the_same_evidence_says_less_in_a_shorter_shot():
    assert (np.diff(surprise(3.0, np.array([1, 2, 5, 12]))) > 0).all()


def test_one_agreement_of_rhythms_in_ten_minutes_is_no_source():
    assert combined_p([float(surprise(7.0, 12)), *[1.0] * 49]) > 0.02
