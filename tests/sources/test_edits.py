import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.results import Face, Offset, OffsetPiece
from engine.results.clock import shifted
from engine.results.lanes import lanes_of
from engine.results.spans import difference, intersection, merged, spans_to_flags
from engine.sources.edit_files import edits_json, read_edits, read_rttm
from engine.sources.editing import apply_edits, place_of
from engine.sources.edits import (
    AddSource,
    AddSpan,
    DeleteSpan,
    ImportTurns,
    MergeSources,
    MoveSpan,
    Place,
    ReassignSpan,
    Speaker,
    SplitSpan,
)
from tests.export.squares import moving_square, square_location

LEFT = replace(
    moving_square(1, "Left", lambda t: 0.2 if t < 7 else None, [(1, 3), (5, 6)], 10),
    events_s=((1, 1.5), (2.5, 3)),
    kind="face",
)
RIGHT = replace(moving_square(2, "Right", lambda t: 0.8, [(3, 5)], 10), kind="face")
SILENT = moving_square(3, "", lambda t: 0.5, [], 10)
TALK = replace(
    square_location(LEFT, RIGHT), off_screen_s=((7, 9),), silent_faces=(Face(SILENT.times_s, SILENT.boxes),)
)
L, R, OFF = LEFT.spans_s, RIGHT.spans_s, TALK.off_screen_s
CASES = [
    ([AddSpan(2, 6, 8)], {1: L, 2: (*R, (6, 8)), 0: ((8, 9),)}),
    ([MoveSpan(1, 2, 0.5, 2)], {1: ((0.5, 2), (5, 6)), 2: R, 0: OFF}),
    ([MoveSpan(1, 2, 1, 5.5)], {1: ((1, 6),), 2: R, 0: OFF}),
    ([DeleteSpan(1, 5), DeleteSpan(0, 8)], {1: ((1, 3),), 2: R}),
    ([SplitSpan(1, 2)], {1: ((1, 2), (2, 3), (5, 6)), 2: R, 0: OFF}),
    ([SplitSpan(1, 2), ReassignSpan(1, 2.5, to=2)], {1: ((1, 2), (5, 6)), 2: ((2, 3), *R), 0: OFF}),
    ([ReassignSpan(2, 4, to=0)], {1: L, 2: (), 0: (*R, *OFF)}),
    ([ReassignSpan(0, 8, to=Place(1, 0.8, 0.5))], {1: L, 2: (*R, *OFF)}),
    ([MergeSources(2, into=1)], {1: ((1, 3), *R, (5, 6)), 0: OFF}),
    ([MergeSources(2, into=0)], {1: L, 0: (*R, *OFF)}),
    ([MergeSources(0, into=2)], {1: L, 2: (*R, *OFF)}),
    ([AddSource(Place(8, 0.52, 0.4))], {1: L, 2: R, 3: OFF}),
    ([ImportTurns((Speaker("A", ((1, 2),), source=2),))], {1: (), 2: ((1, 2),)}),
]


def spans(location):
    return {lane.id: lane.spans_s for lane in lanes_of(location)}


@pytest.mark.parametrize(("edits", "expected"), CASES)
def test_each_edit_changes_its_spans_and_no_others(edits, expected, tmp_path):
    (tmp_path / "edits.json").write_text(edits_json(edits))
    assert list(read_edits(tmp_path / "edits.json")) == edits
    edited = apply_edits(TALK, edits)
    assert spans(edited) == expected
    for source in edited.sources:
        assert np.array_equal(source.activity > 0.5, spans_to_flags(source.spans_s, source.times_s))
    assert spans(apply_edits(shifted(TALK, 20), shifted(tuple(edits), 20))) == spans(shifted(edited, 20))


def test_events_go_with_their_span_and_an_undivided_span_is_one():
    left, right, off = lanes_of(apply_edits(TALK, [SplitSpan(1, 2), ReassignSpan(1, 2.5, to=2)]))
    assert (left.events_s, right.events_s, off.events_s) == (((1, 1.5), (5, 6)), ((2.5, 3), (3, 5)), OFF)


def test_an_event_that_outlasts_its_span_is_not_cut_by_an_edit_elsewhere():
    talk = replace(TALK, sources=(replace(LEFT, events_s=((2.5, 3.2), (5.5, 6.2))),))
    assert apply_edits(talk, [DeleteSpan(1, 5)]).sources[0].events_s == ((2.5, 3.2),)


def test_a_merged_source_is_wherever_either_was():
    (source,) = apply_edits(TALK, [MergeSources(2, into=1)]).sources
    assert [source.box_at(time_s)[0] for time_s in (2, 4, 8)] == pytest.approx([0.15, 0.75, 0.75])
    assert source.mask_at(2, (80, 48))[24, [16, 40, 64]].tolist() == [True, False, True]


