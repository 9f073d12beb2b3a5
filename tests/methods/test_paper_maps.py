import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from engine.methods.paper_maps import smoothed, source_from_heat, to_heat


@pytest.mark.parametrize("count", [1, 7, 104, 105, 200])
def test_smoothing_in_blocks_is_one_gaussian_over_the_clip(count):
    maps = np.random.default_rng(count).random((count, 24, 32), np.float32)
    expected = gaussian_filter(maps, (5, 2, 2))  # 20 px at 320×240 is 2 px here
    assert np.abs(list(smoothed(maps, 5, 20)) - expected).max() < 1e-4


def test_no_smoothing_changes_nothing():
    maps = np.random.default_rng(0).random((70, 6, 8), np.float32)
    assert np.array_equal(list(smoothed(maps, 0, 0)), maps)


@pytest.mark.parametrize(("threshold", "spans_s"), [(0.5, ((1, 2), (3, 4))), (0.2, ((1, 4),))])
def test_the_source_is_what_passes_the_threshold_of_the_clips_peak(threshold, spans_s):
    maps = np.zeros((4, 10, 20))
    maps[:, 2:5, 10:15] = np.reshape([0, 8, 2, 6], (4, 1, 1))
    heat = to_heat(range(4), maps)
    assert np.asarray(heat).max(axis=(1, 2)).tolist() == [0, 255, 64, 191]
    source = source_from_heat(heat, threshold=threshold)
    assert source.spans_s == spans_s
    assert source.box_at(0) is None
    assert source.box_at(3) == (0.5, 0.2, 0.75, 0.5)
    assert source.mask_at(2).sum() == (15 if threshold < 0.25 else 0)
