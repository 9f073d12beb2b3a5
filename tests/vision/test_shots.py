import cv2
import numpy as np
import pytest

import engine
from engine.progress import ignore
from engine.scenes import Scene
from engine.vision import shots
from engine.vision.chunks import extracting
from engine.vision.detection import Cascade


def chunks_of(path, progress=ignore, **part):
    with extracting(engine.open_clip(path, **part), Cascade(), progress) as chunks:
        return list(chunks)


def picture(seed):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(25, 200)), (0, 0), 1.5)
    return 128 + 40 * noise / noise.std()


def test_a_long_clip_comes_in_chunks_that_hold_each_frame_once(scene_file):
    chunks = chunks_of(scene_file(Scene("ball", duration_s=30, size_px=(160, 90), fps=12)))
    assert len(chunks) > 1
    assert np.concatenate([each.times_s for each in chunks]) == pytest.approx(np.arange(360) / 12, abs=1e-6)
    assert not any(each.cuts.any() for each in chunks)


def test_a_cut_is_found_at_its_frame(scene_file, small_scene):
    (chunk,) = chunks_of(scene_file(small_scene("talker", cut_s=3.0)))
    assert np.flatnonzero(chunk.cuts).tolist() == [75]


def test_a_caller_who_cancels_stops_the_reading(tiny_video):
    def cancel(update):
        raise engine.Cancelled

    with pytest.raises(engine.Cancelled):
        chunks_of(tiny_video, cancel, start_s=0.4)


@pytest.mark.parametrize("frames", [8, 25, 40])
def test_a_dissolve_is_found_once_at_its_middle(frames):
    shares = np.clip((np.arange(120) - 60) / frames + 0.5, 0, 1)[:, None, None]
    assert shots.find_dissolves((1 - shares) * picture(0) + shares * picture(1), 25) == pytest.approx(
        [60], abs=2
    )


@pytest.mark.parametrize("cells_per_frame", [0.1, 0.3, 1])
def test_neither_a_pan_nor_a_cut_is_a_dissolve(cells_per_frame):
    pan = [
        cv2.getRectSubPix(np.float32(picture(t // 60)), (40, 25), (30 + t * cells_per_frame, 12))
        for t in range(120)
    ]
    assert len(shots.find_dissolves(np.array(pan), 25)) == 0


def test_a_view_goes_on_after_a_cutaway_and_a_flash_is_no_cut():
    seeds = np.repeat([0, 1, 0, 2, 0], [10, 10, 10, 1, 10])
    breaks = np.diff(seeds, prepend=0) != 0
    views = shots.group_views(np.array([picture(seed) for seed in seeds]), breaks)
    assert views.tolist() == seeds.tolist()
    assert np.flatnonzero(shots.without_flashes(breaks, views, 25)).tolist() == [10, 20]


def test_a_change_is_spread_over_the_frames_that_repeat_before_it():
    changes = np.tile([0, 0, 6.0, 0, 4], 8)
    spread = shots.bridged(changes, np.zeros(40, bool), shots.find_repeats(changes))
    assert spread[3:] == pytest.approx(2)
