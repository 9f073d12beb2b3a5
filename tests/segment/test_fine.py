"""The few tests that run the models. Each picture that SAM embeds costs seconds, so the clicks share one."""

import numpy as np
import pytest

import engine
from engine.calls.correct import correct_frame
from engine.calls.masks import with_rough_masks
from engine.models import DINOV2, SAM, find
from engine.results import LazyMasks, Location, MapSequence, Source
from engine.scenes import Scene
from engine.segment.geometry import hard, overlap
from engine.strokes import Stroke

pytestmark = pytest.mark.skipif(
    not (find(SAM, download=False).folder and find(DINOV2, download=False).folder),
    reason="needs the extra `models`, and `soundsight models`",
)
SIZE_PX = (480, 270)
SCENE = Scene("talker", duration_s=6.0, size_px=SIZE_PX)


@pytest.fixture(scope="module")
def clip(scene_file):
    return engine.open_clip(scene_file(SCENE), end_s=0.6)


@pytest.fixture(scope="module")
def talker(clip):
    times_s = clip.frame_times()
    boxes = np.array([SCENE.boxes_at(time_s)[0] for time_s in times_s])
    source = Source(1, "", LazyMasks(times_s), boxes, np.ones(len(times_s)), (), kind="face")
    return Location("test", MapSequence.of(times_s, [np.zeros((9, 16))] * len(times_s)), (source,))


def place(time_s, across, down):
    """In the head's own coordinates."""
    x0, y0, x1, y1 = SCENE.boxes_at(time_s)[0]
    return x0 + across * (x1 - x0), y0 + down * (y1 - y0)


def covers(mask, point):
    return mask[int(point[1] * mask.shape[0]), int(point[0] * mask.shape[1])]


def test_the_mask_is_the_whole_talker_on_every_frame(clip, talker):
    location = engine.with_masks(clip, talker, "fine")
    assert (location.models, location.notes) == (("DINOv2", "SAM 2.1"), ())
    (source,) = location.sources
    assert (source.masks.width, source.masks.height) == SIZE_PX
    for time_s in source.times_s:
        mask, head = source.mask_at(time_s), SCENE.masks_at(time_s)[0]
        assert mask[head].mean() > 0.95
        assert covers(mask, place(time_s, 0.5, 1.7))
        assert not covers(mask, place(time_s, -0.4, 0.3))
        assert not mask[:, 250:].any()


def test_a_click_selects_the_object_and_further_strokes_change_a_part(clip, talker):
    def after(*strokes):
        return hard(correct_frame(clip, strokes, 0.2, start=talker, masks="fine"), SIZE_PX)

    def click(point, label="source", **fields):
        return Stroke(time=0.2, label=label, points=[point], **fields)

    face, chest, screen = place(0.2, 0.3, 0.6), place(0.2, 0.5, 1.7), (0.7, 0.2)
    whole = after(click(face))
    assert covers(whole, chest)
    assert not covers(after(click(face, extent="part")), chest)
    without = after(click(face), click(chest, "background"))
    assert overlap(without, SCENE.masks_at(0.2)[0]) > 0.7
    with_screen = after(click(face), click(screen))
    assert with_screen[whole].all()
    assert (with_screen & ~whole).mean() > 0.03


def test_a_stroke_changes_the_fine_mask_and_not_the_rough_one_that_stood_in(clip, talker):
    corner = Stroke(time=0.2, label="background", points=[(0.95, 0.05)])
    levels = correct_frame(clip, [corner], 0.2, start=with_rough_masks(clip, talker), masks="fine")
    assert covers(levels >= 128, place(0.2, 0.5, 1.7))
