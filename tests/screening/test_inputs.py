from pathlib import Path

import pytest

from engine.errors import InputError
from engine.screening.inputs import expand_lists, find_videos


def test_a_folder_gives_each_video_once(tmp_path):
    for name in ("a.MP4", "deep/b.MTS", "notes.md", "._a.MP4", ".trash/c.mp4", "out/a/repaired.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    inputs = [tmp_path, tmp_path / "deep" / ".." / "a.MP4", tmp_path / "missing"]
    assert [path.name for path in find_videos(inputs, skip=tmp_path / "out")] == ["a.MP4", "b.MTS", "missing"]


def test_a_list_reads_as_windows_saves_it(tmp_path):
    (tmp_path / "é 1.mp4").touch()
    listing = tmp_path / "list.TXT"
    listing.write_bytes('\ufeff"é 1.mp4" \r\n\r\nelsewhere/b.mp4'.encode())
    assert list(expand_lists([listing])) == [tmp_path / "é 1.mp4", Path("elsewhere/b.mp4")]
    listing.write_text("a.mp4", "utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        list(expand_lists([listing]))
