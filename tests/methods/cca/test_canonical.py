import numpy as np
import pytest
from sklearn.cross_decomposition import CCA

from engine.methods.cca.canonical import canonical_pairs
from engine.methods.cca.sliding import sliding_correlation


def related_sets(seed):
    random = np.random.default_rng(seed)
    shared = random.standard_normal((400, 2)) * (1.5, 0.6)
    return [shared @ random.standard_normal((2, n)) + random.standard_normal((400, n)) for n in (5, 4)]


@pytest.mark.parametrize("seed", range(3))
def test_pairs_agree_with_scikit_learn(seed):
    visual, audio = related_sets(seed)
    pairs = canonical_pairs(visual, audio)
    left, right = CCA(2, tol=1e-12, max_iter=5000).fit_transform(visual, audio)
    for pair in range(2):
        assert pairs.correlations[pair] == pytest.approx(np.corrcoef(left[:, pair], right[:, pair])[0, 1])
        assert abs(np.corrcoef(pairs.visual_variates[pair], left[:, pair])[0, 1]) == pytest.approx(1)
    standard = (visual - visual.mean(axis=0)) / visual.std(axis=0)
    assert pairs.visual_weights @ standard.T == pytest.approx(pairs.visual_variates)


def test_constant_and_repeated_series_change_nothing():
    visual, audio = related_sets(0)
    padded = canonical_pairs(np.column_stack([visual, visual[:, 0], np.full(400, 0.1)]), audio)
    assert padded.correlations == pytest.approx(canonical_pairs(visual, audio).correlations)
    assert not len(canonical_pairs(np.ones((400, 3)), audio).correlations)


@pytest.mark.parametrize("late_frames", [44, -14, 41, -6, 0])
def test_the_sliding_peak_is_at_the_shift(late_frames):
    visual, audio = related_sets(1)
    assert sliding_correlation(visual, np.roll(audio, late_frames, axis=0), 50).argmax() == 50 + late_frames
