import numpy as np
import pytest

from engine.series import locally_normalized, smooth, standardized


@pytest.mark.parametrize("sigma", [0.8, 3, 12])
def test_smoothing_spreads_an_impulse_by_sigma_and_does_not_move_it(sigma):
    impulse = np.zeros(401)
    impulse[200] = 1
    response, distance = smooth(impulse, sigma), np.arange(-200, 201)
    assert response.sum() == pytest.approx(1, abs=1e-3)
    assert response @ distance == pytest.approx(0, abs=1e-2)
    assert np.sqrt(response @ distance**2) == pytest.approx(sigma, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_normalizing_ignores_gain_and_level(seed):
    random = np.random.default_rng(seed)
    series = random.normal(size=(200, 3, 2))
    changed = series * random.uniform(0.1, 50, (3, 2)) + random.uniform(-9, 9, (3, 2))
    assert locally_normalized(changed, 25) == pytest.approx(locally_normalized(series, 25), abs=0.01)


def test_a_loud_passage_counts_little_more_than_a_quiet_one():
    series = np.random.default_rng(0).normal(size=500) * np.repeat([1, 5], 250)
    quiet, loud = locally_normalized(series, 25).reshape(2, -1).std(axis=1)
    assert 1 < loud / quiet < 2


def test_a_constant_stays_zero():
    assert not standardized(np.full((50, 2), 3.0)).any()
