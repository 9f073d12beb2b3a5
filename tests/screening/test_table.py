import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.screening import run
from engine.screening.executors import Executor
from engine.screening.row import Question, Row
from engine.screening.table import Table
from tests.screening.collection import rows_in


@pytest.fixture
def screened(monkeypatch, tmp_path):
    """Screens the named files with a stand-in analysis, and gives the names that it had to analyse."""
    monkeypatch.chdir(tmp_path)

    def screen(*names, table="screen.csv", question=None, fresh=False):
        analysed, question = [], question or Question()

        def analyse(file, path, question):
            analysed.append(file)
            return Row(file, found=True, offset_ms=-12.5)

        monkeypatch.setattr(run, "screen_clip", analyse)
        with ThreadPoolExecutor(1) as threads:
            executor = Executor(threads.submit, 2, InputError)
            rows = list(
                run.screen([*map(Path, names)], question, Table(Path(table), question, fresh=fresh), executor)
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
        screened("a", question=Question(end_s=5))
    assert screened("a", question=Question(end_s=5), fresh=True) == ["a"]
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


def test_only_a_sure_offset_is_out_of_tolerance():
    def out(earliest_ms, latest_ms, confident=True):
        return Row("a", confident=confident, earliest_ms=earliest_ms, latest_ms=latest_ms).out_of(45, 125)

    assert [out(-45, 125), out(-46, 0), out(0, 126), out(500, 500, False)] == [False, True, True, False]
