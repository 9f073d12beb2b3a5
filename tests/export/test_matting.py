import cv2
import numpy as np
import pytest

from engine.export.matting import matte_of

FRONT, BACK = np.array([200, 150, 120]), np.array([40, 90, 160])


@pytest.fixture(scope="module")
def alpha():
    """A disc with a scalloped edge, slightly out of focus."""
    y, x = np.indices((540, 960)) - np.array([270, 480])[:, None, None]
    return np.clip((150 + 2 * np.sin(40 * np.arctan2(y, x)) - np.hypot(x, y)) / 3 + 0.5, 0, 1)


@pytest.fixture(scope="module")
def coarse():
    """A small mask that knows nothing of the scallops."""
    return cv2.resize(
        cv2.circle(np.zeros((540, 960), np.uint8), (481, 270), 150, 255, -1),
        (240, 135),
        interpolation=cv2.INTER_AREA,
    )


def filmed(alpha, front, back):
    grain = np.random.default_rng(0).normal(0, 3, (*alpha.shape, 3))
    return (alpha[..., None] * front + (1 - alpha[..., None]) * back + grain).astype(np.uint8)


def test_the_edge_comes_from_the_frame_and_loses_the_backgrounds_colour(alpha, coarse):
    matte = matte_of(filmed(alpha, FRONT, BACK), coarse, 127.5)
    from_mask = np.abs(cv2.resize(coarse, (960, 540)) / 255 - alpha).sum()
    assert np.abs(matte.alpha.whole() / 255 - alpha).sum() < 0.35 * from_mask
    half = np.abs(alpha[matte.alpha.window][matte.edge] - 0.5) < 0.2
    assert matte.edge_colours[half].mean(axis=0) == pytest.approx(FRONT, abs=8)


def test_where_both_sides_look_alike_the_masks_edge_stands(alpha, coarse):
    matte = matte_of(filmed(alpha, FRONT, FRONT), coarse, 127.5)
    assert np.count_nonzero((matte.alpha.whole() > 127) != (cv2.resize(coarse, (960, 540)) > 127)) < 100


@pytest.mark.parametrize("level", [0, 255])
def test_a_mask_with_no_edge_stays_as_it_is(level):
    frame = np.zeros((1001, 777, 3), np.uint8)
    assert (matte_of(frame, np.full((9, 7), level, np.uint8), 127.5).alpha.whole() == level).all()
