from itertools import repeat

import cv2
import numpy as np
import pytest

import engine
from engine.evaluation.metrics import iou
from engine.scenes import Scene
from engine.segment.geometry import box_of
from tests.footage import as_read_ms, filmed, holds

SIZE_PX = (160, 90)


def overlap(source, scene, actor):
    pairs = [(source.mask_at(t, SIZE_PX), scene.masks_at(t, SIZE_PX)[actor]) for t in scene.times_s[::5]]
    return np.mean([(found & true).sum() / max(1, (found | true).sum()) for found, true in pairs])


def pointing(location, scene):
    moments = [(location.heat.at(t), t) for t in scene.times_s[::5]]
    truths = [(heat, scene.sounding_mask_at(t, heat.shape[::-1])) for heat, t in moments]
    return np.mean([truth.flat[heat.argmax()] for heat, truth in truths if truth.any()])


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("ball", {}),
        ("talker", {}),
        ("drummer", {}),
        ("talker", {"offset_ms": -870}),
        ("drummer", {"pan": 1, "shake": 2}),
        ("talker", {"cut_s": 3.0}),
        ("drummer", {"cut_s": 3.0}),
    ],
)
def test_the_one_source_is_found_outlined_and_timed(scene_file, small_scene, kind, changes):
    scene = small_scene(kind, **changes)
    location = engine.locate(scene_file(scene))
    assert len(location.sources) == 1
    assert pointing(location, scene) > 0.9
    assert overlap(location.sources[0], scene, 0) > 0.7
    assert location.offset_ms == pytest.approx(as_read_ms(scene.offset_ms, kind), abs=20)


@pytest.mark.parametrize("kind", ["turns", "duet", "trio"])
def test_each_of_several_sources_has_its_own_mask_and_spans(scene_file, small_scene, kind):
    scene = small_scene(kind, duration_s=8.0)
    sources = engine.track(scene_file(scene)).sources
    assert len(sources) == scene.source_count
    for actor, spans_s in enumerate(scene.spans_s):
        source = max(sources, key=lambda each: overlap(each, scene, actor))
        assert overlap(source, scene, actor) > 0.5
        right = [source.sounds_at(t) == any(a <= t < b for a, b in spans_s) for t in scene.times_s]
        assert np.mean(right) > 0.88


@pytest.mark.parametrize("kind", ["ball", "drummer", "turns"])
def test_each_single_sound_is_an_event_of_its_source(scene_file, small_scene, kind):
    scene = small_scene(kind, duration_s=8.0) if kind == "turns" else small_scene(kind)
    sources = engine.locate(scene_file(scene)).sources
    for onsets_s in scene.onsets_s:
        source = max(sources, key=lambda each: each.sounds_at(np.median(onsets_s)))
        assert [onset_s for onset_s, _ in source.events_s] == pytest.approx(onsets_s, abs=0.03)


def test_a_voice_over_has_no_source(scene_file, small_scene):
    location = engine.locate(scene_file(small_scene("voiceover")))
    assert not location.found
    assert not location.offset.confident


def test_a_talker_heard_with_another_voice_is_no_source(tmp_path, small_scene):
    frames = list(small_scene("talker").frames())
    dubbed = [
        filmed(tmp_path / f"{seed}.mp4", frames, small_scene("talker", seed=seed)) for seed in range(1, 9)
    ]
    # At the stated rate of 0.02, one false alarm in eight has a chance of 0.15, and two of 0.01.
    assert sum(engine.locate(path).found for path in dubbed) <= 1


@pytest.mark.parametrize(("degrees", "scale"), [(45, 0.8), (-50, 0.45), (0, 0.17)])
def test_a_talker_too_turned_or_small_to_look_like_one_is_found(tmp_path, small_scene, degrees, scale):
    scene = small_scene("talker")
    turn = cv2.getRotationMatrix2D(np.divide(scene.size_px, 2), degrees, scale)

    def warped(image):
        return cv2.warpAffine(cv2.GaussianBlur(image, (0, 0), 0.4 / scale), turn, scene.size_px)

    location = engine.locate(filmed(tmp_path / "turned.mp4", map(warped, scene.frames()), scene))
    (source,), head = location.sources, warped(scene.masks_at(3, scene.size_px)[0].astype(np.float32)) > 0.5
    if not location.models and source.kind == "object":
        # The built-in detector finds only upright faces of some size, and leaves only a moving mouth.
        assert holds(box_of(head), source.box_at(3))
    else:
        assert holds(source.box_at(3), box_of(head))
        assert iou(head, source.mask_at(3, scene.size_px)) > 0.6


