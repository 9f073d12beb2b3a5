import numpy as np
import pytest

import engine
from engine.features.stretch import stretches
from engine.scenes import Scene


def test_a_long_clip_comes_in_stretches_that_hold_each_frame_once(scene_file):
    clip = engine.open_clip(scene_file(Scene("ball", duration_s=30, size_px=(160, 90), fps=12)))
    parts = list(stretches(clip))
    assert len(parts) > 1
    assert np.concatenate([part.times_s for part in parts]) == pytest.approx(np.arange(360) / 12, abs=1e-6)
    assert not any(part.cuts.any() for part in parts)


def test_a_cut_is_found_at_its_frame(scene_file, small_scene):
    (stretch,) = stretches(engine.open_clip(scene_file(small_scene("talker", cut_s=3.0))))
    assert stretch.shots() == [slice(0, 75), slice(75, 150)]


def test_a_caller_who_cancels_stops_the_reading(tiny_video):
    def cancel(update):
        raise engine.Cancelled

    with pytest.raises(engine.Cancelled):
        next(stretches(engine.open_clip(tiny_video, start_s=0.4), cancel))
