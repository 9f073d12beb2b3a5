import json
from dataclasses import asdict, replace
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

import engine
from engine.errors import InputError, LimitError
from engine.storage.saved import open_work, save_work, unpack_video
from engine.storage.work import Analysis
from tests.storage.samples import sample_location, sample_work

VERSION_1 = Path(__file__).with_name("version-1.soundsight")


@pytest.fixture
def work(tiny_video):
    return sample_work(engine.open_clip(tiny_video, start_s=0.4, sound_delay_s=0.1))


def rewritten(path, changes, compression=ZIP_DEFLATED):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w", compression) as archive:
        for name, content in (members | changes).items():
            archive.writestr(name, content)
    return path


def test_work_and_clip_come_back_elsewhere(work, tiny_video, tmp_path):
    path = save_work(work, tmp_path / "work.soundsight", video=tiny_video)
    copy = open_work(path)
    np.testing.assert_equal(asdict(copy), asdict(work))
    assert unpack_video(path, tmp_path / "renamed.mp4")
    clip = copy.open_clip(tmp_path / "renamed.mp4")
    assert (clip.start_s, clip.sound_delay_s) == (0.4, 0.1)
    assert copy.named(copy.latest("locate").result).sources[0].name == "=1+1 <b>é"


def test_the_first_version_still_opens(tmp_path):
    work = open_work(VERSION_1)
    location = work.latest("locate").result
    assert location.sources[0].box_at(0.0) == pytest.approx((0.1, 0.2, 0.5, 0.75))
    assert np.asarray(location.heat).shape == (5, 9, 16)
    assert work.latest("sync").result.offset_ms == 120
    assert (work.strokes[0].points[1], work.names) == ((0.3, 0.6), {1: "=1+1 <b>é"})
    assert work.reference.masks[0].sum() == 9
    assert unpack_video(VERSION_1, tmp_path / "clip.mp4")
    assert work.open_clip(tmp_path / "clip.mp4").width == 96


def test_the_wrong_clip_is_refused(work, tiny_video, tmp_path):
    other = tmp_path / "other.mp4"
    other.write_bytes(tiny_video.read_bytes() + b"\0" * 8)
    with pytest.raises(InputError, match=r"other\.mp4 is not the clip .* saved from, ball\.mp4"):
        work.open_clip(other)


def test_each_refusal_names_its_cause(work, tiny_video, tmp_path):
    def saved():
        return save_work(work, tmp_path / "w.soundsight")

    with pytest.raises(InputError, match="newer soundsight"):
        open_work(rewritten(saved(), {"format.json": '{"format": "soundsight saved work", "version": 3}'}))
    with pytest.raises(LimitError, match="unpack to 3 MB of results, and the limit is 2 MB"):
        open_work(rewritten(saved(), {"arrays/0.npy": bytes(3_000_000)}), largest_mb=2)
    with pytest.raises(LimitError, match="3 MB of video"):
        open_work(rewritten(saved(), {"video": bytes(3_000_000)}))
    with pytest.raises(InputError, match="damaged"):
        open_work(rewritten(saved(), {}, ZIP_BZIP2))
    with pytest.raises(InputError, match=r"ball\.mp4 is not soundsight's saved work"):
        open_work(tiny_video)
    with pytest.raises(InputError, match="no such file"):
        open_work(tmp_path / "missing.soundsight")


@pytest.mark.parametrize("change", [{"height": 10}, {"height": -9}, {"height": 10**6, "width": 10**6}])
def test_maps_that_lie_about_their_size_are_refused(work, tmp_path, change):
    path = save_work(work, tmp_path / "w.soundsight")
    with ZipFile(path) as archive:
        document = json.loads(archive.read("content.json"))
    document["analyses"][0]["result"]["heat"] |= change
    with pytest.raises(InputError, match="damaged"):
        open_work(rewritten(path, {"content.json": json.dumps(document)}))


def test_asking_the_same_again_replaces_the_analysis(work):
    again = replace(work.analyses[0], result=sample_location(1))
    other = Analysis("locate", "synchrony", {}, sample_location(2))
    assert work.with_analysis(again).with_analysis(other).analyses == (work.analyses[1], again, other)
