import numpy as np
import pytest
from sklearn import metrics as sklearn

from engine.evaluation import metrics


def random_frame(seed):
    random = np.random.default_rng(seed)
    truth = random.random((20, 30)) < random.uniform(0.05, 0.6)
    step = random.choice([1, 16, 85])  # coarse steps make ties
    heat = (random.integers(0, 200, truth.shape) + 55 * truth) // step * step
    return truth, heat.astype(np.uint8)


def square(left, top=20, side=30):
    mask = np.zeros((100, 100), bool)
    mask[top : top + side, left : left + side] = True
    return mask


@pytest.mark.parametrize("seed", range(8))
def test_metrics_agree_with_scikit_learn(seed):
    truth, heat = random_frame(seed)
    expected = sklearn.average_precision_score(truth.ravel(), heat.ravel())
    assert metrics.average_precision(truth, heat) == pytest.approx(expected)
    precision, recall = metrics.precision_recall(truth, heat)
    for index in (0, 85, 127, 160):
        marked = heat / 255 > metrics.THRESHOLDS[index]
        pair = truth.ravel(), marked.ravel()
        assert precision[index] == pytest.approx(sklearn.precision_score(*pair))
        assert recall[index] == pytest.approx(sklearn.recall_score(*pair))
        assert metrics.iou(truth, marked) == pytest.approx(sklearn.jaccard_score(*pair))


def test_pointing_shares_ties():
    assert metrics.pointing(square(10), square(10).astype(np.uint8)) == 1
    assert metrics.pointing(square(10), square(25).astype(np.uint8)) == 0.5
    assert metrics.pointing(square(10), np.zeros((100, 100), np.uint8)) == 0.09


def test_boundary_f_forgives_only_what_is_within_the_tolerance():
    assert metrics.boundary_f(square(10), square(12)) == 1
    assert metrics.boundary_f(square(10), square(60)) == 0
    # Of each outline's 116 pixels, 20 on the top and 20 on the bottom are shared.
    assert metrics.boundary_f(square(10), square(20), tolerance_px=0) == pytest.approx(40 / 116)


def test_empty_frames_have_their_documented_scores():
    empty, cold = np.zeros((100, 100), bool), np.zeros((100, 100), np.uint8)
    assert metrics.iou(empty, empty) == metrics.boundary_f(empty, empty) == 1
    assert metrics.iou(square(10), empty) == metrics.boundary_f(square(10), empty) == 0
    assert metrics.average_precision(empty, cold) == 0
    precision, recall = metrics.precision_recall(square(10), cold)
    assert np.isnan(precision).all()
    assert not recall.any()
