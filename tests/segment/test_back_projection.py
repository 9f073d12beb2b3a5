import cv2
import numpy as np
import pytest

from engine.segment.back_projection import ColourModel

SIZE_PX = np.array([320, 180])


def disc_at(centre_px, turns, colours=((220, 40, 40), (240, 200, 30))):
    """A picture of a disc with two halves, and its mask."""
    rgb, mask = np.full((180, 320, 3), (40, 90, 160), np.uint8), np.zeros((180, 320), np.uint8)
    for half, colour in enumerate(colours):
        cv2.ellipse(rgb, centre_px, (20, 20), 360 * turns + 180 * half, 0, 180, colour, -1)
    return rgb, cv2.circle(mask, centre_px, 20, 1, -1) > 0


@pytest.mark.parametrize("seed", range(6))
def test_an_object_that_has_turned_is_found_near_its_expected_place(seed):
    random = np.random.default_rng(seed)
    shift_px, error_px = random.integers(-50, 50, 2), random.uniform(-16, 16, 2)
    rgb, _ = disc_at((shift_px + SIZE_PX // 2).tolist(), random.random())
    found = ColourModel.of(*disc_at((160, 90), 0)).refined(rgb, (shift_px + error_px) / SIZE_PX)
    assert found * SIZE_PX == pytest.approx(shift_px, abs=2)


@pytest.mark.parametrize("colours", [((40, 90, 160),) * 2, ((30, 200, 30),) * 2], ids=["gone", "another"])
def test_the_expected_place_stands_when_the_colours_are_not_there(colours):
    model, expected = ColourModel.of(*disc_at((160, 90), 0)), np.array([0.02, 0.03])
    assert model.refined(disc_at((160, 90), 0, colours)[0], expected) == pytest.approx(expected)
