import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.cli import batch
from engine.cli.folders import folders_for
from engine.cli.options import seconds
from engine.errors import InputError


def test_a_bad_file_is_named_and_the_rest_go_on(soundsight):
    Path("empty.mp4").touch()
    Path("notes.txt").write_text("not a video")
    Path("folder").mkdir()
    bad = ["empty.mp4", "notes.txt", "missing.mp4", "folder"]
    result = soundsight("locate", *bad, "clip.mp4", "--out", "out", "--json", status=1)
    assert [name in line for name, line in zip(bad, result.stderr.splitlines(), strict=True)] == [True] * 4
    assert [json.loads(line)["error"] is None for line in result.stdout.splitlines()] == [False] * 4 + [True]
    assert [path.name for path in Path("out").iterdir()] == ["clip"]


def test_videos_side_by_side_give_what_they_give_in_turn(soundsight, monkeypatch):
    Path("bad.mp4").write_text("not a video")
    names = [str(shutil.copyfile("clip.mp4", f"{stem}.mp4")) for stem in "cab"]
    printed = {}
    for cores in (1, 2):
        monkeypatch.setattr("cv2.getNumThreads", lambda cores=cores: cores)
        assert batch.is_better_side_by_side([Path(name) for name in (*names, "bad.mp4")]) == (cores == 2)
        printed[cores] = soundsight("track", names[0], "bad.mp4", *names[1:], "--json", status=1).output
    assert printed[2] == printed[1]


def test_one_large_video_keeps_all_cores(tmp_path):
    for name, size in zip("abcd", (10, 10, 10, 31), strict=True):
        (tmp_path / name).write_bytes(bytes(size))
    assert not batch.is_better_side_by_side(list(tmp_path.iterdir()))


def test_quiet_prints_nothing(soundsight):
    assert soundsight("sync", "clip.mp4", "--quiet").output == ""


def test_names_are_printed_as_text(soundsight):
    names = ["[red]x[bold]\u202f*1*.mp4", "caf\udce9.mp4", "\x1b[2Jbell\a.mp4"]
    for name in names:
        shutil.copyfile("clip.mp4", name)
    printed = soundsight("locate", *names).stdout
    assert all(
        name in printed for name in ("[red]x[bold]\u202f*1*.mp4", r"caf\udce9.mp4", r"\x1b[2Jbell\x07.mp4")
    )
    assert all(Path("soundsight-out", Path(name).stem, "result.json").exists() for name in names)


def test_equal_stems_get_folders_of_their_own():
    videos = [Path(name) for name in ("a/x.mp4", "b/X.mov", "x-2.mp4", "c/x.mp4", "...mp4")]
    assert [str(f) for f in folders_for(videos, Path("o")).values()] == [
        "o/x",
        "o/X-3",
        "o/x-2",
        "o/x-4",
        "o/video",
    ]


@pytest.mark.parametrize("seed", range(10))
def test_no_two_videos_share_a_folder(seed):
    stems = np.random.default_rng(seed).choice(["x", "X", "x-2", "x-3", "x-2-2", "é", "e\u0301"], 12)
    folders = folders_for([Path(f"{index}/{stem}.mp4") for index, stem in enumerate(stems)], Path())
    assert len({folder.name.casefold().replace("e\u0301", "é") for folder in folders.values()}) == 12


def test_times_are_read_as_people_type_them():
    assert [seconds(text) for text in ("90", "1:30", "0:01:30.5", "1,5")] == [90, 90, 90.5, 1.5]


@pytest.mark.parametrize(
    "words", [("--start", "soon"), ("--end", "-1"), ("--set", "max_offset_s"), ("--out", "clip.mp4")]
)
def test_wrong_usage_exits_with_2(soundsight, words):
    soundsight("locate", "clip.mp4", *words, status=2)


@pytest.mark.parametrize(
    ("words", "hint"), [(("--set", "max_ofset=1"), "max_offset_s"), (("--method", "best"), "synchrony")]
)
def test_a_slip_is_answered_with_the_choices(soundsight, words, hint):
    with pytest.raises(InputError, match=hint):
        soundsight("locate", "clip.mp4", *words)
