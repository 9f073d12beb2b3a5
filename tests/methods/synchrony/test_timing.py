"""One picture, watched once, against its sound played at other times."""

import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.features.hearing import listen
from engine.features.stretch import stretches
from engine.methods.synchrony.search import lags_for, search_lags
from engine.methods.synchrony.timing import time_the_sound
from engine.methods.synchrony.timing_course import PRICE, _best_path
from engine.methods.synchrony.watching import find_places
from engine.progress import ignore
from engine.scenes import Scene
from engine.sync.verdict import verdict

SCENE = Scene("talker", seed=5, duration_s=30, size_px=(320, 180))


@pytest.fixture(scope="module")
def timed(scene_file):
    clip = engine.open_clip(scene_file(SCENE))
    shots = [find_places(stretch, listen(clip, SCENE.fps, ignore)) for stretch in stretches(clip)]

    def offset_with(**changes):
        blocks = [block.reshape(-1, 3).mean(axis=1) for block in replace(SCENE, **changes).sound_blocks()]
        sound = SimpleNamespace(start_s=0.0, duration_s=SCENE.duration_s, sound_blocks=lambda rate_hz: blocks)
        hearing = listen(sound, SCENE.fps, ignore)
        return time_the_sound(
            [search_lags(shot, hearing, lags_for(2, SCENE.fps)) for shot in shots], hearing, 0.01
        )

    return offset_with


@pytest.mark.parametrize("offset_ms", [-1423, 0, 17, 340])
def test_a_constant_offset_is_timed_finer_than_a_frame(timed, offset_ms):
    offset = timed(offset_ms=offset_ms)
    assert offset.offset_ms == pytest.approx(offset_ms, abs=8)
    assert offset.interval_ms[0] < offset_ms < offset.interval_ms[1] < offset.interval_ms[0] + 50
    assert (offset.confident, [piece.drift for piece in offset.pieces]) == (True, [0])
    assert offset.curve.max() > offset.chance
    assert np.median(offset.window_offsets_ms) == pytest.approx(offset_ms, abs=10)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("drift", {"drift": 0.0427, "offset_ms": 1200}),
        ("drift", {"drift": -0.005}),
        ("jumps", {"jump": (13.3, 300)}),
        ("jumps", {"jump": (22, -200), "offset_ms": 60}),
        ("jumps", {"jump": (14, -500), "drift": 0.02}),
    ],
)
def test_drift_and_jumps_are_told_apart_and_followed(timed, kind, changes):
    offset, truth = timed(**changes), replace(SCENE, **changes)
    assert verdict(offset).kind == kind
    assert [piece.start_s for piece in offset.pieces[1:]] == pytest.approx(
        list(truth.jump or ())[:1], abs=0.5
    )
    for piece in offset.pieces:
        for time_s in (piece.start_s + 0.5, piece.end_s - 0.5):
            assert piece.offset_ms_at(time_s) == pytest.approx(truth.offset_ms_at(time_s), abs=20)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_another_voice_gives_no_offset_and_no_drift(timed, seed):
    offset = timed(seed=seed)
    assert (offset.confident, offset.rivals_ms, [piece.drift for piece in offset.pieces]) == (False, (), [0])


def test_a_strict_rhythm_lists_the_offsets_that_fit(small_scene, scene_file):
    offset = engine.measure_offset(scene_file(small_scene("drummer", rhythm=True, offset_ms=130)))
    assert not offset.confident
    assert offset.rivals_ms
    assert min(abs(ms - 130) for ms in (offset.offset_ms, *offset.rivals_ms)) < 40


def test_a_measured_repair_is_in_sync(small_scene, scene_file, tmp_path):
    repaired = engine.repair(scene_file(small_scene("talker", offset_ms=330)), tmp_path / "repaired.mp4")
    assert engine.measure_offset(repaired.path).offset_ms == pytest.approx(0, abs=10)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 5))
def test_the_best_path_is_the_best_of_all_paths(seed, length):
    evidence = np.random.default_rng(seed).uniform(0, 2 * PRICE, (length, 3))

    def worth(path):
        return evidence[np.arange(length), path].sum() - PRICE * np.count_nonzero(np.diff(path))

    best = max(map(worth, map(list, itertools.product(range(3), repeat=length))))
    assert worth(_best_path(evidence)) == pytest.approx(best)
