import pytest

from engine.media import open_clip


@pytest.fixture
def clip(scene_file, small_scene):
    """ball.mp4: 150 frames of 480×270 at 25 a second."""
    return open_clip(scene_file(small_scene("ball")))
