"""The events, read back with the libraries that bioacousticians and phoneticians use."""

from dataclasses import replace

import crowsetta
import pandas as pd
import pytest
from praatio import textgrid

import engine
from engine.export.formats import FORMATS
from engine.results import Offset

SECOND = '<b> "&" --> x'
OFF = "Off screen or unknown"
EVENTS = [(0.2, 0.4, "=1+1"), (0.4, 0.9, "=1+1"), (0.5, 0.7, SECOND), (0.9, 1.1, OFF), (1.2, 1.8, SECOND)]


@pytest.fixture
def exported(clip, location, tmp_path):
    first = replace(location.sources[0], events_s=((0.2, 0.4), (0.4, 0.9)))
    heard = replace(location, sources=(first, location.sources[1]), off_screen_s=((0.9, 1.1),))
    return lambda name, result=heard: engine.export_result(
        clip, result, name, tmp_path / FORMATS[name].file_name
    )


def for_spreadsheets(events):
    return [(*times_s, name.replace("=1", "'=1")) for *times_s, name in events]


def test_table(exported):
    table = pd.read_csv(exported("events"))
    assert list(zip(table.onset_s, table.offset_s, table.name, strict=True)) == for_spreadsheets(EVENTS)
    assert table.source.tolist() == [1, 1, 2, 0, 2]
    assert table.duration_s.tolist() == [0.2, 0.5, 0.2, 0.2, 0.6]


def test_audacity(exported):
    labels = crowsetta.formats.seq.AudSeq.from_file(exported("audacity"))
    assert list(zip(labels.start_times, labels.end_times, labels.labels, strict=True)) == EVENTS


def test_raven(exported):
    boxes = crowsetta.formats.bbox.Raven.from_file(exported("raven")).to_bbox()
    assert [(box.onset, box.offset, box.label) for box in boxes] == for_spreadsheets(EVENTS)
    assert {(box.low_freq, box.high_freq) for box in boxes} == {(0, 24_000)}


def test_praat(exported, location):
    grid = textgrid.openTextgrid(exported("praat"), includeEmptyIntervals=False)
    assert sorted((each.start, each.end, tier.name) for tier in grid.tiers for each in tier.entries) == EVENTS
    assert [each.label for each in grid.tiers[0].entries] == ["1", "2"]
    twins = replace(location, sources=tuple(replace(source, name="Dog") for source in location.sources))
    grid = textgrid.openTextgrid(exported("praat", twins), includeEmptyIntervals=True)
    assert grid.tierNames == ("Dog 1", "Dog 2")
    assert [(each.start, each.end) for each in grid.tiers[0].entries] == [(0, 0.2), (0.2, 0.9), (0.9, 2)]


def test_off_screen_sound_is_a_speaker_in_rttm(exported):
    from pyannote.database.util import load_rttm

    assert load_rttm(exported("rttm"))["=my_clip"].label_duration("Off_screen_or_unknown") == pytest.approx(
        0.2
    )


def test_events_lie_where_they_are_heard_in_a_clip_out_of_sync(exported, location):
    late = replace(location, offset=Offset("squares", 300, True, interval_ms=(280, 320)))
    assert pd.read_csv(exported("events", late)).onset_s.tolist() == [0.5, 0.8, 1.5]
