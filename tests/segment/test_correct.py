from dataclasses import replace

import cv2
import numpy as np
import pytest

import engine
from engine.calls.correct import correct_frame, suggest_time
from engine.errors import Cancelled, InputError
from engine.evaluation.metrics import iou
from engine.results import Face, LazyMasks, Location, MapSequence, Source
from engine.scenes import Scene
from engine.strokes import Stroke, stroke_mask, strokes_json

SIZE_PX = (160, 90)


def result_of(scene, spoil=lambda mask, time_s: mask):
    """A result whose one source is the scene's first, spoilt in some way."""
    times_s = scene.times_s
    masks = [spoil(scene.masks_at(t, SIZE_PX)[0], t) * np.uint8(255) for t in times_s]
    maps = MapSequence.of(times_s, masks)
    boxes = np.array([scene.boxes_at(t)[0] for t in times_s])
    return Location(
        "test", maps, (Source(1, "Mine", maps, boxes, np.ones(len(maps)), ((0, scene.duration_s),)),)
    )


def nothing_found(scene):
    return Location("test", MapSequence.of(scene.times_s, [np.zeros((45, 80))] * len(scene.times_s)))


def stroke_across(scene, time_s, which=0, **fields):
    x0, y0, x1, y1 = scene.boxes_at(time_s)[which]
    points = [(x0 + share * (x1 - x0), y0 + share * (y1 - y0)) for share in (0.27, 0.73)]
    return Stroke(time=time_s, label="source", points=points, **fields)


def overlap(scene, source, first_s, last_s, which=0):
    times_s = np.arange(first_s, last_s, 0.4)
    return np.mean([iou(scene.masks_at(t, SIZE_PX)[which], source.mask_at(t, SIZE_PX)) for t in times_s])


@pytest.fixture(scope="module")
def ball(small_scene):
    return small_scene("ball")


def test_one_stroke_outlines_an_object_through_the_shot_when_nothing_was_found(ball, scene_file):
    result = engine.correct(scene_file(ball), [stroke_across(ball, 3)], start=nothing_found(ball))
    (source,) = result.sources
    assert overlap(ball, source, 0, 6) > 0.8
    assert source.sounds_at(1)
    assert ball.masks_at(1, (80, 45))[0].flat[result.heat.at(1).argmax()]


def test_a_stroke_on_another_object_moves_the_source_there_and_keeps_its_name(small_scene, scene_file):
    scene = small_scene("turns")
    result = engine.correct(scene_file(scene), [stroke_across(scene, 2, which=1)], start=result_of(scene))
    (source,) = result.sources
    assert source.name == "Mine"
    assert overlap(scene, source, 0, 6, which=1) > 0.6
    assert overlap(scene, source, 0, 6, which=0) == 0


def test_a_new_source_leaves_the_others_alone(small_scene, scene_file):
    scene = small_scene("turns")
    start = result_of(scene)
    first, second = engine.correct(
        scene_file(scene), [stroke_across(scene, 2, 1, source=2)], start=start
    ).sources
    assert first is start.sources[0]
    assert second.id == 2
    assert overlap(scene, second, 0, 6, which=1) > 0.6


def test_a_background_stroke_removes_a_leak_from_every_frame(small_scene, scene_file):
    scene = small_scene("talker")
    start = result_of(scene, lambda mask, _: mask | np.roll(mask, 22, axis=1))
    _, y0, x1, y1 = scene.boxes_at(3)[0]
    points = [(x1 + 0.07, y0 + share * (y1 - y0)) for share in (0.25, 0.75)]
    result = engine.correct(
        scene_file(scene), [Stroke(time=3, label="background", points=points)], start=start
    )
    assert overlap(scene, start.sources[0], 0, 6) < 0.6
    assert overlap(scene, result.sources[0], 0, 6) > 0.8


