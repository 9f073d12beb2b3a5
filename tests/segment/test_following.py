import cv2
import numpy as np
import pytest

from engine.features.stretch import Stretch
from engine.segment.following import follow
from engine.segment.sampling import AT_REST
from engine.segment.shape import Shape


@pytest.mark.parametrize(("faded", "ends_at_px"), [(0.3, 40), (1, 160)])
def test_a_track_moves_to_a_double_only_if_the_object_has_gone(faded, ends_at_px):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(32, 32)), (0, 0), 3)
    thing = cv2.normalize(noise, None, 60, 215, cv2.NORM_MINMAX)
    grey = np.full((30, 96, 200), 40.0)
    grey[:, 32:64, 24:56] += thing
    grey[10:, 32:64, 24:56] -= faded * thing
    grey[10:, 32:64, 144:176] += thing
    grey, flow = grey.astype(np.uint8), np.zeros((30, 24, 50, 2), np.float32)
    chroma = np.full((*grey.shape, 2), 128, np.uint8)
    stretch = Stretch(np.arange(30) / 25, grey, chroma, grey, flow, flow[..., 0], np.zeros(30, bool), 25)
    track = follow(stretch, range(30), Shape.of(stretch, 0, grey[0] > 40), 0, AT_REST)
    assert track.centres[-1].real == pytest.approx(ends_at_px, abs=4)
