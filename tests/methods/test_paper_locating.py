"""The published methods on two blocks that jitter alike, so that only the sound can tell them apart."""

import cv2
import numpy as np
import pytest

import engine
from engine.media.encode import write_video
from engine.methods.cca.regions import frame_regions

COUNT = 160
QUICK = {"picture_pixels": 96 * 48}
# One worm and one series for each half of the picture: with more, a short clip's weights are mostly luck.
CCA = {**QUICK, "worms": 2, "position_weight": 10, "features": "velocity", "mfccs": 3}


def write_blocks(path, heard, late_frames=0):
    """Each block that is heard hums at its own pitch, and the louder the further it moves."""
    random = np.random.default_rng(1)
    steps = np.repeat(random.choice([0, 0, 1, 2, 4], (2, COUNT // 4)), 4, axis=1)
    textures = cv2.GaussianBlur(random.uniform(0, 1, (48, 48)), (0, 0), 1.5) * 3 - 1
    frames = np.repeat(cv2.resize(random.uniform(0, 110, (24, 48)), (192, 96))[None, ..., None], 3, axis=3)
    frames = np.repeat(frames, COUNT, axis=0)
    for side, colour in enumerate([(255, 120, 40), (40, 160, 255)]):
        top = 24
        for frame, step in zip(frames, steps[side], strict=True):
            frame[top : top + 48, 24 + 96 * side : 72 + 96 * side] = textures[..., None].clip(0, 1) * colour
            top += step if top < 24 else -step
    time_s = np.arange(COUNT * 1920) / 48_000
    hums = [np.repeat(steps[side] + 0.3, 1920) * np.sin(time_s * (2000, 19_000)[side]) for side in heard]
    sound = np.roll(0.1 * sum(hums) + random.normal(0, 0.002, len(time_s)), 1920 * late_frames)
    timed = zip(np.arange(COUNT) / 25, frames.astype(np.uint8), strict=True)
    return write_video(path, timed, [sound.astype(np.float32)], fps=25)


def right_share(maps):
    columns = np.asarray(maps).sum(axis=(0, 1), dtype=float)
    return columns[len(columns) // 2 :].sum() / columns.sum()


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return [write_blocks(tmp_path_factory.mktemp("blocks") / "blocks.mp4", [side]) for side in (0, 1)]


def test_the_sound_decides_which_block_cca_marks(videos):
    left, right = (engine.locate(video, method="cca", **CCA) for video in videos)
    assert right_share(left.heat) < 0.3
    assert right_share(right.heat) > 0.7
    assert len(left.heat) == COUNT


@pytest.mark.parametrize("heard", [0, 1])
def test_the_sound_decides_which_lamp_sparse_marks(heard, tmp_path):
    # `sparse` is linear in signed change, so its source is a lamp that brightens with the sound's energy.
    levels = np.random.default_rng(0).uniform(80, 170, (2, 71))
    frames = np.full((71, 48, 96, 3), 40, np.uint8)
    frames[:, 16:32, 16:32], frames[:, 16:32, 64:80] = levels[:, :, None, None, None]
    amplitude = np.sqrt(np.diff(levels[heard], append=120) + 100) / 40
    sound = (np.repeat(amplitude, 1920) * np.sin(np.arange(71 * 1920) / 10)).astype(np.float32)
    video = write_video(tmp_path / "lamps.mp4", zip(np.arange(71) / 25, frames, strict=True), [sound], fps=25)
    location = engine.locate(video, method="sparse", **QUICK)
    assert right_share(location.heat) == pytest.approx(heard, abs=0.1)
    assert len(location.heat) == 71


def test_motion_marks_both_whatever_is_heard(videos):
    left, right = (engine.locate(video, method="motion", **QUICK) for video in videos)
    assert np.array_equal(left.heat, right.heat)
    assert 0.35 < right_share(left.heat) < 0.65


def test_the_second_canonical_pair_gives_the_second_source(tmp_path):
    location = engine.locate(write_blocks(tmp_path / "both.mp4", [0, 1]), method="cca", sources=2, **CCA)
    shares = sorted(right_share(source.masks) for source in location.sources)
    assert shares[0] < 0.3
    assert shares[1] > 0.7


@pytest.mark.parametrize(
    ("features", "accelerates"), [("velocity", [False] * 7), ("acceleration", [True] * 7)]
)
def test_an_ablation_keeps_only_its_own_series(features, accelerates, videos):
    clip = engine.open_clip(videos[0], end_s=2)
    location = engine.locate(clip, method="cca", features=features, colour=False, **QUICK)
    assert location.diagnostics.series_accelerates.tolist() == accelerates


@pytest.mark.parametrize("late_frames", [11, -6])
def test_sliding_cca_finds_the_offset_and_its_sign(late_frames, tmp_path):
    offset = engine.measure_offset(write_blocks(tmp_path / "late.mp4", [0], late_frames), method="cca", **CCA)
    assert offset.offset_ms == pytest.approx(40 * late_frames, abs=41)
    assert offset.confident


@pytest.mark.parametrize("time_s", [0, 3.0, 6.4])
def test_a_frames_regions_follow_the_blocks_edges(time_s, videos):
    labels = frame_regions(engine.open_clip(videos[0]), time_s)
    assert labels.max() > 20
    assert not set(labels[40:56, 32:66].ravel()) & set(labels[:, :18].ravel())