@pytest.mark.parametrize("seed", range(4))
def test_a_stroked_pixel_always_obeys(ball, scene_file, seed):
    random = np.random.default_rng(seed)
    strokes = [
        Stroke(
            time=time_s, label=label, points=random.random((3, 2)).tolist(), width=random.uniform(0.002, 0.04)
        )
        for time_s, label in zip(
            (0, 2.4, 5.96), random.permutation(["source", "background", "source"]), strict=True
        )
    ]
    start, size_px = result_of(ball), (480, 270)
    result = engine.correct(scene_file(ball), strokes, start=start)
    for stroke in strokes:
        quick = correct_frame(scene_file(ball), strokes, stroke.time, start=start)
        for image in (result.sources[0].masks.at(stroke.time), result.heat.at(stroke.time), quick):
            under = cv2.resize(image, size_px)[stroke_mask(stroke, size_px)]
            assert ((under >= 128) == (stroke.label == "source")).all()


def test_a_later_stroke_never_changes_another_stroked_frame(small_scene, scene_file):
    scene = small_scene("talker")
    video, start = scene_file(scene), result_of(scene)
    x0, _, x1, y1 = scene.boxes_at(1)[0]
    chest = [(x0, y1 + 0.2), (x1, y1 + 0.2)]
    strokes = [
        stroke_across(scene, 1),
        Stroke(time=4, label="source", points=chest),
        Stroke(time=1, label="background", points=chest),
        Stroke(time=3, label="background", points=chest, width=0.1),
    ]
    before, after = (engine.correct(video, strokes[:count], start=start).sources[0] for count in (2, 4))
    assert after.mask_at(4)[stroke_mask(strokes[1], (after.masks.width, after.masks.height))].all()
    assert np.array_equal(after.masks.at(4), before.masks.at(4))


@pytest.mark.parametrize("points", [[(0.16, 0.9)], [(0.16, 0.85), (0.16, 0.95)]], ids=["click", "line"])
def test_adding_a_talkers_arm_keeps_the_mask_and_the_boxes_on_the_face(small_scene, scene_file, points):
    scene = small_scene("talker")
    start = result_of(scene)
    talker = replace(start.sources[0], masks=LazyMasks(scene.times_s), kind="face")
    stroke = Stroke(time=2, label="source", points=points)
    (source,) = engine.correct(scene_file(scene), [stroke], start=replace(start, sources=(talker,))).sources
    assert source.mask_at(3, SIZE_PX)[scene.masks_at(3, SIZE_PX)[0]].mean() > 0.9
    assert source.mask_at(3, SIZE_PX)[81, 26]
    assert np.array_equal(source.boxes, talker.boxes)
    assert source.spans_s == talker.spans_s


def test_a_click_on_a_silent_person_takes_over_their_head_and_leaves_the_talker_alone(
    small_scene, scene_file
):
    scene = small_scene("turns")
    start, heads = result_of(scene), np.array([scene.boxes_at(time_s)[1] for time_s in scene.times_s])
    talker = replace(start.sources[0], masks=LazyMasks(scene.times_s), kind="face")
    start = replace(start, sources=(talker,), silent_faces=(Face(scene.times_s, heads),))
    start = engine.with_masks(scene_file(scene), start)
    click = Stroke(time=2, label="source", points=[(heads[50, :2] + heads[50, 2:]) / 2], source=2)
    result = engine.correct(scene_file(scene), [click], start=start)
    assert (result.sources[1].kind, result.silent_faces) == ("face", ())
    assert np.array_equal(result.sources[1].boxes, heads)
    assert np.array_equal(result.sources[0].masks[60], start.sources[0].masks[60])


def test_a_marked_object_that_leaves_has_no_box_until_it_is_back(small_scene, scene_file):
    scene = small_scene("ball", absence_s=2)
    (source,) = engine.correct(
        scene_file(scene), [stroke_across(scene, 1)], start=nothing_found(scene)
    ).sources
    assert np.isnan(source.boxes[70:95]).all()
    assert overlap(scene, source, 4.8, 6) > 0.75


def test_strokes_stop_at_a_cut(small_scene, scene_file):
    scene = small_scene("ball", cut_s=3)
    start = result_of(scene, lambda mask, _: np.roll(mask, -40, axis=0))
    (source,) = engine.correct(scene_file(scene), [stroke_across(scene, 1)], start=start).sources
    assert overlap(scene, source, 0, 3) > 0.75
    for index in (75, 100, 149):
        assert np.array_equal(
            source.masks[index], cv2.resize(start.sources[0].masks[index], source.masks[0].shape[::-1])
        )


