from dataclasses import replace

import numpy as np
import pytest

from engine.results import MapSequence
from engine.server.drawing import source_under
from engine.strokes import Stroke
from tests.storage.samples import sample_location


@pytest.mark.parametrize(("point", "source_id"), [((0.1, 0.5), 2), ((0.9, 0.5), 5), ((0.5, 0.5), 2)])
def test_a_stroke_is_for_the_source_under_it_or_else_the_main_one(point, source_id):
    location, left = sample_location(frames=1), np.zeros((90, 160))
    left[:, :40] = 255
    sources = tuple(
        replace(location.sources[0], id=id, masks=MapSequence.of(np.zeros(1), [mask]))
        for id, mask in ((2, left), (5, left[:, ::-1]))
    )
    stroke = Stroke(time=0, label="source", points=(point,))
    assert source_under(stroke, replace(location, sources=sources)) == source_id
    assert source_under(stroke, replace(location, sources=())) == 1
