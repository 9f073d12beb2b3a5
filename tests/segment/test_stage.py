"""The boxes here come from the truth, so that a failure is the stage's own."""

import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.limits import JOB_MEMORY_VARIABLE
from engine.results import LazyMasks, Location, MapSequence, Source
from engine.scenes import Scene
from engine.segment import footage
from engine.segment.geometry import hard, overlap
from engine.segment.stage import apart
from engine.sources.combining import joined_sources
from engine.storage.cache import NO_CACHE, use_cache

SIZE_PX = (160, 90)


def located(scene, *which):
    times_s = scene.times_s
    sources = tuple(
        Source(
            n + 1,
            "",
            LazyMasks(times_s),
            np.array([scene.boxes_at(time_s)[n] for time_s in times_s]),
            (times_s < 2).astype(float),
            (),
            kind="face" if scene.kind in ("talker", "turns") else "object",
        )
        for n in which or [0]
    )
    heat = MapSequence.of(times_s, [np.zeros((9, 16))] * len(times_s))
    return Location("test", heat, sources, cuts_s=(scene.cut_s,) if scene.cut_s else ())


def overlaps(scene, source, which=0):
    return np.array(
        [overlap(scene.masks_at(t, SIZE_PX)[which], source.mask_at(t, SIZE_PX)) for t in scene.times_s[::5]]
    )


@pytest.fixture
def masked(scene_file):
    return lambda scene, *which: engine.with_masks(scene_file(scene), located(scene, *which))


@pytest.fixture
def decoded(monkeypatch):
    """The indices of the frames that are read."""
    indices, frame = [], footage.FrameReader.frame
    monkeypatch.setattr(footage.FrameReader, "frame", lambda self, n: indices.append(n) or frame(self, n))
    return indices


@pytest.mark.parametrize("kind", ["talker", "ball", "drummer"])
def test_the_object_is_masked_without_flicker(small_scene, masked, kind):
    (source,) = masked(scene := small_scene(kind)).sources
    assert overlaps(scene, source).mean() > 0.75
    areas = (np.asarray(source.masks) >= 128).sum((1, 2))
    assert np.median(abs(np.diff(areas) / areas[1:])) < 0.02


def test_a_mask_holds_while_the_camera_pans_and_zooms(small_scene, masked):
    scene = small_scene("talker", pause_s=2, pan=1, zoom=1)
    assert np.quantile(overlaps(scene, masked(scene).sources[0]), 0.1) > 0.75


def test_an_object_that_has_left_has_no_mask_until_it_is_back(small_scene, masked):
    (source,) = masked(scene := small_scene("ball", absence_s=2)).sources
    assert not np.asarray(source.masks)[70:95].any()
    assert overlaps(scene, source)[23:].mean() > 0.75


def test_each_shot_is_segmented_anew(small_scene, masked):
    found = overlaps(scene := small_scene("ball", cut_s=3), masked(scene).sources[0])
    assert min(found[:15].mean(), found[15:].mean()) > 0.75


def test_two_that_cross_keep_their_masks_and_never_share_a_pixel(small_scene, masked):
    first, second = masked(scene := small_scene("crossing"), 0, 1).sources
    assert min(overlaps(scene, first)[22:].mean(), overlaps(scene, second, 1)[22:].mean()) > 0.75
    assert not any(
        (first.mask_at(t, (960, 540)) & second.mask_at(t, (960, 540))).any() for t in scene.times_s[60:95]
    )


@pytest.mark.parametrize("seed", range(5))
def test_parted_masks_stay_apart_at_any_size_and_lose_no_pixel_between_them(seed):
    random = np.random.default_rng(seed)
    levels = list(random.choice(np.uint8([0, 90, 140, 255]), (3, 12, 12)))
    parted = apart(levels, list(random.random((3, 4))), list(random.random(3) < 0.5))
    assert np.sum([hard(each, (97, 61)) for each in parted], axis=0).max() == 1
    assert np.array_equal(np.max(parted, axis=0) >= 128, np.max(levels, axis=0) >= 128)


def test_a_joined_source_has_both_masks(small_scene, scene_file, masked):
    location = masked(small_scene("turns"), 0, 1)
    joined = replace(location, sources=(joined_sources(*location.sources),))
    (source,) = engine.with_masks(scene_file(small_scene("turns")), joined).sources
    assert np.array_equal(source.mask_at(1), location.sources[0].mask_at(1) | location.sources[1].mask_at(1))