def test_painting_over_the_whole_source_removes_it(ball, scene_file):
    everywhere = Stroke(time=2, label="background", points=((0, 0.5), (1, 0.5)), width=1)
    result = engine.correct(scene_file(ball), [everywhere], start=result_of(ball))
    assert not result.found
    assert np.asarray(result.heat).max() < 64


def test_a_background_stroke_never_makes_a_source_of_a_guess(ball, scene_file):
    found = result_of(ball)
    start = replace(found, sources=(), guess=found.sources[0])
    corner = Stroke(time=2, label="background", points=((0.02, 0.02),))
    assert not engine.correct(scene_file(ball), [corner], start=start).found


def test_on_a_long_clip_strokes_travel_to_the_ends_of_their_shot_and_no_further(scene_file):
    scene = Scene("talker", duration_s=48, size_px=(256, 144), fps=12, cut_s=30)
    start = result_of(scene, lambda mask, _: np.roll(mask, 80, axis=1))
    x0, y0, x1, y1 = scene.boxes_at(15)[0]
    corners = [(0.2, 0.2), (0.8, 0.2), (0.75, 0.7), (0.5, 0.92), (0.25, 0.7), (0.15, 0.25), (0.5, 0.06)]
    loop = Stroke(
        time=15, label="source", points=[(x0 + x * (x1 - x0), y0 + y * (y1 - y0)) for x, y in corners]
    )
    (source,) = engine.correct(scene_file(scene), [loop], start=start).sources
    assert min(overlap(scene, source, first_s, first_s + 6) for first_s in range(0, 30, 6)) > 0.75
    assert np.array_equal(source.boxes[360:], start.sources[0].boxes[360:])
    assert overlap(scene, source, 30.2, 33) == 0


def test_the_papers_way_raises_the_stroked_regions_near_their_frame_only(ball, scene_file):
    start = result_of(ball, lambda mask, _: np.roll(mask, -45, axis=0))
    heat = engine.correct(scene_file(ball), [stroke_across(ball, 3)], start=start, way="paper").heat
    stroked = stroke_mask(stroke_across(ball, 3), SIZE_PX)
    assert heat.at(3)[stroked].mean() == pytest.approx(128, abs=15)
    assert heat.at(3)[start.heat.at(3) > 0].min() == pytest.approx(128, abs=2)
    assert np.array_equal(heat.at(0.2), start.heat.at(0.2))


def test_a_strokes_file_corrects_the_automatic_result(ball, scene_file, tmp_path):
    (path := tmp_path / "strokes.json").write_text(strokes_json([stroke_across(ball, 3)]))
    assert overlap(ball, engine.correct(scene_file(ball), path).sources[0], 0, 6) > 0.75


def test_strokes_outside_the_range_are_noted_and_past_the_end_refused(ball, scene_file):
    start, clip = nothing_found(ball), engine.open_clip(scene_file(ball), end_s=4)
    assert "outside the chosen range" in engine.correct(clip, [stroke_across(ball, 5)], start=start).notes[-1]
    with pytest.raises(InputError, match=r"at 75 s.*ends at 6"):
        engine.correct(clip, [stroke_across(ball, 3).model_copy(update={"time": 75})], start=start)
    with pytest.raises(InputError, match="seeds, paper"):
        engine.correct(clip, [], way="other")


def test_it_can_be_cancelled(ball, scene_file):
    def cancel(update):
        assert update.share < 1
        raise Cancelled

    with pytest.raises(Cancelled):
        engine.correct(scene_file(ball), [stroke_across(ball, 3)], start=nothing_found(ball), progress=cancel)


def test_the_suggested_frame_is_where_the_mask_goes_wrong_until_it_is_stroked(ball):
    start = result_of(ball, lambda mask, time_s: mask & (not 0.8 < time_s < 1.4))
    assert 0.8 < suggest_time(start) < 1.4
    assert suggest_time(start, [stroke_across(ball, 1.1)]) > 2
    assert 0 <= suggest_time(nothing_found(ball)) < 6
