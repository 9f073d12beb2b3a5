import numpy as np
import pytest

from engine.results import MapSequence
from engine.results.maps import nearest_index


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_time_is_found(seed):
    random = np.random.default_rng(seed)
    times_s = np.sort(random.uniform(0, 10, random.integers(1, 20)))
    for time_s in random.uniform(-1, 11, 30):
        assert nearest_index(times_s, time_s) == np.abs(times_s - time_s).argmin()


def test_maps_come_back_as_they_went_in():
    maps = np.random.default_rng(0).integers(0, 256, (5, 4, 6), np.uint8)
    whole = MapSequence.joined([MapSequence.of([0, 1], maps[:2]), MapSequence.of([2, 3, 4], maps[2:])])
    assert (np.asarray(whole) == maps).all()
    assert (whole.at(2.6) == maps[3]).all()
