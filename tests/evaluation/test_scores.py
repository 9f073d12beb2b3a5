import numpy as np
import pytest

from engine.errors import InputError
from engine.evaluation import Outline, reference_from_masks, reference_from_outlines, score
from engine.methods.paper_maps import source_from_heat
from engine.results import Location, MapSequence


def columns(first, last, value=1):
    image = np.zeros((10, 20), np.uint8)
    image[:, first:last] = value
    return image


def location_of(*heats):
    heat = MapSequence.of(np.arange(len(heats), dtype=float), heats)
    return Location("test", heat, (source_from_heat(heat),))


def test_curves_are_means_over_frames_and_a_hit_needs_over_half():
    reference = reference_from_masks([0, 1, 2], [columns(0, 8)] * 3, origin="test")
    scores = score(reference, location_of(columns(0, 4, 255), columns(4, 12, 255), columns(0, 8, 100)))
    low, high = 50, 200
    assert scores.precision[[low, high]] == pytest.approx([2.5 / 3, 1.5 / 2])
    assert scores.recall[[low, high]] == pytest.approx([2 / 3, 1 / 3])
    assert scores.hit_ratio[[low, high]] == pytest.approx([2 / 3, 1 / 3])
    assert scores.pointing == pytest.approx(2.5 / 3)
    assert scores.iou == pytest.approx((1 / 2 + 1 / 3 + 0) / 3)


def test_void_pixels_count_neither_way():
    reference = reference_from_masks([0], [columns(0, 5) + columns(5, 10, 255)], origin="test")
    scores = score(reference, location_of(columns(0, 10, 255), columns(0, 10, 255)))
    assert set(scores.figures().values()) == {1}


def test_with_no_source_in_the_reference_finding_none_is_right():
    reference = reference_from_masks([0, 1], [columns(0, 0)] * 2, origin="test")
    claimed = location_of(columns(0, 4, 255), columns(0, 4, 255))
    assert score(reference, claimed).iou == 0
    figures = score(reference, Location("test", claimed.heat)).figures()
    assert figures == {"AP": 0, "IoU": 1, "boundary F": 1, "pointing": 0, "hit ratio": 0}


def test_only_the_analysed_range_is_scored():
    location = location_of(columns(0, 8, 255), columns(0, 8, 255))
    assert score(reference_from_masks([1, 5], [columns(0, 8)] * 2, origin="test"), location).frames == 1
    with pytest.raises(InputError, match="no frame between"):
        score(reference_from_masks([5], [columns(0, 8)], origin="test"), location)


def test_drawn_boxes_and_outlines_cover_their_areas(clip):
    triangle = Outline(2.0, ((0, 0), (0.5, 0), (0, 1)))
    boxes = [Outline.box(1.0, 0.1, 0.2, 0.3, 0.6), Outline.box(1.0, 0.9, 1.0, 0.8, 0.9)]
    masks = reference_from_outlines([triangle, *boxes], clip).masks
    assert masks.times_s.tolist() == [1, 2]
    assert masks[0].sum() == 96 * 108 + 48 * 27
    assert masks[1].mean() == pytest.approx(0.25, abs=0.005)
