import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import engine
from engine.errors import InputError
from engine.results import Offset
from engine.screening import run
from engine.screening.executors import Executor
from engine.screening.row import Row, ScreenSettings, screen_clip
from engine.screening.table import Table
from tests.screening.collection import rows_in
from tests.storage.samples import sample_location

# As release 0.1.0 wrote them, but for the folder.
OLD_TABLE = """file,found,sources,offset_ms,confident,verdict,earliest_ms,latest_ms,duration_s,notes,error
a.mp4,true,1,330.0,true,late,330.0,330.0,6.0,,
b.mp4,false,0,-715.2,false,cannot tell,-715.2,-715.2,3.0,,
"""
OLD_JOURNAL = """{"method": "synchrony", "settings": {}, "start_s": 0.0, "end_s": null, "sound_track": null}
["FOLDER/a.mp4", [275539, 1798898317401286852], {"file": "a.mp4", "found": true, "sources": 1, \
"offset_ms": 330.0, "confident": true, "verdict": "late", "earliest_ms": 330.0, "latest_ms": 330.0, \
"duration_s": 6.0, "notes": null, "error": null}]
["FOLDER/b.mp4", [95042, 1798898316421770782], {"file": "b.mp4", "found": false, "sources": 0, \
"offset_ms": -715.2, "confident": false, "verdict": "cannot tell", "earliest_ms": -715.2, \
"latest_ms": -715.2, "duration_s": 3.0, "notes": null, "error": null}]
"""


@pytest.fixture
def screened(monkeypatch, tmp_path):
    """Screens the named files with a stand-in analysis, and gives the names that it had to analyse."""
    monkeypatch.chdir(tmp_path)

    def screen(*names, table="screen.csv", settings=None, fresh=False):
        analysed, settings = [], settings or ScreenSettings()

        def analyse(file, path, settings):
            analysed.append(file)
            return Row(file, error="No.") if file == "bad" else Row(file, found=True, offset_ms=-12.5)

        monkeypatch.setattr(run, "screen_clip", analyse)
        with ThreadPoolExecutor(1) as threads:
            executor = Executor(threads.submit, 2, (InputError,))
            rows = list(
                run.screen([*map(Path, names)], settings, Table(Path(table), settings, fresh=fresh), executor)
            )
        assert len(rows) == len(names)
        return analysed

    return screen


def test_only_new_and_changed_files_are_done_again(screened):
    assert screened("a", "b") == ["a", "b"]
    Path("b").write_text("now it exists")
    assert screened(Path("a").absolute(), "b", "c") == ["b", "c"]
    assert screened("c") == []
    assert [row["file"] for row in rows_in(Path("screen.csv"))] == ["a", "b", "c"]
    Path("screen.csv").unlink()
    assert screened("c") == ["c"]


def test_a_clip_that_failed_is_tried_again(screened):
    screened("a", "bad")
    assert screened("a", "bad") == ["bad"]
    assert len(rows_in(Path("screen.csv"))) == 2


def test_the_first_releases_table_opens_whole_and_its_rows_are_done_again(screened, tmp_path):
    table = Path("screen.csv")
    table.write_text(OLD_TABLE)
    Path(".screen.csv.journal").write_text(OLD_JOURNAL.replace("FOLDER", tmp_path.as_posix()))
    measured, guessed = rows_in(table)
    Path("a.mp4").touch()
    assert Table(table, ScreenSettings()).outdated() == [Path("a.mp4")]
    added = {"score": "", "margin_ms": "", "guess_ms": "", "models": "", "version": "0.1.0"}
    moved = {"offset_ms": "", "earliest_ms": "", "latest_ms": "", "guess_ms": "-715.2"}
    assert rows_in(table) == [measured | added, guessed | added | moved]


def test_a_row_of_another_version_is_done_again(screened):
    Table(Path("screen.csv"), ScreenSettings()).add(Path("a"), None, Row("a", found=False, version="0.0.9"))
    assert screened("a") == ["a"]


def test_runs_at_the_same_time_keep_each_others_rows(tmp_path):
    path, journal = tmp_path / "screen.csv", tmp_path / ".screen.csv.journal"

    def add_some(prefix):
        table = Table(path, ScreenSettings())
        for name in (f"{prefix}{number}" for number in range(5)):
            table.add(Path(name), None, Row(name))
        table.rewrite()
        return table

    with ThreadPoolExecutor(4) as threads:
        table, *_ = threads.map(add_some, "abcd")
    assert len(rows_in(path)) == 20
    journal.write_text(journal.read_text() + '["a run was killed in the middle of this')
    table.add(Path("e"), None, Row("e"))
    assert Table(path, ScreenSettings()).row_for(Path("e"))
    Table(path, ScreenSettings(end_s=5), fresh=True)
    with pytest.raises(InputError, match="other settings"):
        table.add(Path("f"), None, Row("f"))


@pytest.mark.parametrize(("confident", "offsets_ms"), [(True, (240, 240, None)), (False, (None, None, 240))])
def test_a_guess_has_a_column_of_its_own(tiny_video, monkeypatch, confident, offsets_ms):
    location = replace(sample_location(), offset=Offset("synchrony", 240, confident, (170, 310)), score=3.456)
    monkeypatch.setattr(engine, "locate", lambda *_, **__: location, raising=False)
    monkeypatch.setattr("cv2.setNumThreads", lambda _: None)
    row = screen_clip("clip.mp4", str(tiny_video), ScreenSettings())
    assert (row.offset_ms, row.latest_ms, row.guess_ms, row.score) == (*offsets_ms, 3.46)
    assert row.margin_ms == (70 if confident else None)


def test_a_kill_at_any_byte_loses_at_most_the_last_row(screened):
    screened("a", "b")
    journal, table = Path(".screen.csv.journal"), Path("screen.csv")
    whole, expected = journal.read_bytes(), table.read_bytes()
    for cut in range(2, len(whole.splitlines()[-1]), 7):
        journal.write_bytes(whole[:-cut])
        table.write_bytes(expected[: -(cut % 20) - 1])
        assert screened("a", "b") == ["b"]
        assert table.read_bytes() == expected


def test_rows_of_other_settings_are_never_mixed_in_or_lost(screened):
    screened("a")
    with pytest.raises(InputError, match="other settings"):
        screened("a", settings=ScreenSettings(end_s=5))
    assert screened("a", settings=ScreenSettings(end_s=5), fresh=True) == ["a"]
    Path("mine.csv").write_text("someone's own table")
    with pytest.raises(InputError, match="no journal"):
        screened("a", table="mine.csv")


def test_names_stay_text_and_numbers_stay_numbers(screened):
    names = ["=1+1.mp4", 'a,"b".mp4', "caf\udce9.mp4"]
    screened(*names)
    rows = rows_in(Path("screen.csv"))
    assert [row["file"] for row in rows] == ["'=1+1.mp4", 'a,"b".mp4', "caf\\udce9.mp4"]
    assert rows[0]["offset_ms"] == "-12.5"
    assert screened(*names) == []
    screened(*names, table="screen.jsonl")
    assert [json.loads(line)["file"] for line in Path("screen.jsonl").read_text().splitlines()] == names


def test_only_a_confident_offset_is_out_of_tolerance():
    def out(earliest_ms, latest_ms, confident=True, **more):
        return Row("a", confident=confident, earliest_ms=earliest_ms, latest_ms=latest_ms, **more).out_of(
            45, 125
        )

    assert [out(-45, 125), out(-46, 0), out(0, 126), out(500, 500, False)] == [False, True, True, False]
    assert [out(-120, 200, margin_ms=margin_ms) for margin_ms in (74, 75)] == [True, False]
