"""The cues here come from the truth, so that a failure is the outliner's own."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.scenes import box_iou
from engine.evaluation.metrics import iou
from engine.features.stretch import stretches
from engine.media import open_clip
from engine.segment.cue import Cue
from engine.segment.outlines import likeness, outline


@pytest.fixture(scope="module")
def stretch_of(scene_file):
    return cache(lambda scene: next(stretches(open_clip(scene_file(scene)))))


def true_boxes(scene, stretch, which=0):
    return np.array([scene.boxes_at(time_s)[which] for time_s in stretch.times_s])


def cue_for(scene, stretch, which=0, *, until_s=np.inf):
    """A point on the source, and for a talker the square that a face finder gives."""
    corners = np.nan_to_num(true_boxes(scene, stretch, which)).reshape(-1, 2, 2) * stretch.size_px
    sizes = corners[:, 1] - corners[:, 0]
    path = corners[:, 0] + sizes * (0.42, 0.4)
    weight = np.array([scene.sounding_at(t)[which] and t < until_s for t in stretch.times_s], float)
    if scene.kind not in ("talker", "turns"):
        return Cue(path, weight, 8)
    centres, half = corners[:, 0] + sizes * (0.5, 0.56), 0.33 * sizes[:, 1:]
    return Cue(centres + half * (0, 0.6), weight, 8, np.hstack([centres - half, centres + half]))


def mask_iou(scene, stretch, found, which=0):
    pairs = zip(stretch.times_s[::8], found.masks[::8], strict=True)
    size_px = stretch.size_px
    return np.mean([iou(scene.masks_at(t, size_px)[which], cv2.resize(m, size_px) >= 128) for t, m in pairs])


def outlined(scene, stretch, **cue):
    (found,) = outline(stretch, [cue_for(scene, stretch, **cue)])
    return found, box_iou(true_boxes(scene, stretch), found.boxes)


@pytest.mark.parametrize("kind", ["talker", "ball", "drummer"])
def test_the_whole_object_is_outlined_without_flicker(small_scene, stretch_of, kind):
    scene = small_scene(kind)
    found, _ = outlined(scene, stretch := stretch_of(scene))
    assert mask_iou(scene, stretch, found) > 0.75
    areas = (found.masks >= 128).sum((1, 2))
    assert np.abs(np.diff(areas) / areas[1:]).max() < 0.08


def test_the_level_fades_with_distance_outside_the_object(small_scene, stretch_of):
    scene = small_scene("talker")
    mask = outlined(scene, stretch_of(scene))[0].masks[40]
    distance = cv2.distanceTransform(np.uint8(mask < 128), cv2.DIST_L2, 3)
    levels = [mask[(distance > near) & (distance <= near + 4)].mean() for near in (1, 5, 9, 13)]
    assert levels == sorted(levels, reverse=True)
    assert levels[-1] > 0


@pytest.mark.parametrize("kind", ["talker", "ball"])
def test_a_track_holds_through_a_pause_while_the_camera_pans_and_zooms(small_scene, stretch_of, kind):
    scene = small_scene(kind, pause_s=2, pan=1, zoom=1)
    assert np.quantile(outlined(scene, stretch_of(scene))[1], 0.1) > 0.75


def test_a_track_holds_behind_a_board_that_passes(small_scene, stretch_of):
    scene = small_scene("talker", occlusion_s=3)
    overlaps = outlined(scene, stretch_of(scene), until_s=2)[1]
    assert overlaps[75:100].mean() > 0.65
    assert overlaps[125:].min() > 0.75


@pytest.mark.parametrize("kind", ["talker", "ball"])
def test_an_object_that_leaves_has_no_box_until_it_is_back(small_scene, stretch_of, kind):
    scene = small_scene(kind, absence_s=2)
    found, overlaps = outlined(scene, stretch_of(scene), until_s=2)
    assert np.isnan(found.boxes[70:95]).all()
    assert not found.masks[70:95].any()
    assert overlaps[115:].mean() > 0.75


def test_two_that_cross_keep_their_identities_and_never_share_a_pixel(small_scene, stretch_of):
    scene = small_scene("crossing")
    stretch = stretch_of(scene)
    both = outline(stretch, [cue_for(scene, stretch, which, until_s=2) for which in (0, 1)])
    for which, found in enumerate(both):
        assert box_iou(true_boxes(scene, stretch, which), found.boxes)[110:].mean() > 0.75
    assert not ((both[0].masks >= 128) & (both[1].masks >= 128)).any()


def test_after_a_cut_the_cue_finds_the_object_anew_and_nothing_lingers_without_one(small_scene, stretch_of):
    scene = small_scene("ball", cut_s=3)
    overlaps = outlined(scene, stretch_of(scene))[1]
    assert min(overlaps[:75].mean(), overlaps[75:].mean()) > 0.75
    found, overlaps = outlined(scene, stretch_of(scene), until_s=2.8)
    assert (np.isnan(found.boxes[75:, 0]) | (overlaps[75:] > 0.4)).all()


def test_memory_carries_a_silent_source_on_and_tells_sources_apart(small_scene, stretch_of):
    scene = small_scene("crossing")
    early, late = stretch_of(scene)[:40], stretch_of(scene)[40:]
    memories = [found.memory for found in outline(early, [cue_for(scene, early, which) for which in (0, 1)])]
    (carried,) = outline(late, [None], memories[:1])
    assert box_iou(true_boxes(scene, late), carried.boxes)[-40:].mean() > 0.75
    (anew,) = outline(late[-40:], [cue_for(scene, late[-40:])])
    assert likeness(anew.memory, memories[0]) > 0.75 > likeness(anew.memory, memories[1])


@pytest.mark.parametrize("seed", range(12))
def test_any_cue_on_any_stretch_gives_well_formed_outlines(small_scene, stretch_of, seed):
    random = np.random.default_rng(seed)
    stretch = stretch_of(small_scene("ball"))[: (1, 2, 5, 30)[seed % 4]]
    if seed % 3 == 0:
        stretch = replace(stretch, grey=0 * stretch.grey, chroma=0 * stretch.chroma, flow=0 * stretch.flow)
    count = len(stretch)
    stretch = replace(stretch, cuts=random.random(count) < 0.1)
    path = np.tile(random.uniform(-0.3, 1.3, 2) * stretch.size_px, (count, 1))
    half = random.uniform(1, 200)
    face_box = np.hstack([path - half, path + half])
    cues = [
        Cue(path, random.random(count), 8),
        Cue(path, np.ones(count), 8, face_box),
        Cue(path, np.zeros(count), 8),
    ]
    *heard, silent = outline(stretch, cues)
    for found in heard:
        boxes = found.boxes[np.isfinite(found.boxes[:, 0])]
        assert len(found.masks) == len(found.boxes) == count
        assert ((boxes[:, :2] >= 0) & (boxes[:, :2] < boxes[:, 2:]) & (boxes[:, 2:] <= 1)).all()
    assert silent.memory is None
    assert not silent.masks.any()
