from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.media import open_clip
from engine.scenes import KINDS, SOUND_RATE_HZ, Scene
from engine.scenes.demos import DEMOS

TINY = (192, 108)


def sound_of(scene):
    return np.concatenate(list(scene.sound_blocks()))


def loud_onsets_s(scene):
    loud = np.flatnonzero(np.abs(sound_of(scene)) > 0.02) / SOUND_RATE_HZ
    return loud[np.diff(loud, prepend=-1) > 0.05]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_its_sources_apart_and_in_the_picture(kind):
    scene = Scene(kind, size_px=TINY)
    masks = scene.masks_at(0.5)
    assert len(masks) == len(scene.spans_s) == scene.source_count
    assert masks.sum(0).max(initial=0) <= 1
    assert all(mask.mean() > 0.005 for mask in masks)
    assert sound_of(scene).std() > 0.02


def test_a_seed_names_one_scene():
    scene = Scene("ball", 3, size_px=TINY)
    same_but_rebuilt = replace(scene, offset_ms=1)
    assert np.array_equal(scene.frame_at(1), same_but_rebuilt.frame_at(1))
    assert not np.array_equal(scene.frame_at(1), replace(scene, seed=4).frame_at(1))


def test_the_ball_is_heard_as_it_touches_the_floor():
    scene = Scene("ball", size_px=(640, 360), shake=0, noise=0)
    for onset_s in loud_onsets_s(scene)[1:5]:
        before, at, after = (scene.boxes_at(onset_s + shift_s)[0, 3] for shift_s in (-0.008, 0, 0.008))
        assert before < at > after


def test_offset_drift_and_jump_move_each_onset_exactly():
    plain = Scene("ball", duration_s=12, size_px=TINY, noise=0)
    moved = replace(plain, offset_ms=37.3, drift=0.004, jump=(6, 300))
    seen_s = loud_onsets_s(plain)[:-2]
    late_ms = 1000 * (loud_onsets_s(moved)[: len(seen_s)] - seen_s)
    assert late_ms == pytest.approx(37.3 + 4 * seen_s + 300 * (seen_s >= 6), abs=0.3)


def test_a_pause_is_silent_and_in_no_span():
    scene = Scene("talker", size_px=TINY, pause_s=2, noise=0)
    assert not sound_of(scene)[int(2.3 * SOUND_RATE_HZ) : 5 * SOUND_RATE_HZ].any()
    assert [bool(scene.sounding_mask_at(t).any()) for t in (1, 3.5, 6)] == [True, False, True]


def test_a_covered_source_keeps_its_box_and_one_that_left_has_none():
    scene = Scene("talker", size_px=TINY, occlusion_s=1, absence_s=5)
    assert not scene.masks_at(1.5).any()
    assert np.isfinite(scene.boxes_at(1.5)).all()
    assert np.isnan(scene.boxes_at(6.2)).all()


def test_the_file_shows_the_scene(small_scene, scene_file):
    scene = small_scene("ball")
    clip = open_clip(scene_file(scene))
    assert clip.duration_s == pytest.approx(6, abs=0.05)
    assert np.abs(clip.frame_at(2.0).astype(int) - scene.frame_at(2.0)).mean() < 5


def test_each_demo_is_a_different_scene():
    assert len({demo.scene for demo in DEMOS.values()}) == len(DEMOS)


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(InputError, match="talker"):
        Scene("x")