def test_a_face_becomes_a_source_with_its_boxes_and_a_mask():
    edited = apply_edits(TALK, [AddSource(Place(0, 0.5, 0.5))])
    assert (edited.silent_faces, edited.sources[2].kind) == ((), "face")
    assert edited.sources[2].box_at(4) == SILENT.box_at(4)
    assert edited.sources[2].mask_at(4, (80, 48))[24, [16, 40]].tolist() == [False, True]


def test_an_edit_by_place_stays_with_the_person_when_the_ids_change():
    swapped = replace(TALK, sources=(replace(RIGHT, id=1), replace(LEFT, id=2)))
    edit = DeleteSpan(place_of(LEFT, 9), 5.5)
    assert spans(apply_edits(swapped, [edit])) == {1: R, 2: ((1, 3),), 0: OFF}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (DeleteSpan(7, 2), "no source 7"),
        (DeleteSpan(2, 2), "no span at 2 s"),
        (DeleteSpan(Place(30, 0.8, 0.5), 4), "no source is at"),
        (AddSource(Place(1, 0.05, 0.05)), "no silent face"),
        (ImportTurns((Speaker("A", ((100, 200),)),)), "no turn lies"),
    ],
)
def test_an_edit_of_nothing_is_refused_or_passed_over(edit, cause):
    with pytest.raises(InputError, match=cause):
        apply_edits(TALK, [edit])
    assert apply_edits(TALK, [edit], strict=False) is TALK


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ({"edit": []}, "no list of edits"),
        ([{"edit": "cut"}], "Edit 1 .* 'split'"),
        ([{"edit": "split", "source": 1, "time": 2}], "time_s"),
        ([{"edit": "add", "source": 1, "start_s": 2, "end_s": 1}], "end after it starts"),
    ],
)
def test_a_bad_edits_file_is_told_its_fault(content, cause, tmp_path):
    (tmp_path / "e.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_edits(tmp_path / "e.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pyannotes_speakers_are_matched_to_faces(encoding, tmp_path):
    from pyannote.core import Annotation, Segment

    own, other = Annotation(uri="my_talk"), Annotation(uri="other")
    for start_s, end_s, name in [(0.5, 2.8, "Zoë"), (2.8, 6, "Bo"), (5.8, 6.5, "Zoë"), (8, 12, "Host")]:
        own[Segment(start_s, end_s)] = other[Segment(start_s + 1, end_s)] = name
    (tmp_path / "all.rttm").write_text(other.to_rttm() + own.to_rttm(), encoding, newline="\r\n")
    edited = apply_edits(TALK, [ImportTurns(read_rttm(tmp_path / "all.rttm", "my talk.mp4"))])
    assert spans(edited) == {1: ((0.5, 2.8), (5.8, 6.5)), 2: ((2.8, 6),), 0: ((8, pytest.approx(10)),)}
    assert [source.name for source in edited.sources] == ["Zoë", "Bo"]
    with pytest.raises(InputError, match="2 recordings, and none is third"):
        read_rttm(tmp_path / "all.rttm", "third.mp4")


@pytest.mark.parametrize("text", ["", "WEBVTT", "SPEAKER a 1 0.5", "SPEAKER a 1 nan 1 <NA> <NA> A"])
def test_what_is_not_rttm_is_refused(text, tmp_path):
    (tmp_path / "a.rttm").write_text(text)
    with pytest.raises(InputError, match="not RTTM"):
        read_rttm(tmp_path / "a.rttm")


@pytest.mark.parametrize(
    ("pieces", "confident", "seen_s"),
    [
        ([(0, 10, 500, 500)], True, [(0.5, 2.5), (4.5, 5.5)]),
        ([(0, 4, 500, 500), (4, 10, -1000, -1000)], True, [(0.5, 2.5), (6, 7)]),
        ([(0, 10, 0, 2500)], True, [(0.8, 2.4), (4, 4.8)]),
        ([(0, 10, 30, 30)], True, [(1, 3), (5, 6)]),
        ([(0, 10, 500, 500)], False, [(1, 3), (5, 6)]),
    ],
)
def test_turns_are_moved_to_the_pictures_clock_if_the_sound_is_surely_out(pieces, confident, seen_s):
    pieces = tuple(OffsetPiece(*each) for each in pieces)
    location = replace(TALK, offset=Offset("squares", pieces[0].end_offset_ms, confident, pieces=pieces))
    edited = apply_edits(location, [ImportTurns((Speaker("Zoë", ((1, 3), (5, 6)), 1),))])
    assert np.allclose(edited.sources[0].spans_s, seen_s)


any_spans = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(any_spans, any_spans)
def test_span_arithmetic_agrees_with_flags(first, second):
    times_s = np.arange(20) + 0.5
    a, b = (
        np.array([any(start <= t < end for start, end in each) for t in times_s]) for each in (first, second)
    )
    first, second = merged(first), merged(second)
    for found, expected in (
        (first, a),
        (intersection(first, second), a & b),
        (difference(first, second), a & ~b),
    ):
        assert found == merged(found)
        assert np.array_equal(spans_to_flags(found, times_s), expected)
