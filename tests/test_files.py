import errno
import json

import numpy as np
import pytest

from engine.errors import OutputError
from engine.files import to_json, whole_or_nothing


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


def test_json_is_strict():
    value = {"box": np.array([0.5, np.nan]), "sure": np.True_, "far": (float("inf"),)}
    assert json.loads(to_json(value)) == {"box": [0.5, None], "sure": True, "far": [None]}
