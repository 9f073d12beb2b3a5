import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.methods.registry import Method
from engine.storage import cache as cache_module
from engine.storage.cache import NO_CACHE, Cache, cached, use_cache
from engine.strokes import Stroke
from tests.storage.samples import sample_location


@pytest.fixture
def clip(tiny_video):
    return engine.open_clip(tiny_video)


@pytest.fixture
def runs(monkeypatch, tmp_path):
    """The clips that a method has been run on."""
    runs = []

    def run(clip, settings, progress, *chunks_and_strokes):
        runs.append(clip)
        return sample_location(len(runs))

    monkeypatch.setattr(Method, "run", staticmethod(run))
    monkeypatch.setenv("SOUNDSIGHT_CACHE_DIR", str(tmp_path / "cache"))
    return runs


def test_sync_and_track_after_locate_run_nothing(clip, runs):
    location = engine.locate(clip)
    assert engine.measure_offset(clip, max_offset_s=60).offset_ms == location.offset_ms
    assert np.array_equal(engine.track(clip.path).heat, location.heat)
    assert len(runs) == 1


def test_content_counts_and_names_do_not(clip, runs, tmp_path):
    engine.locate(clip)
    copy = shutil.copy(clip.path, tmp_path / "other name.mp4")
    engine.locate(copy)
    assert len(runs) == 1
    with copy.open("ab") as file:
        file.write(b"\0" * 8)
    engine.locate(copy)
    assert len(runs) == 2


def test_every_part_of_the_question_counts(clip, runs, monkeypatch):
    engine.locate(clip)
    for change in ({"start_s": 0.5}, {"end_s": 1.5}, {"sound_track": 1}, {"sound_delay_s": 0.1}):
        engine.locate(replace(clip, **change))
    engine.locate(clip, max_offset_s=1)
    engine.locate(clip, method="motion")
    engine.track(clip, strokes=[Stroke(time=0, label="source", points=((0.5, 0.5),))])
    monkeypatch.setattr(cache_module, "code_version", lambda: "a later engine")
    engine.locate(clip)
    assert len(runs) == 9


def test_a_note_never_names_another_file(clip, runs):
    for name in ("first.mp4", "second.mp4"):
        noted = replace(sample_location(), notes=(f"{name} is cut short.",))
        assert cached(replace(clip, name=name), "question", lambda noted=noted: noted).notes == noted.notes


def test_it_can_be_switched_off(clip, runs, monkeypatch, tmp_path):
    with use_cache(NO_CACHE):
        engine.locate(clip)
    monkeypatch.setenv("SOUNDSIGHT_CACHE_MB", "0")
    engine.locate(clip)
    assert len(runs) == 2
    assert not (tmp_path / "cache").exists()


def test_a_damaged_entry_or_an_unusable_folder_costs_only_time(clip, runs, tmp_path):
    engine.locate(clip)
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:300])
    assert engine.locate(clip).found
    with use_cache(Cache(entry / "below a file")):
        assert engine.locate(clip).found
    assert len(runs) == 3


def test_the_least_recently_used_goes_first(clip, runs, tmp_path):
    engine.locate(clip, max_offset_s=1)
    (entry,) = (tmp_path / "cache").iterdir()
    os.utime(entry, (0, 0))
    with use_cache(Cache(tmp_path / "cache", size_mb=2.5 * entry.stat().st_size / 1e6)):
        engine.locate(clip, max_offset_s=2)
        for path in (tmp_path / "cache").iterdir():
            os.utime(path, (0, path.stat().st_mtime / 2))
        for max_offset_s in (1, 3, 1):
            engine.locate(clip, max_offset_s=max_offset_s)
        assert len(runs) == 3
        engine.locate(clip, max_offset_s=2)
        assert len(runs) == 4


def test_many_small_entries_overfill_the_cache_only_a_little(tmp_path):
    cache = Cache(tmp_path, size_mb=0.05)
    for number in range(1500):
        cache.keep(str(number), lambda file: file.write(bytes(100)))
    assert 500 <= len(list(tmp_path.iterdir())) <= 530
