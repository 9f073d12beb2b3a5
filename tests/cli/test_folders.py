"""No command replaces what another video, or the user, put in its way."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

import engine
from engine.cli.folders import video_folder
from engine.errors import OutputError
from tests.examples import write_strokes
from tests.storage.samples import sample_work

OUT = Path("soundsight-out")


def other_video(path):
    """clip.mp4 with other bytes: an empty `free` box is added."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(Path("clip.mp4").read_bytes() + b"\0\0\0\x08free")
    return path


def repaired(soundsight, video, offset_ms):
    return Path(json.loads(soundsight("repair", video, "--offset", offset_ms, "--json").stdout)["repaired"])


def files():
    return sorted(path.relative_to(OUT).as_posix() for path in OUT.rglob("[!.]*.*"))


def test_each_video_of_one_name_keeps_its_folder_from_run_to_run(soundsight):
    first = repaired(soundsight, "clip.mp4", 100).read_bytes()
    for _ in range(2):
        assert repaired(soundsight, other_video("b/clip.mp4"), 200) == OUT / "clip-2/repaired.mp4"
    assert (OUT / "clip/repaired.mp4").read_bytes() == first
    soundsight("repair", "b/clip.mp4", "clip.mp4", "--offset", 300)
    assert (OUT / "clip/repaired.mp4").read_bytes() != first
    assert files() == ["clip-2/repaired.mp4", "clip/repaired.mp4"]


def test_a_moved_video_keeps_its_folder(soundsight):
    repaired(soundsight, "clip.mp4", 100)
    Path("moved").mkdir()
    repaired(soundsight, shutil.move("clip.mp4", "moved"), 100)
    assert files() == ["clip/repaired.mp4"]


def test_a_new_video_at_the_same_path_takes_the_folder_and_the_old_results_are_kept(soundsight):
    first = repaired(soundsight, "clip.mp4", 100).read_bytes()
    assert "earlier" in soundsight("locate", other_video("clip.mp4"), "-m", "motion").stdout
    assert files() == ["clip/earlier/repaired.mp4", "clip/heat.npz", "clip/result.json"]
    assert (OUT / "clip/earlier/repaired.mp4").read_bytes() == first


def test_a_file_that_the_user_made_or_changed_is_kept(soundsight):
    (OUT / "clip").mkdir(parents=True)
    for text in ("from an older release", "edited"):
        (OUT / "clip/repaired.mp4").write_text(text)
        assert repaired(soundsight, "clip.mp4", 100) == OUT / "clip/repaired.mp4"
    kept = [(OUT / "clip" / name / "repaired.mp4").read_text() for name in ("earlier", "earlier-2")]
    assert kept == ["from an older release", "edited"]


def test_an_input_is_neither_replaced_nor_moved(soundsight):
    (OUT / "repaired").mkdir(parents=True)
    video = shutil.copyfile("clip.mp4", OUT / "repaired/repaired.mp4")
    assert "is an input" in soundsight("repair", video, "--offset", 100, status=1).stderr
    assert video.read_bytes() == Path("clip.mp4").read_bytes()


def test_a_file_that_an_option_names_is_an_input_too(soundsight):
    (OUT / "clip").mkdir(parents=True)
    turns, text = OUT / "clip/sources.rttm", "SPEAKER clip 1 0.5 2 <NA> <NA> Ann <NA> <NA>\n"
    turns.write_text(text)
    words = ("export", "clip.mp4", "-m", "motion", "--rttm", turns, "-f", "rttm")
    assert "is an input" in soundsight(*words, status=1).stderr
    assert turns.read_text() == text


def test_save_keeps_its_input_and_earlier_work_and_can_be_repeated(soundsight):
    saved = engine.save_work(sample_work(engine.open_clip("clip.mp4")), OUT / "clip/clip.soundsight")
    before = saved.read_bytes()
    for _ in range(2):
        soundsight("save", saved, "--name", "1=Ball")
    assert (saved.read_bytes(), files()) == (before, ["clip/clip-2.soundsight", "clip/clip.soundsight"])
    soundsight("save", saved, "--name", "1=Drum")
    assert "clip/earlier/clip-2.soundsight" in files()


def test_unpack_keeps_strokes_that_were_edited(soundsight):
    engine.save_work(sample_work(engine.open_clip("clip.mp4")), "clip.soundsight")
    soundsight("unpack", "clip.soundsight")
    edited = write_strokes(OUT / "clip/strokes.json").read_text()
    soundsight("unpack", "clip.soundsight")
    assert [name for name in files() if "earlier" in name] == ["clip/earlier/strokes.json"]
    assert (OUT / "clip/earlier/strokes.json").read_text() == edited


def test_runs_at_the_same_time_never_share_a_folder(tmp_path):
    barrier = Barrier(8)

    def claim(number):
        barrier.wait()
        with video_folder(tmp_path / "clip", Path(f"{number}/clip.mp4"), str(number)) as folder:
            folder.target("result.json").touch()
        return folder.path

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(claim, range(8)))) == 8


@pytest.mark.parametrize(
    "verb", [["locate"], ["screen"], ["evaluate", "-r", "boxes.csv"]], ids=lambda v: v[0]
)
def test_an_unwritable_folder_is_noticed_before_any_video_is_opened(soundsight, verb):
    with pytest.raises(OutputError, match=r"Nothing can be written in clip\.mp4.out: not a directory"):
        soundsight(*verb, "missing.mp4", "--out", "clip.mp4/out")
