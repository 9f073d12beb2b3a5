from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.evaluation import (
    Evaluation,
    Outline,
    Prediction,
    Reference,
    prediction_from_maps,
    reference_from_masks,
    reference_from_outlines,
    score,
    score_arrays,
    summarize,
)
from engine.methods.paper_maps import source_from_heat
from engine.results import Location, MapSequence
from engine.sources.edits import Speaker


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
    assert list(scores.figures().values()) == pytest.approx([1] * 9)


def test_with_no_source_in_the_reference_finding_none_is_right():
    reference = reference_from_masks([0, 1], [columns(0, 0)] * 2, origin="test")
    claimed = location_of(columns(0, 4, 255), columns(0, 4, 255))
    assert score(reference, claimed).iou == 0
    figures = score(reference, Location("test", claimed.heat)).figures()
    assert {name: value for name, value in figures.items() if value} == {"IoU": 1, "boundary F": 1, "mIoU": 1}


def test_only_the_analysed_range_is_scored():
    location = location_of(columns(0, 8, 255), columns(0, 8, 255))
    assert score(reference_from_masks([1, 5], [columns(0, 8)] * 2, origin="test"), location).frames == 1
    with pytest.raises(InputError, match="no frame between"):
        score(reference_from_masks([5], [columns(0, 8)], origin="test"), location)


def test_avsbenchs_scores_on_a_worked_case():
    truth = [columns(0, 10), columns(0, 10), columns(0, 0)]
    maps = [
        columns(0, 5, 200) + columns(5, 10, 100),
        columns(0, 10, 200) + columns(10, 15, 100),
        columns(0, 2, 200),
    ]
    figures = score_arrays(np.array(truth), np.array(maps)).figures()
    # The frame with no source scores the share that is left unmarked.
    assert figures["mIoU"] == pytest.approx((1 / 2 + 1 + 18 / 20) / 3)
    # One threshold serves both other frames. Above 100 the first has recall 1/2; below, the second has
    # precision 2/3. F is then 13/16 or 13/18, and the other frame's is 1.
    assert figures["F-score"] == pytest.approx((13 / 16 + 1) / 2)


def test_ciou_and_auc_on_a_worked_case():
    ramp = np.tile(np.arange(224, 0, -1, dtype=np.uint8), (224, 1))
    truth = np.zeros((3, 224, 224), bool)
    for mask, width in zip(truth, (100, 60, 10), strict=True):
        mask[:, :width] = True
    scores = score_arrays(truth, np.array([ramp] * 3))
    # 111 columns lie above the median, so the frames' cIoUs are 0.901, 0.541 and 0.090.
    assert scores.success * 3 == pytest.approx([3] * 2 + [2] * 9 + [1] * 8 + [0] * 2)
    assert scores.figures()["cIoU"] == pytest.approx(2 / 3)
    assert scores.figures()["AUC"] == pytest.approx((0.925 + 0.525 + 0.075) / 3)


def test_a_probability_of_a_half_is_outside_and_logits_are_refused():
    truth = np.array([columns(0, 10)])
    assert [score_arrays(truth, truth * level).iou for level in (0.5, 0.501, 1.0)] == [0, 1, 1]
    for maps, cause in ((truth * 7.0 - 3, "sigmoid"), (truth[[0, 0]], "as many times"), (truth[0], "H×W")):
        with pytest.raises(InputError, match=cause):
            score_arrays(truth, maps)


def test_a_mask_for_a_second_is_matched_by_a_sound_anywhere_in_that_second():
    location = location_of(*[columns(0, 8, 255)] * 3)
    barking = replace(location, sources=(replace(location.sources[0], spans_s=((0.2, 0.4),)),))
    reference = reference_from_masks([15 / 16, 31 / 16], [columns(0, 8)] * 2)
    assert [score(replace(reference, per_second=each), barking).iou for each in (False, True)] == [0, 0.5]


