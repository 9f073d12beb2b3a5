import errno
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from engine.errors import OutputError
from engine.files import clear_scratch, to_json, whole_or_nothing


def write_then_fill_the_disk(target):
    with whole_or_nothing(target) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device", str(draft))


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.txt"
    target.write_text("earlier")
    with pytest.raises(OutputError, match=r"^out\.txt cannot be written: no space left on device\.$"):
        write_then_fill_the_disk(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old.png", "new.png"):
        with whole_or_nothing(tmp_path / "masks") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["masks", "new.png"]


def test_what_a_killed_process_left_is_cleared_but_not_while_it_runs(tmp_path, monkeypatch):
    script = """
from pathlib import Path
from engine.files import scratch_folder, whole_or_nothing
with whole_or_nothing(Path("masks")) as draft, scratch_folder() as scratch:
    for path in (draft, scratch / "video.mp4"):
        path.touch()
    input("ready\\n")
"""

    def left_after_a_later_run():
        clear_scratch()
        with whole_or_nothing(tmp_path / "later") as draft:
            draft.touch()
        return sorted(path.name for path in tmp_path.rglob("*") if path.is_file())

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment, **pipes) as process:
        process.stdout.readline()
        assert left_after_a_later_run() == ["later", "masks", "video.mp4"]
        process.kill()
        process.wait()
    assert left_after_a_later_run() == ["later"]


def test_a_draft_from_another_machine_is_cleared_only_when_it_is_old(tmp_path):
    for name in ("old", "new"):
        (tmp_path / f".unfinished-00000000-999999999-{name}").mkdir()
    os.utime(tmp_path / ".unfinished-00000000-999999999-old", (0, 0))
    with whole_or_nothing(tmp_path / "file") as draft:
        draft.touch()
    assert [path.name[-3:] for path in tmp_path.glob(".*")] == ["new"]


def test_json_is_strict():
    value = {"box": np.array([0.5, np.nan]), "sure": np.True_, "far": (float("inf"),)}
    assert json.loads(to_json(value)) == {"box": [0.5, None], "sure": True, "far": [None]}
