import itertools

import numpy as np
import pytest

from engine.sources.markov import posterior


@pytest.mark.parametrize("seed", range(5))
def test_the_posterior_is_the_share_of_all_paths(seed):
    random = np.random.default_rng(seed)
    log_likelihoods, switching = random.normal(size=(5, 3)) * 2, 0.1 * (1 - np.eye(3))
    transition, shares = switching + 0.8 * np.eye(3), np.zeros((5, 3))
    for path in map(list, itertools.product(range(3), repeat=5)):
        shares[range(5), path] += (
            np.exp(log_likelihoods[range(5), path].sum()) * transition[path[:-1], path[1:]].prod()
        )
    assert posterior(log_likelihoods, switching) == pytest.approx(shares / shares.sum(axis=1, keepdims=True))
