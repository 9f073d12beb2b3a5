import numpy as np
import pytest

from engine.methods.sparse.analysis import intervals
from engine.methods.sparse.wavelets import WaveletTransform


@pytest.mark.parametrize("wavelet", ["haar", "db2", "db4", "sym4"])
def test_the_transform_keeps_energy_and_inverts_at_any_size(wavelet):
    picture = np.random.default_rng(0).standard_normal((34, 101))
    transform = WaveletTransform(picture.shape, wavelet, 3)
    row = transform.forward(picture)
    assert np.linalg.norm(row) == pytest.approx(np.linalg.norm(picture))
    assert transform.inverse(row) == pytest.approx(picture)


@pytest.mark.parametrize(("count", "firsts"), [(32, []), (33, [0]), (65, [0, 32]), (70, [0, 32, 37])])
def test_intervals_are_whole_and_reach_the_end(count, firsts):
    assert list(intervals(range(count), 32)) == [(first, list(range(first, first + 33))) for first in firsts]
