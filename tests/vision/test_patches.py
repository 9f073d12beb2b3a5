import cv2
import numpy as np
import pytest

from engine.vision import patches

CENTRE = np.full((2, 1, 2), 32.0)


def texture(seed):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(64, 64)), (0, 0), 2)
    return cv2.normalize(noise, None, 20, 220, cv2.NORM_MINMAX)


def pair(image, matrix):
    moved = cv2.warpAffine(image, np.array(matrix, float), (64, 64), flags=cv2.INTER_CUBIC)
    return np.rint([image, moved]).astype(np.uint8)


@pytest.mark.parametrize("seed", range(6))
def test_a_small_shift_is_measured(seed):
    x, y = np.random.default_rng(seed).uniform(-0.6, 0.6, 2)
    change = patches.patch_changes(pair(texture(seed), [[1, 0, x], [0, 1, y]]), CENTRE)[1, 0]
    assert change[[patches.SHIFT_X, patches.SHIFT_Y]] == pytest.approx([x, y], abs=0.12)
    assert change[patches.DEFORMATION] < change[patches.CHANGE] / 2


def test_a_patch_that_moves_along_sees_no_change():
    frames = pair(texture(0), [[1, 0, 5], [0, 1, -3]])
    assert not patches.patch_changes(frames, np.add(CENTRE, [[[0, 0]], [[5, -3]]]))[1].any()


def test_growing_taller_is_vertical_stretch():
    change = patches.patch_changes(pair(texture(1), [[1, 0, 0], [0, 1.08, -0.08 * 31.5]]), CENTRE)[1, 0]
    assert change[patches.STRETCH_Y] > 0.3
    assert change[patches.STRETCH_Y] > 2 * abs(change[patches.STRETCH_X])


def test_a_point_far_outside_the_picture_reads_its_border():
    frames = pair(texture(2), [[1, 0, 0.5], [0, 1, 0]])
    far, border = (patches.patch_changes(frames, np.full((2, 1, 2), at)) for at in (-1e6, 8.0))
    assert (far == border).all()