def test_only_what_is_read_is_made_and_only_once(small_scene, masked, decoded):
    scene = small_scene("ball", rhythm=True)
    (source,) = masked(scene).sources
    assert decoded == []
    mask = source.masks.at(5.5)
    assert 0 < len(decoded) < 60
    decoded.clear()
    assert np.array_equal(masked(scene).sources[0].masks.at(5.5), mask)
    assert decoded == []


def test_the_order_of_reading_changes_nothing(small_scene, masked):
    with use_cache(NO_CACHE):
        forward, backward = (masked(small_scene("ball")).sources[0].masks for _ in range(2))
    assert np.array_equal(forward, [backward[n] for n in range(149, -1, -1)][::-1])


def test_masks_are_pickled_unmade(small_scene, masked):
    (source,) = masked(small_scene("ball")).sources
    mask = source.masks[-1]
    assert np.array_equal(pickle.loads(pickle.dumps(source)).masks[-1], mask)


def test_saved_work_holds_the_masks_and_needs_no_clip(small_scene, scene_file, tmp_path):
    scene = small_scene("ball")
    clip = engine.open_clip(shutil.copy(scene_file(scene), tmp_path))
    location = engine.with_masks(clip, located(scene))
    work = engine.Work.of(clip, analyses=(engine.Analysis("locate", "synchrony", {}, location),))
    path = engine.save_work(work, tmp_path / "work.soundsight")
    wanted = np.asarray(location.sources[0].masks)
    clip.path.unlink()
    assert np.array_equal(engine.open_work(path).analyses[0].result.sources[0].masks, wanted)


def test_masks_are_never_made_from_another_video(small_scene, scene_file, tiny_video, tmp_path):
    path = shutil.copy(scene_file(small_scene("ball")), tmp_path / "clip.mp4")
    (source,) = engine.with_masks(path, located(small_scene("ball"))).sources
    for change in (lambda: shutil.copy(tiny_video, path), path.unlink):
        change()
        with pytest.raises(engine.SoundsightError, match="changed or removed"):
            source.mask_at(1)


def test_masks_without_their_clip_say_what_to_do(small_scene):
    with pytest.raises(InputError, match="with_masks"):
        located(small_scene("ball")).sources[0].mask_at(1)


def test_without_models_or_memory_masks_are_rough_and_say_so(small_scene, scene_file, monkeypatch):
    video, location = scene_file(small_scene("ball")), located(small_scene("ball"))
    with monkeypatch.context() as small_host:
        small_host.setenv(JOB_MEMORY_VARIABLE, "1050")
        (note,) = engine.with_masks(video, location, "fine").notes
    assert "rough" in note
    assert "memory" in note
    monkeypatch.setattr("engine.models.store.has_torch", lambda: False)
    result = engine.with_masks(video, location, "fine")
    assert ".[models]" in result.notes[0]
    assert (result.models, result.sources[0].masks.maker.quality) == ((), "rough")


def test_locating_and_measuring_never_load_torch(tiny_video):
    program = (
        "import sys, engine; engine.locate(sys.argv[1], masks='fine'); engine.measure_offset(sys.argv[1]);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tiny_video], check=True)


@pytest.mark.parametrize("seed", range(8))
def test_any_boxes_and_cuts_give_well_formed_masks(tiny_video, seed):
    random = np.random.default_rng(seed)
    location = located(Scene("ball", duration_s=3.0))
    times_s = location.heat.times_s[: (1, 2, 5, 20)[seed % 4]]
    boxes = np.sort(random.uniform(-0.3, 1.3, (len(times_s), 2, 2)).clip(0, 1), axis=1).reshape(-1, 4)
    boxes[random.random(len(times_s)) < 0.2] = np.nan
    source = Source(
        1, "", LazyMasks(times_s), boxes, random.random(len(times_s)), (), kind=("face", "object")[seed // 4]
    )
    location = replace(location, sources=(source,), cuts_s=tuple(times_s[random.random(len(times_s)) < 0.2]))
    masks = engine.make_masks(tiny_video, location).sources[0].masks
    assert np.asarray(masks).shape == (len(times_s), 90, 160)
