"""One picture, watched once, against its sound played at other times."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter1d

import engine
from engine.methods.synchrony.analysis import score
from engine.methods.synchrony.settings import SynchronySettings
from engine.models import YUNET, find
from engine.progress import ignore
from engine.scenes import Scene
from engine.sync.measure import measure_sync
from engine.sync.model import jump_penalty, suspected_prior
from engine.sync.search import EvidenceMap, best_path
from engine.sync.verdict import verdict
from engine.vision.chunks import extracting
from engine.vision.detection import face_detector
from tests.footage import as_read_ms, features_of, sound_of

SCENE = Scene("talker", seed=5, duration_s=30, size_px=(320, 180))


@pytest.fixture(scope="module")
def measured(scene_file):
    with extracting(engine.open_clip(scene_file(SCENE)), face_detector(find(YUNET).path), ignore) as made:
        chunks = list(made)

    def offset_with(without=None, **changes):
        shown = [replace(chunk, **without or {}) for chunk in chunks]
        audio = features_of(sound_of(replace(SCENE, **changes)))
        return measure_sync(score(shown, audio, SynchronySettings()), "synchrony", 0.02).offset

    return offset_with


@pytest.mark.parametrize("offset_ms", [-1423, 0, 17, 340, 3000, -11_200])
def test_a_constant_offset_is_timed_finer_than_a_frame_however_far(measured, offset_ms):
    offset = measured(offset_ms=offset_ms)
    assert offset.offset_ms == pytest.approx(as_read_ms(offset_ms, "talker"), abs=8)
    # The interval holds the spread of real talkers' leads, so it is wider than this scene would need.
    assert offset.interval_ms[0] < offset_ms < offset.interval_ms[1] < offset.interval_ms[0] + 200
    assert (offset.confident, [piece.drift for piece in offset.pieces]) == (True, [0])
    assert offset.curve.max() > offset.chance
    assert np.median(offset.window_offsets_ms) == pytest.approx(offset.offset_ms, abs=10)
    assert (verdict(offset).kind == "in sync") == (abs(offset_ms) < 40)


@pytest.mark.parametrize("without", [{}, {"faces": ()}], ids=["by the face", "by points"])
@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("drift", {"drift": 25 / 23.976 - 1, "offset_ms": 1200}),
        ("drift", {"drift": -0.005}),
        ("jumps", {"jump": (13.3, 300)}),
        ("jumps", {"jump": (22, -200), "offset_ms": 60}),
        ("jumps", {"jump": (14, -500), "drift": 0.02}),
    ],
)
def test_drift_and_jumps_are_told_apart_and_followed(measured, without, kind, changes):
    offset, truth = measured(without, **changes), replace(SCENE, **changes)
    assert verdict(offset).kind == kind
    assert [piece.start_s for piece in offset.pieces[1:]] == pytest.approx(
        list(truth.jump or ())[:1], abs=0.5
    )
    for piece in offset.pieces:
        for time_s in (piece.start_s + 0.5, piece.end_s - 0.5):
            expected_ms = as_read_ms(truth.offset_ms_at(time_s), "ball" if without else "talker")
            assert piece.offset_ms_at(time_s) == pytest.approx(expected_ms, abs=30 if without else 20)


@pytest.mark.parametrize("drift", [44.1 / 48 - 1, 48 / 44.1 - 1])
def test_sound_at_the_wrong_sample_rate_is_known_by_a_face(measured, drift):
    offset = measured(drift=drift)
    assert [piece.drift for piece in offset.pieces] == pytest.approx([drift], abs=1e-4)
    assert "kHz" in verdict(offset).detail


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_another_voice_gives_no_offset_and_says_what_was_searched(measured, seed):
    offset = measured(seed=seed)
    assert (offset.confident, offset.rivals_ms, offset.evidence_s) == (False, (), ())
    assert "from 18.0 s early to 18.0 s late" in verdict(offset).detail


def test_the_part_that_gave_no_evidence_is_named(measured):
    offset = measured(offset_ms=-11_200)  # the first part's sound lies before the clip
    assert offset.evidence_s[0][0] == pytest.approx(11.2, abs=1.7)
    assert "The picture gives no evidence from 0:00 to 0:1" in verdict(offset).detail


def test_a_picture_that_could_not_be_tested_says_so(measured):
    assert "no view lasts" in verdict(measured({"faces": (), "views": ()})).detail


def test_a_strict_rhythm_lists_the_offsets_that_fit(small_scene, scene_file):
    offset = engine.measure_offset(scene_file(small_scene("drummer", rhythm=True, offset_ms=130)))
    assert not offset.confident
    assert offset.rivals_ms
    assert min(abs(ms - as_read_ms(130, "drummer")) for ms in (offset.offset_ms, *offset.rivals_ms)) < 40
    assert "Something moves with the sound" in verdict(offset).detail


def test_a_measured_repair_is_in_sync(small_scene, scene_file, tmp_path):
    repaired = engine.repair(scene_file(small_scene("talker", offset_ms=330)), tmp_path / "repaired.mp4")
    assert engine.measure_offset(repaired.path).offset_ms == pytest.approx(0, abs=10)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 3))
def test_the_best_path_is_the_best_of_all_paths(seed, length):
    lags_s = np.arange(-3, 4) * 0.8
    evidence = np.random.default_rng(seed).uniform(-40, 5, (length, 7)).astype(np.float32)
    within_a_lag = maximum_filter1d(evidence, 3)

    def worth(path):
        sizes_s = np.diff(lags_s[path])
        prior = np.log(suspected_prior(lags_s[path[0]])) - jump_penalty(sizes_s[sizes_s != 0], 10).sum()
        return within_a_lag[range(length), path].sum() + prior

    best = max(map(worth, map(list, itertools.product(range(7), repeat=length))))
    assert best_path(EvidenceMap(0, 10, np.arange(length), lags_s, evidence), 0)[0] == pytest.approx(
        best, abs=1e-3
    )
