import random
from dataclasses import replace

import numpy as np
import pytest

from engine.results import Location, MapSequence, Offset, Source
from engine.server.links import link_parameters, linked_fields
from engine.storage.folder import WorkFolder
from engine.storage.history import History
from engine.storage.request import MethodChoice, Request
from engine.storage.work import ClipRecord, Work
from engine.strokes import Stroke

BLANK = Work(ClipRecord("clip.mp4", "", 0, 10, 0, 0))
LEFT, MIDDLE, RIGHT = (0.1, 0.2, 0.3, 0.6), (0.4, 0.2, 0.6, 0.6), (0.7, 0.2, 0.9, 0.6)


def people(*boxes, start_s=0, end_s=10):
    times_s = np.arange(start_s, end_s, 0.5)
    maps = MapSequence.of(times_s, np.zeros((len(times_s), 2, 2)))
    sources = (
        Source(id, f"Source {id}", maps, np.tile(box, (len(maps), 1)), np.ones(len(maps)), ())
        for id, box in enumerate(boxes, 1)
    )
    return Location("synchrony", maps, tuple(sources))


def stroke(time_s, source=1):
    return Stroke(time=time_s, label="source", points=((0.5, 0.5),), source=source)


def ranged(work, start_s, end_s):
    return work.changed(clip=replace(work.clip, start_s=start_s, end_s=end_s))


@pytest.mark.parametrize(
    ("boxes", "names"),
    [
        ([RIGHT], ["Bob"]),
        ([RIGHT, LEFT], ["Bob", "Ann"]),
        ([MIDDLE, LEFT], ["Source 3", "Ann"]),
        ([(0.75, 0.4, 0.85, 0.5), RIGHT], ["Bob", "Source 3"]),  # a mouth alone; one name goes to one source
    ],
)
@pytest.mark.parametrize("change", ["range", "method"])
def test_names_stay_with_their_people(boxes, names, change):
    work = BLANK.with_result(Request("locate"), people(LEFT, RIGHT)).changed(names={1: "Ann", 2: "Bob"})
    work, request = (
        (ranged(work, 5, 10), Request("locate")) if change == "range" else (work, Request("locate", "cca"))
    )
    work = work.with_result(request, people(*boxes, start_s=5))
    assert [source.name for source in work.named(work.result(request)).sources] == names


def test_without_edits_a_new_range_counts_its_sources_from_one():
    work = ranged(BLANK.with_result(Request("locate"), people(LEFT, RIGHT)), 5, 10)
    assert work.analyses == ()
    assert work.identified(people(RIGHT, start_s=5)).sources[0].id == 1


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"clip": replace(BLANK.clip, end_s=5)}, False),
        ({"clip": replace(BLANK.clip, sound_track=1)}, False),
        ({"clip": replace(BLANK.clip, sound_delay_s=0.1)}, False),
        ({"methods": {"sync": MethodChoice("cca")}}, False),
        ({"strokes": (stroke(1),)}, False),
        ({"methods": {"locate": MethodChoice("cca")}, "threshold": 0.2}, True),
    ],
)
def test_a_nudge_lasts_as_long_as_its_measurement(fields, kept):
    assert BLANK.changed(nudge_ms=120).changed(**fields).nudge_ms == 120 * kept


def test_a_locations_offset_answers_only_the_same_question():
    work = BLANK.with_result(Request("locate"), replace(people(LEFT), offset=Offset("synchrony", 80, True)))
    assert work.result(Request("sync")).offset_ms == 80
    for other in ({"sound_delay_s": 0.1}, {"strokes": (stroke(1),)}, {"settings": {"max_offset_s": 9}}):
        assert work.result(Request("sync", **other)) is None


@pytest.mark.parametrize("seed", range(20))
def test_undo_and_redo_retrace_any_edits(seed):
    rng, history, states = random.Random(seed), History(), [BLANK]
    for _ in range(12):
        strokes, names = list(states[-1].strokes), states[-1].names
        if strokes and rng.random() < 0.3:
            strokes.pop(rng.randrange(len(strokes)))
        else:
            strokes.append(stroke(rng.randrange(3)))
        fields = rng.choice(
            [{"strokes": tuple(strokes)}, {"names": names | {rng.randrange(3): str(rng.random())}}]
        )
        history.record(states[-1], fields)
        states.append(states[-1].changed(**fields))
    work = states[-1]
    for step, expected in [
        *((history.undo, s) for s in states[-2::-1]),
        *((history.redo, s) for s in states[1:]),
    ]:
        assert (work := step(work, ("strokes", "names"))) == expected
    assert not history.can_redo(work, ("strokes", "names"))


def test_undo_leaves_other_pages_and_other_tabs_alone():
    history, work = History(), BLANK
    for fields in ({"strokes": (stroke(1),)}, {"names": {1: "Ann"}}):
        history.record(work, fields)
        work = work.changed(**fields)
    work = work.changed(strokes=(*work.strokes, stroke(2)), names={1: "Ann", 2: "Bob"})
    work = history.undo(work, ["strokes"])
    assert (work.strokes, len(work.names)) == ((stroke(2),), 2)
    assert history.undo(work, ["names"]).names == {2: "Bob"}


def test_two_holders_of_a_folder_keep_each_others_changes(tmp_path):
    one, other = WorkFolder(tmp_path), WorkFolder(tmp_path)
    one.update(lambda work: work.with_result(Request("locate"), people(LEFT)), BLANK)
    written = (tmp_path / "work.soundsight").stat().st_ino
    other.update(lambda work: work.changed(way="paper"), BLANK)
    one.update(lambda work: work.changed(names={1: "Ann"}), BLANK)
    work = other.read()
    assert (work.way, work.names, len(work.analyses)) == ("paper", {1: "Ann"}, 1)
    assert (tmp_path / "work.soundsight").stat().st_ino == written  # results are not written for a choice


@pytest.mark.parametrize(
    ("page", "link"),
    [
        (
            "locate",
            {"method": "cca", "features": "velocity", "view": "heat", "threshold": "0.3", "strokes": "off"},
        ),
        ("compare", {"panels": "3", "b.sources": "2", "c": "motion", "view": "mask"}),
        ("correct", {"way": "paper", "opacity": "0"}),
        ("sync", {"max_offset_s": "1", "nudge": "-200"}),
        ("track", {"method": "appearance", "aspect": "2.39:1"}),
    ],
)
def test_an_address_and_the_work_say_the_same(page, link):
    fields, refused = linked_fields(BLANK, page, link, whole=True)
    work = BLANK.changed(**fields)
    assert (link_parameters(work, page, whole=True), refused) == (link, [])
    fields, _ = linked_fields(work, page, {}, whole=True)
    assert link_parameters(work.changed(**fields), page, whole=True) == {}


def test_a_links_bad_values_give_way_and_its_nudge_is_for_the_whole_clip():
    fields, refused = linked_fields(
        BLANK, "locate", {"threshold": "2", "opacity": "nan", "method": "x"}, whole=True
    )
    assert link_parameters(BLANK.changed(**fields), "locate", whole=True) == {}
    assert sorted(refused) == ["method", "opacity", "threshold"]
    assert "nudge_ms" not in linked_fields(BLANK, "sync", {"nudge": "-397"}, whole=False)[0]
    assert link_parameters(BLANK.changed(nudge_ms=-397), "sync", whole=False) == {}
