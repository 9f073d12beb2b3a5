"""What a newcomer sees first, whether or not the face model could be downloaded."""

import numpy as np
import pytest

import engine
from engine.scenes.demos import DEMOS
from engine.segment.geometry import overlap


@pytest.mark.parametrize("name", ["talker", "ball", "duet", "turns", "late"])
@pytest.mark.usefixtures("each_detector")
def test_a_demo_outlines_its_sources(scene_file, name):
    scene = DEMOS[name].scene
    sources = engine.locate(scene_file(scene)).sources
    assert len(sources) == scene.source_count
    ious = [
        overlap(scene.masks_at(t).any(0), np.any([each.mask_at(t, scene.size_px) for each in sources], 0))
        for t in np.linspace(0.5, scene.duration_s - 0.5, 15)
    ]
    assert np.mean(ious) > 0.65
