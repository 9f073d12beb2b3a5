import numpy as np
import pytest

from engine.audio.level import frame_energy, loudness
from engine.media import open_clip


def test_energy_is_each_frames_mean_square_on_the_files_clock(scene_file, small_scene):
    clip = open_clip(scene_file(small_scene("ball")), start_s=1, end_s=5)
    expected = np.square(clip.sound()).reshape(100, 640).mean(axis=1)
    assert frame_energy(clip, 25, 100) == pytest.approx(expected, rel=1e-3)
    heard = loudness(clip)
    assert heard.times_s[heard.level == 1] == pytest.approx(1.02 + expected.argmax() / 25)