def test_a_frame_that_a_prediction_skips_counts_as_empty():
    reference = reference_from_masks([0.0, 0.21, 3.0], [columns(0, 8)] * 3)
    prediction = prediction_from_maps([0.0, 0.1, 0.2], [columns(0, 8) > 0] * 3)
    assert score(reference, prediction).iou == pytest.approx(2 / 3)


def turns(**spans_s):
    return tuple(Speaker(name, spans) for name, spans in spans_s.items())


def test_the_diarization_error_rate_on_a_worked_case(clip):
    reference = Reference("test", speakers=turns(ann=((0, 10),), bob=((8, 20),)))
    prediction = Prediction("model", speakers=turns(one=((0, 13),), two=((13, 23),)))
    errors = score(reference, prediction).diarization
    # Bob is missed under Ann for 2 s and taken for her for 3 s, and 3 s are claimed after the end.
    assert (errors.missed, errors.confusion, errors.false_alarm, errors.rate) == pytest.approx(
        (2, 3, 3, 8 / 22)
    )
    assert score(reference, prediction, clip=clip).figures() == {"DER": 0}  # it ends after 6 s
    assert score(reference, prediction, collar_s=0.25).diarization.confusion == pytest.approx(2.75)
    with pytest.raises(InputError, match="cannot be compared"):
        score(reference_from_masks([0], [columns(0, 8)]), prediction)


def test_a_locations_sources_are_its_speakers():
    location = location_of(*[columns(0, 4, 255)] * 3, columns(0, 0))
    assert score(Reference("test", speakers=turns(ann=((0, 9),))), location).figures() == {"DER": 1 / 4}


def test_means_are_by_category_over_the_clips_that_every_method_scored():
    def row(clip, method, width):
        scores = (
            score_arrays(np.array([columns(0, 10)]), np.array([columns(0, width, 255)])) if width else None
        )
        return Evaluation(str(clip), method, scores, category="even" if clip % 2 == 0 else "odd")

    rows = [row(clip, "a", 2 if clip % 2 else 10) for clip in range(101)]
    rows += [row(clip, "b", 5 if clip < 100 else None) for clip in range(101)] + [row(0, "broken", None)]
    found = {(each.category, each.method): each for each in summarize(rows)}
    assert list(found) == [(category, method) for category in ("", "even", "odd") for method in "ab"]
    assert [(each.clips, round(each.scores.iou, 6)) for each in found.values()][::2] == [
        (100, 0.6),
        (50, 1),
        (50, 0.2),
    ]
    # Half of the clips score 1 and half 0.2, so the mean's standard error is 0.04.
    assert found["", "a"].intervals["IoU"] == pytest.approx((0.6 - 1.96 * 0.04, 0.6 + 1.96 * 0.04), abs=0.01)
    assert summarize(rows[:1])[0].intervals == {}


def test_the_mean_der_weighs_clips_by_their_speech():
    def row(length_s):
        reference = Reference("test", speakers=turns(ann=((0, length_s),)))
        return Evaluation(
            str(length_s), "a", score(reference, Prediction("a", speakers=turns(one=((0, 1),))))
        )

    (summary,) = summarize([row(1), row(9)])
    assert summary.scores.figures() == {"DER": pytest.approx(0.8)}
    assert summary.intervals["DER"] == pytest.approx((0, 8 / 9))


def test_drawn_boxes_and_outlines_cover_their_areas(clip):
    triangle = Outline(2.0, ((0, 0), (0.5, 0), (0, 1)))
    boxes = [Outline.box(1.0, 0.1, 0.2, 0.3, 0.6), Outline.box(1.0, 0.9, 1.0, 0.8, 0.9)]
    masks = reference_from_outlines([triangle, *boxes], clip).masks
    assert masks.times_s.tolist() == [1, 2]
    assert masks[0].sum() == 96 * 108 + 48 * 27
    assert masks[1].mean() == pytest.approx(0.25, abs=0.005)
