import numpy as np
import pytest

from engine.errors import InputError
from engine.evaluation import read_reference
from engine.media.encode import write_video


def matte(path, count, size=(160, 90)):
    """A silent video whose white part grows by a column in each frame."""
    frames = np.zeros((count, *size[::-1], 3), np.uint8)
    for index, frame in enumerate(frames):
        frame[:, :index] = 255
    return write_video(path, zip(np.arange(count) / 25, frames, strict=True), fps=25)


def test_a_matte_gives_a_mask_for_every_frame(clip, tmp_path):
    masks = read_reference(matte(tmp_path / "matte.mp4", 150), clip).masks
    assert masks.times_s == pytest.approx(np.arange(150) / 25)
    assert np.asarray(masks)[:, 45].sum(axis=1).tolist() == list(range(150))


def test_a_matte_of_a_range_starts_at_that_range(clip, tmp_path):
    masks = read_reference(matte(tmp_path / "matte.mp4", 50), clip.between(3, 5)).masks
    assert masks.times_s[[0, -1]] == pytest.approx([3, 4.96])


def test_a_mismatch_names_its_cause(clip, tmp_path):
    (tmp_path / "boxes.xlsx").touch()
    cases = {
        matte(tmp_path / "short.mp4", 75): "3.0 s long and ball.mp4 is 6.0 s",
        matte(tmp_path / "square.mp4", 150, (90, 90)): "not the shape",
        clip.path: "is not a matte",
        tmp_path / "boxes.xlsx": "is not a reference",
        tmp_path / "missing.csv": "does not exist",
    }
    for path, cause in cases.items():
        with pytest.raises(InputError, match=cause):
            read_reference(path, clip)
