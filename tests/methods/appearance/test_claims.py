"""The paper's three claims, on a talker who sways before a flickering screen."""

import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.media.encode import write_video
from engine.methods.appearance.ranking import rank_regions
from engine.scenes import SOUND_RATE_HZ, Scene

SCENE = Scene("talker", seed=11, duration_s=9.0, size_px=(360, 240), pause_s=2.0)
COVERED_S = (6.0, 7.0)


def with_covered_lips(time_s):
    frame = SCENE.frame_at(time_s).copy()
    if COVERED_S[0] <= time_s < COVERED_S[1]:
        x0, y0, x1, _ = (SCENE.boxes_at(time_s)[0] * (360, 240, 360, 240)).astype(int)
        frame[y0 + 62 : y0 + 102, (x0 + x1) // 2 - 34 : (x0 + x1) // 2 + 34] = 200, 150, 120
    return frame


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    frames = ((time_s, with_covered_lips(time_s)) for time_s in SCENE.times_s)
    path = tmp_path_factory.mktemp("talker") / "talker.mp4"
    return engine.open_clip(
        write_video(path, frames, SCENE.sound_blocks(), fps=25, sound_rate_hz=SOUND_RATE_HZ)
    )


@pytest.fixture(scope="module")
def location(clip):
    return engine.track(clip, method="appearance")


def on_talker(source, start_s, end_s):
    """For some moments of a span, whether the track's centre is on the talker."""
    for time_s in np.arange(start_s, end_s, 0.2):
        x0, y0, x1, y1 = source.box_at(time_s)
        yield SCENE.masks_at(time_s)[0, round(120 * (y0 + y1)), round(180 * (x0 + x1))]


def test_the_sound_picks_the_talker_over_the_screen(clip, location):
    assert all(on_talker(location.sources[0], 0, 9))
    assert not [note for note in location.notes if "no better than chance" in note]
    busiest = engine.track(clip, method="appearance", starts=1, iterations=1)
    assert not any(on_talker(busiest.sources[0], 0, 9))
    assert "no better than chance" in busiest.notes[-1]


def test_the_track_holds_through_a_pause_and_while_the_lips_are_covered(location):
    (source,) = location.sources
    assert all(on_talker(source, 2, 5))
    assert all(on_talker(source, *COVERED_S))
    assert [source.sounds_at(time_s) for time_s in (1, 3.5, 6.5)] == [True, False, True]


def test_alignment_sharpens_the_mean_patch(location):
    before, after = (
        np.square(np.gradient(patch)).mean()
        for patch in (location.diagnostics.mean_before, location.diagnostics.mean_after)
    )
    assert after > 2 * before


def test_information_ranks_the_talker_above_the_screen(clip):
    x0, y0, x1, y1 = SCENE.boxes_at(1.0)[0]
    screen, wall = (1 - x1, 0.15, 1 - x0, 0.6), (1 - x1, 0.7, 1 - x0, 1)
    ranks = engine.rank_regions(clip, [screen, (x0, y0, x1, y1), wall], time_s=1.0, method="appearance")
    assert ranks[0].index == 1
    assert [rank.beats_chance for rank in ranks] == [True, False, False]


@pytest.mark.parametrize("boxes", [[], [(0.5, 0.1, 0.5, 0.9)], [(1.2, 0.1, 1.4, 0.9)]])
def test_boxes_that_hold_nothing_are_refused(boxes, clip):
    with pytest.raises(InputError, match="box"):
        rank_regions(clip, boxes)
