import zipfile

import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.evaluation import read_prediction, read_reference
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


def test_arrays_are_probabilities_in_a_prediction_and_masks_in_a_reference(clip, tmp_path):
    heat = np.tile(np.linspace(0, 1, 16, dtype=np.float32), (2, 9, 1))
    np.savez_compressed(tmp_path / "a.npz", times=[1, 2.5], heat=heat)
    maps = read_prediction(tmp_path / "a.npz", clip).maps
    assert (maps.times_s.tolist(), maps[1][0].tolist()) == ([1, 2.5], list(range(0, 256, 17)))
    assert np.array_equal(read_reference(tmp_path / "a.npz", clip).masks, heat > 0.5)
    cases = {
        "needs the arrays": {"heat": heat},
        "as many times": {"times": [1], "heat": heat},
        "times outside": {"times": [25, 50], "masks": heat},
        "not the shape": {"times": [1, 2], "heat": heat.transpose(0, 2, 1).copy()},
        "numbers in C order": {"times": [1, 2], "heat": heat.astype(object)},
    }
    for cause, arrays in cases.items():
        np.savez(tmp_path / "a.npz", **arrays)
        with pytest.raises(InputError, match=cause):
            read_prediction(tmp_path / "a.npz", clip)


def test_an_array_whose_header_is_cut_short_is_damaged(clip, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        for name in ("times.npy", "heat.npy"):
            archive.writestr(name, b"\x93NUMPY\x01\x00\x02\x00{\n")
    with pytest.raises(InputError, match="is damaged"):
        read_prediction(tmp_path / "a.npz", clip)


def test_turns_are_read_beside_masks_and_kept_in_saved_work(clip, tmp_path):
    (tmp_path / "ball.rttm").write_text("SPEAKER ball 1 0.5 2 <NA> <NA> Ann <NA> <NA>\n")
    work = engine.Work.of(clip, reference=read_reference(tmp_path / "ball.rttm", clip))
    (speaker,) = engine.open_work(engine.save_work(work, tmp_path / "a.soundsight")).reference.speakers
    assert (speaker.name, speaker.spans_s) == ("Ann", ((0.5, 2.5),))
    (tmp_path / "ball.csv").write_text("time,x,y,w,h\n1,0,0,1,1")
    both = read_reference(tmp_path, clip)
    assert (len(both.masks), both.speakers) == (1, (speaker,))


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
