import cv2
import numpy as np
import pytest

from engine.methods.cca.flow import FlowField, motion_fields, packed
from engine.progress import ignore


def test_velocity_looks_ahead_and_acceleration_is_its_change():
    texture = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8), (96, 72))
    fields = motion_fields([np.roll(texture, x, axis=1) for x in (0, 1, 2, 5, 6)], ignore)
    for kind, expected in (("velocity", [1, 3, 1]), ("acceleration", [0, 2, -2])):
        assert [np.median(fields[kind].flow_px(index)[..., 0]) for index in (1, 2, 3)] == pytest.approx(
            expected, abs=0.1
        )


def test_hue_is_direction_and_value_is_size_over_the_whole_video():
    field = FlowField.of([packed(np.full((6, 6, 2), flow)) for flow in ((4, 0), (-1, 0))])
    assert field.colours(0, 1.0)[0, 0] == pytest.approx([1, 0, 0], abs=0.01)
    assert field.colours(1, 1.0)[0, 0] == pytest.approx([0, 0.25, 0.25], abs=0.01)
