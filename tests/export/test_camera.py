from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.errors import AnalysisError, InputError
from engine.export.camera import window_centres
from engine.export.closeup import write_closeup
from engine.export.reframe import parse_aspect
from engine.media import open_clip
from engine.media.encode import FINE, write_video
from tests.export.squares import moving_square, square_location
from tests.media.slate import noise

WINDOW = np.array([0.3, 1])


def test_the_window_glides_holds_through_pauses_and_cuts_at_a_change():
    jitter = np.random.default_rng(0)
    left = moving_square(1, "", lambda t: 0.2 + 0.02 * t + jitter.normal(0, 0.005), [(1, 3), (8, 10)], 10)
    right = moving_square(2, "", lambda t: 0.8, [(2, 2.5), (3.5, 3.7), (5, 7.5)], 10)
    x = window_centres([left, right], WINDOW)[:, 0]
    steps = np.abs(np.diff(x))
    assert np.flatnonzero(steps > 0.003) / 25 == pytest.approx([4.85, 7.85], abs=0.05)
    assert x[[10, 100, 150, 225]] == pytest.approx([0.21, 0.28, 0.8, 0.38], abs=0.01)


def test_a_quick_object_stays_in_the_window_and_a_missing_one_is_waited_for():
    def x_at(t):
        return None if t > 4 else 0.5 + 0.4 * np.sin(5 * t)

    source = moving_square(1, "", x_at, [(0, 6)], 6)
    x = window_centres([source], WINDOW)[:, 0]
    assert np.nanmax(np.abs(x - source.boxes[:, [0, 2]].mean(axis=1))) < 0.15
    assert np.ptp(x[-10:]) < 0.01
    assert 0.15 <= x.min() <= x.max() <= 0.85


@pytest.fixture(scope="module")
def wanderer(tmp_path_factory):
    source = moving_square(1, "", lambda t: 0.2 + 0.3 * t, [(0, 2)], 2)
    frames = (
        (t, source.mask_at(t, (320, 192)).astype(np.uint8)[..., None].repeat(3, 2) * 255)
        for t in source.times_s
    )
    path = write_video(tmp_path_factory.mktemp("wander") / "a.mp4", frames, [noise(2)], fps=25, encoding=FINE)
    return open_clip(path), source


@pytest.mark.parametrize(("aspect", "size_px"), [("9:16", (108, 192)), ("1:1", (192, 192)), (4, (320, 80))])
def test_a_reframed_video_keeps_the_whole_object_unscaled(wanderer, tmp_path, aspect, size_px):
    clip, source = wanderer
    reframed = open_clip(engine.reframe(clip, square_location(source), tmp_path / "out.mp4", aspect=aspect))
    areas = [(frame > 128).sum() for _, frame in reframed.frames(pixel_format="gray")]
    assert (reframed.width, reframed.height) == size_px
    assert areas == pytest.approx([32 * 48] * 50, rel=0.02)


def test_a_close_up_holds_its_source_still(wanderer, tmp_path):
    closeup = open_clip(write_closeup(*wanderer, tmp_path / "close.mp4", side_px=64))
    centres = [np.argwhere(frame > 128).mean(axis=0) for _, frame in closeup.frames(pixel_format="gray")]
    assert np.abs(np.array(centres) - 31.5).max() < 4


def test_there_must_be_something_to_follow(clip, location, tmp_path):
    with pytest.raises(AnalysisError, match="nothing to follow"):
        engine.reframe(clip, replace(location, sources=()), tmp_path / "out.mp4")


def test_aspects_are_read_as_people_type_them():
    assert {parse_aspect(typed) for typed in ("9:16", " 9 X 16 ", "9/16", "0,5625", 0.5625)} == {0.5625}
    for typed in ("tall", "1:0", "nan", "-1", "1:2:3", "100"):
        with pytest.raises(InputError, match="9:16"):
            parse_aspect(typed)
