from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from engine.render.diagnostics import how_it_works
from engine.storage.saved import open_work, save_work

# Written by version 0.1.0, with a result from each method; its pictures are cropped to 8×8 pixels.
EVERY_METHOD = Path(__file__).with_name("version-1-methods.soundsight")


@pytest.fixture(scope="module")
def work():
    return open_work(EVERY_METHOD)


def test_version_1_keeps_each_methods_loudness_and_diagnostics(work):
    assert [each.method for each in work.analyses] == ["synchrony", "cca", "sparse", "motion", "appearance"]
    for each in work.analyses:
        assert type(each.result.diagnostics).__name__ == f"{each.method.title()}Diagnostics"
        assert each.result.loudness.times_s[-1] == pytest.approx(3, abs=0.1)
        assert how_it_works(each.result)


def pictures_in(path):
    with ZipFile(path) as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if name.endswith(".npy")]
    return [array for array in arrays if array.ndim > 1]


def test_work_without_the_clip_holds_no_picture_of_it(work, tiny_video, tmp_path):
    assert pictures_in(save_work(work, tmp_path / "with.soundsight", video=tiny_video))
    assert not pictures_in(save_work(work, tmp_path / "without.soundsight"))
    assert all(each.result.loudness for each in open_work(tmp_path / "without.soundsight").analyses)