@pytest.mark.parametrize("shape", [(90, 160), (16, 16), (18, 2000), (2000, 18)])
@pytest.mark.parametrize("level", [0, 120])
def test_a_blank_picture_of_any_shape_has_no_source(tmp_path, shape, level):
    frames = repeat(np.full((*shape, 3), level, np.uint8))
    location = engine.locate(filmed(tmp_path / "blank.mp4", frames, Scene("talker", duration_s=3)))
    assert not location.found
    assert not location.offset.confident


def test_a_source_keeps_its_identity_through_a_long_clip_whose_start_shows_early(scene_file):
    scene = Scene("turns", duration_s=32, size_px=(320, 180), fps=15)
    updates = []
    location = engine.locate(scene_file(scene), progress=updates.append)
    assert len(location.sources) == 2
    assert all(np.isfinite(source.boxes).mean() > 0.95 for source in location.sources)
    assert pointing(location, scene) > 0.9
    (early,) = [update.partial for update in updates if update.partial]
    assert early.found
    assert early.heat.times_s[-1] < 16


def test_a_range_answers_on_the_files_clock(scene_file, small_scene):
    scene = small_scene("turns", duration_s=8.0)
    actor = int(scene.spans_s[1][0][0] > scene.spans_s[0][0][0])
    start_s = scene.spans_s[actor][0][0]
    (source,) = engine.locate(engine.open_clip(scene_file(scene), start_s=start_s)).sources
    assert source.times_s[0] == pytest.approx(start_s, abs=0.05)
    assert iou(scene.masks_at(7, SIZE_PX)[actor], source.mask_at(7, SIZE_PX)) > 0.75  # a rough mask's


def test_a_stroke_chooses_whom_to_track(scene_file, small_scene):
    scene = small_scene("duet", duration_s=8.0)
    for actor in (0, 1):
        x0, y0, x1, y1 = scene.boxes_at(2)[actor].clip(0, 1)
        across = [(0.8 * x0 + 0.2 * x1, (y0 + y1) / 2), (0.2 * x0 + 0.8 * x1, (y0 + y1) / 2)]
        stroke = engine.Stroke(time=2, label="source", points=across)
        (source,) = engine.track(scene_file(scene), strokes=[stroke]).sources
        assert overlap(source, scene, actor) > 0.5


def test_a_stroke_on_a_thing_holds_through_a_long_shot(scene_file):
    scene = Scene("duet", duration_s=32, size_px=(320, 180), fps=15)
    x0, y0, x1, y1 = scene.boxes_at(16)[0].clip(0, 1)
    stroke = engine.Stroke(time=16, label="source", points=[(x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2)])
    (source,) = engine.track(scene_file(scene), strokes=[stroke]).sources
    for time_s in (3, 16, 29):
        assert source.sounds_at(time_s)
        assert source.box_at(time_s)[0::2] == pytest.approx((x0, x1), abs=0.15)


def test_of_some_boxes_only_the_sources_beats_chance(scene_file, small_scene):
    scene = small_scene("talker")
    talker = tuple(scene.boxes_at(1)[0].clip(0, 1))
    far_side = (0.7, 0, 1, 1) if talker[0] < 0.4 else (0, 0, 0.3, 1)
    ranking = engine.rank_regions(scene_file(scene), [far_side, talker], time_s=1)
    assert [(each.index, each.beats_chance) for each in ranking] == [(1, True), (0, False)]


def test_a_box_in_pixels_is_refused(tiny_video):
    with pytest.raises(engine.SoundsightError, match="from 0 to 1"):
        engine.rank_regions(tiny_video, [(10, 10, 80, 60)])
