import numpy as np
import pytest
import scipy.optimize

from engine.methods.sparse.pursuit import basis_pursuit


def whole_optimum(features, target):
    cost = np.ones(2 * features.shape[1])
    return scipy.optimize.linprog(cost, A_eq=np.hstack([features, -features]), b_eq=target).fun


@pytest.mark.parametrize("seed", range(6))
def test_column_generation_reaches_the_whole_problems_optimum(seed):
    random = np.random.default_rng(seed)
    # Columns of like size defeat the first guess, so that several rounds are needed.
    features = random.standard_normal((16, 3500)) * random.lognormal(0, seed % 3, 3500)
    target = random.standard_normal(16)
    if seed % 2:  # centring makes the rows dependent
        features, target = features - features.mean(axis=0), target - target.mean()
    weights = basis_pursuit(features, target)
    assert features @ weights == pytest.approx(target, abs=1e-6)
    assert np.abs(weights).sum() == pytest.approx(whole_optimum(features, target), rel=1e-6)
    assert np.count_nonzero(weights) <= 16


def test_a_target_out_of_reach_is_met_as_nearly_as_can_be():
    features = np.array([[1.0, 2.0], [1.0, 2.0], [0.0, 0.0]])
    assert basis_pursuit(features, np.array([1.0, 3.0, 5.0])) == pytest.approx([0, 1])


def test_no_motion_or_no_sound_gives_nothing():
    assert not basis_pursuit(np.zeros((4, 9)), np.ones(4)).any()
    assert not basis_pursuit(np.eye(4), np.zeros(4)).any()
