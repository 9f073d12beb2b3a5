"""What `repair` decides to take out, and what it tells the user."""

from dataclasses import replace

import pytest

import engine
from engine.errors import AnalysisError
from engine.media import open_clip
from engine.results import Offset
from engine.sync.plan import planned
from tests.media.repairs import measured
from tests.media.slate import lateness_ms


def test_a_clip_that_is_in_sync_is_copied_unchanged_unless_an_offset_is_given(slate, tmp_path):
    offset = Offset("synchrony", 30, True, interval_ms=(20, 40))
    repaired = engine.repair(slate, tmp_path / "same.mp4", offset=offset)
    assert repaired.path.read_bytes() == slate.read_bytes()
    assert repaired.notes == ("The sound needs no shift, so the copy is unchanged.",)
    for given in (30, planned(offset, later_ms=-30)):
        moved = engine.repair(slate, tmp_path / "moved.mp4", offset=given).path
        assert lateness_ms(open_clip(moved).sound(), 0, 2) == pytest.approx(-30, abs=1)


def test_damage_is_named_when_the_measurement_comes_from_the_cache(small_scene, scene_file, tmp_path):
    data = bytearray(scene_file(small_scene("drummer", offset_ms=340)).read_bytes())
    data[-len(data) // 8 : -len(data) // 10] = bytes(len(data[-len(data) // 8 : -len(data) // 10]))
    (tmp_path / "clip.mp4").write_bytes(data)
    first, second = (engine.repair(tmp_path / "clip.mp4", tmp_path / "out.mp4").notes for _ in range(2))
    assert first == second
    assert any("has damaged frames" in note for note in second)


@pytest.fixture
def whole_file_shows(monkeypatch):
    def show(offset):
        def measure(clip, **_):
            assert (clip.start_s, clip.end_s) == (0, 4)
            return offset

        monkeypatch.setattr("engine.calls.repair.measure_offset", measure)

    return show


DRIFT_OF_A_RANGE = measured((1, 2, 190, 210))


def test_a_ranges_drift_gives_way_to_the_whole_files(slate, tmp_path, whole_file_shows):
    whole_file_shows(measured((0, 3, 200, 200), (3, 4, 0, 0)))
    repaired = engine.repair(slate, tmp_path / "out.mp4", offset=DRIFT_OF_A_RANGE)
    sound = open_clip(repaired.path).sound()
    assert [lateness_ms(sound, 0, at_s) for at_s in (0.2, 2.5, 3.5)] == pytest.approx([-200, -200, 0], abs=11)
    assert "measured again over the whole file" in repaired.notes[0]


def test_a_ranges_drift_that_the_whole_file_does_not_confirm_is_refused(slate, tmp_path, whole_file_shows):
    whole_file_shows(replace(DRIFT_OF_A_RANGE, confident=False))
    with pytest.raises(AnalysisError, match="from 1 to 2 s could not be confirmed"):
        engine.repair(open_clip(slate, start_s=1, end_s=2), tmp_path / "out.mp4", offset=DRIFT_OF_A_RANGE)
    assert list(tmp_path.iterdir()) == []
