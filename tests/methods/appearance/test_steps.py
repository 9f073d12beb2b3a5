import itertools

import cv2
import numpy as np
import pytest

from engine.methods.appearance.detection import refined, shifted
from engine.methods.appearance.information import dependent_projections, mutual_information
from engine.methods.appearance.patches import components, cut, vectors
from engine.methods.appearance.paths import cheapest_path
from engine.methods.appearance.settings import AppearanceSettings
from engine.methods.appearance.simplex import downhill


def test_the_simplex_finds_each_problems_own_minimum():
    targets = np.random.default_rng(0).uniform(-5, 5, (40, 3))
    valley = np.array([[1, 0.8, 0], [0, 1, 0.5], [0, 0, 2]])

    def costs(indices, points):
        return np.square((points - targets[indices]) @ valley).sum(axis=1)

    best = downhill(costs, np.zeros((40, 3)), np.ones(3), shrink_to=1e-4, most_steps=300)
    assert best == pytest.approx(targets, abs=1e-3)


@pytest.mark.parametrize("move_cost", [0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_the_path_is_the_cheapest_of_all(seed, move_cost):
    costs = np.random.default_rng(seed).random((5, 1, 5), np.float32)

    def total(xs):
        moves = np.abs(np.diff(xs))
        return costs[range(5), 0, xs].sum() + move_cost * moves.sum() if moves.max() <= 1 else np.inf

    expected = min(itertools.product(range(5), repeat=5), key=total)
    assert cheapest_path(costs, 1, move_cost)[:, 0].tolist() == list(expected)


def test_detection_recovers_shift_and_rotation():
    picture = cv2.resize(np.random.default_rng(0).normal(0, 40, (15, 15)).astype(np.float32), (120, 120))
    truth = np.array([[60 + 1.3 * k, 60 - 0.9 * k, 0.03 * k] for k in range(6)])
    frames = []
    for x, y, angle in truth:
        matrix = cv2.getRotationMatrix2D((60, 60), -np.degrees(angle), 1)
        matrix[:, 2] += x - 60, y - 60
        frames.append(cv2.warpAffine(picture, matrix, (120, 120)))
    bases = components(vectors(cut(frames[:1], truth[:1], 48)), 1)
    poses = refined(frames, shifted(frames, np.tile(truth[0], (6, 1)), bases, 10), bases, rotation=True)
    assert poses[:, :2] == pytest.approx(truth[:, :2], abs=0.15)
    assert poses[:, 2] == pytest.approx(truth[:, 2], abs=0.015)


def test_information_sees_a_relation_that_is_not_linear_and_its_gradient_is_right():
    random = np.random.default_rng(0)
    first, other = 3 * random.standard_normal((2, 300, 1))
    second = 2 * np.abs(first) + 0.3 * other
    assert -0.2 < mutual_information(first, other)[0] < 0.02
    nats, by_first, by_second = mutual_information(first, second)
    assert nats > 0.4
    ahead, behind = (
        mutual_information(first * (1 + step), second + step * other)[0] for step in (0.02, -0.02)
    )
    assert (by_first * first + by_second * other).sum() == pytest.approx((ahead - behind) / 0.04, rel=0.02)


def test_projections_pick_the_shared_direction_over_the_strongest():
    random = np.random.default_rng(0)
    visual, audio = (
        random.standard_normal((300, 4)) * (0.8, 0.5, 0.2, 0.2),
        0.5 * random.standard_normal((300, 3)),
    )
    audio[:, 1] = 2.5 * visual[:, 2] + 0.1 * audio[:, 1]
    found = dependent_projections(visual, audio, AppearanceSettings(dependent_bases=1))
    assert np.abs(found.visual[:, 0] * visual.std(axis=0)).argmax() == 2
    assert np.abs(found.audio[:, 0]).argmax() == 1
    assert found.information_nats > 0.5
