"""Each format, read back by the program or library that its users read it with."""

import html
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

import engine
from engine.errors import AnalysisError, Cancelled, InputError, OutputError
from engine.export.coco import run_length_text
from engine.export.formats import FORMATS
from engine.export.preview import write_preview
from engine.media import open_clip
from engine.render.overlay import OverlayStyle
from engine.results import MapSequence, Offset
from tests.media.slate import RED, ffmpeg, lateness_ms, number_on

NUMBERS = [k for k in range(50) if k % 4 != 2]
TIMES_S = np.array(NUMBERS) / 25


@pytest.fixture
def exported(clip, location, tmp_path):
    return lambda name, video=clip, result=location: engine.export_result(
        video, result, name, tmp_path / FORMATS[name].file_name
    )


def decoded(path, pixel_format):
    with av.open(path) as file:
        frames = list(file.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(TIMES_S, abs=1e-3)
    return [frame.to_ndarray(format=pixel_format) for frame in frames]


def union(location, time_s):
    return np.any([source.mask_at(time_s, (160, 96)) for source in location.sources], axis=0)


@pytest.mark.parametrize(
    "how", ["-c copy", "-vf scale=out_color_matrix=bt601 -colorspace bt470bg -fps_mode vfr -crf 8 -c:a copy"]
)
def test_overlay(exported, clip, location, how, tmp_path):
    alone = replace(location, sources=location.sources[:1])  # the names of several would hide the numbers
    path = exported("overlay", open_clip(ffmpeg(clip.path, tmp_path / "own.mp4", how)), alone)
    frames = decoded(path, "rgb24")
    assert [number_on(frame) for frame in frames] == NUMBERS
    assert frames[10][85, 10].tolist() == pytest.approx(RED, abs=6)
    assert frames[10][54, 40, 1] > RED[1] + 30
    assert lateness_ms(open_clip(path).sound(), 0, 1) == pytest.approx(0, abs=1)


def assert_cut_like_the_masks(alphas, location):
    for time_s, alpha in zip(TIMES_S, alphas, strict=True):
        mask = union(location, time_s).view(np.uint8)
        assert alpha[cv2.erode(mask, np.ones((5, 5))) > 0].min() >= 251  # ProRes is lossy
        assert alpha[cv2.dilate(mask, np.ones((5, 5))) == 0].max() <= 4


@pytest.mark.parametrize(
    ("name", "file", "codec"),
    [("matte", "a.mov", "prores"), ("matte", "a.mkv", "ffv1"), ("ffv1", "a.mkv", "ffv1")],
)
def test_matte(clip, location, tmp_path, name, file, codec):
    path = engine.export_result(clip, location, name, tmp_path / file)
    with av.open(path) as opened:
        assert opened.streams.video[0].codec_context.name == codec
    assert_cut_like_the_masks(decoded(path, "gray"), location)


def test_cutout(exported, location):
    path = exported("cutout")
    with av.open(path) as file:
        assert [stream.codec_context.codec_tag for stream in file.streams] == ["ap4h", "sowt"]
    frames = decoded(path, "rgba")
    assert_cut_like_the_masks([frame[..., 3] for frame in frames], location)
    assert frames[10][54, 40].tolist() == pytest.approx([*RED, 255], abs=6)
    assert max(frame[frame[..., 3] == 0].max() for frame in frames) < 16  # nothing lies under the alpha


def test_one_source_can_be_chosen(clip, location, tmp_path):
    path = engine.export_result(clip, location, "ffv1", tmp_path / "a.mkv", sources=[1])
    assert_cut_like_the_masks(decoded(path, "gray"), replace(location, sources=location.sources[:1]))
    with pytest.raises(InputError, match="no source 3: the sources are 1, 2"):
        engine.export_result(clip, location, "ffv1", path, sources=[3])


@pytest.mark.parametrize(("threshold", "shown"), [(0.5, False), (0.3, True)])
def test_masks_are_cut_at_the_threshold(clip, location, tmp_path, threshold, shown):
    source = location.sources[0]
    faint = replace(
        source, masks=MapSequence.of(source.times_s, (mask // 255 * 100 for mask in source.masks))
    )
    paths = {
        name: engine.export_result(
            clip,
            replace(location, sources=(faint,)),
            name,
            tmp_path / name,
            style=OverlayStyle(threshold=threshold),
        )
        for name in ("ffv1", "davis", "coco")
    }
    assert decoded(paths["ffv1"], "gray")[0].any() == shown
    assert np.array(Image.open(next(paths["davis"].rglob("*.png")))).any() == shown
    assert ("counts" in paths["coco"].read_text()) == shown


def test_davis(exported, location):
    paths = sorted(exported("davis").glob("Annotations/Full-Resolution/=my clip/*"))
    assert [path.name for path in paths] == [f"{k:05}.png" for k in range(38)]
    picture = Image.open(paths[9])
    assert (picture.mode, picture.getpalette()[:12]) == ("P", [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0])
    for source in location.sources:
        assert np.array_equal(np.array(picture) == source.id, source.mask_at(TIMES_S[9], (160, 96)))


def test_avsbench_marks_only_what_sounds(exported, location):
    quiet = replace(location, sources=(replace(location.sources[0], spans_s=((1.0, 1.5),)),))
    paths = sorted(exported("avsbench", result=quiet).glob("gt_masks/test/=my clip/*"))
    assert [path.name for path in paths] == ["=my clip_1.png", "=my clip_2.png"]
    first, second = (np.array(Image.open(path).convert("1")) for path in paths)
    assert not first.any()
    expected = np.array(Image.fromarray(union(quiet, 1 + 15 / 16)).resize((224, 224), Image.NEAREST))
    assert (second & expected).sum() > 0.95 * (second | expected).sum()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_coco(exported, location):
    coco = COCO(exported("coco"))
    assert (len(coco.imgs), len(coco.anns), coco.cats[1]["name"]) == (38, 38 + 19, "=1+1")
    for entry in coco.anns.values():
        source, time_s = location.sources[entry["category_id"] - 1], TIMES_S[entry["image_id"] - 1]
        assert np.array_equal(coco.annToMask(entry), source.mask_at(time_s, (160, 96)))
        assert entry["bbox"] == coco_mask.toBbox(entry["segmentation"]).tolist()
        assert entry["area"] == coco_mask.area(entry["segmentation"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 90), st.integers(1, 90), st.sampled_from([0, 0.002, 0.5, 0.998, 1]))
def test_run_lengths_are_those_of_the_coco_tools(height, width, share):
    mask = (np.random.default_rng(height).random((height, width)) < share).astype(np.uint8)
    assert run_length_text(mask) == coco_mask.encode(np.asfortranarray(mask))["counts"].decode()


def test_mot(exported):
    import motmetrics

    table = motmetrics.io.loadtxt(exported("mot"), fmt="mot15-2D")
    assert len(table) == 38 + 19
    assert table.loc[(1, 2), ["X", "Y", "Width", "Height"]].tolist() == [120, 36, 16, 24]


def test_ava(exported):
    table = pd.read_csv(exported("ava"), header=None)
    assert table[table[7].str.endswith(":1")][1].tolist() == pytest.approx(TIMES_S)
    assert table.iloc[0].tolist() == [
        "'=my clip",
        0,
        0.15,
        0.375,
        0.25,
        0.625,
        "SPEAKING_AUDIBLE",
        "'=my clip:1",
        0,
    ]
    assert set(table[8]) == {0, 1}


def test_rttm(exported):
    from pyannote.database.util import load_rttm

    turns = load_rttm(exported("rttm"))["=my_clip"].itertracks(yield_label=True)
    found = [(round(span.start, 3), round(span.end, 3), name) for span, _, name in turns]
    assert found == [(0.2, 0.9, "=1+1"), (0.5, 0.7, "<b>_&_-->_x"), (1.2, 1.8, "<b>_&_-->_x")]


def test_webvtt(exported):
    import webvtt

    cues = webvtt.read(str(exported("webvtt")))
    assert (len(cues), cues[2].start, cues[2].end) == (3, "00:00:01.200", "00:00:01.800")
    assert html.unescape(cues[1].text) == html.unescape(cues[1].voice) == '<b> "&" --> x'


def test_csv(exported, location):
    table = pd.read_csv(exported("csv"))
    assert set(table.name) == {"'=1+1", location.sources[1].name}
    assert table[table.source == 1].time_s.tolist() == pytest.approx(TIMES_S)
    assert table.iloc[0].drop("name").tolist() == [0, 0, 1, 0, 0, 24, 36, 40, 60]


def test_a_range_keeps_the_files_frame_numbers_and_times(exported, clip):
    table = pd.read_csv(exported("csv", clip.between(1, 2)))
    assert (table.frame[0], table.time_s[0]) == (NUMBERS.index(25), 1)


def test_a_result_is_not_stretched_past_the_range_it_is_for(exported, location):
    heat = replace(location.heat, times_s=location.heat.times_s[:20], packed=location.heat.packed[:20])
    assert pd.read_csv(exported("csv", result=replace(location, heat=heat))).time_s.max() == 0.76


def test_a_folder_can_be_zipped_and_leaves_its_neighbours_alone(clip, location, tmp_path):
    (tmp_path / "thesis.txt").touch()
    engine.export_result(clip, location, "davis", tmp_path)
    zipped = zipfile.ZipFile(engine.export_result(clip, location, "davis", tmp_path / "davis.zip"))
    assert len(zipped.namelist()) == 38
    assert all(zipped.read(name) == (tmp_path / name).read_bytes() for name in zipped.namelist())
    assert (tmp_path / "thesis.txt").exists()


def test_avsbench_refuses_to_pass_off_nothing_as_ground_truth(exported, location):
    with pytest.raises(AnalysisError, match="No source was found"):
        exported("avsbench", result=replace(location, sources=()))


@pytest.mark.parametrize("zipped", [False, True])
def test_only_the_clips_own_export_is_replaced(clip, location, tmp_path, zipped):
    root = tmp_path / "DAVIS"
    for _ in range(2):
        engine.export_result(clip, location, "davis", root.with_suffix(".zip") if zipped else root)
    truth = root / "Annotations/Full-Resolution/=my clip/00003.png"
    truth.parent.mkdir(parents=True, exist_ok=True)
    Image.new("P", (160, 96)).save(truth)
    kept = Path(shutil.make_archive(root, "zip", root)) if zipped else truth
    before = kept.read_bytes()
    with pytest.raises(OutputError, match="did not export"):
        engine.export_result(clip, location, "davis", kept if zipped else root)
    assert kept.read_bytes() == before


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "avsbench"])
def test_nothing_found_is_an_export_like_any_other(exported, location, name):
    assert exported(name, result=replace(location, sources=())).exists()


@pytest.mark.parametrize("name", FORMATS)
def test_the_video_is_never_the_target(clip, location, name):
    with pytest.raises(InputError, match="never overwritten"):
        engine.export_result(clip, location, name, clip.path)


@pytest.mark.parametrize("name", ["overlay", "matte", "davis", "coco", "csv"])
def test_a_cancelled_export_leaves_no_file(clip, location, tmp_path, name):
    def cancel(update):
        if update.share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        engine.export_result(clip, location, name, tmp_path / FORMATS[name].file_name, progress=cancel)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_videos_carry_the_audio_track_that_the_analysis_chose(clip, location, tmp_path):
    both = "-f lavfi -i sine=d=2 -i {} -map 1:v -map 0:a -map 1:a -c:v copy"
    video = ffmpeg(clip.path, tmp_path / "two.mkv", both)
    location = replace(location, offset=Offset("squares", 0, True, sound_track=1))
    for path in (
        engine.export_result(video, location, "overlay", tmp_path / "overlay.mp4"),
        engine.reframe(video, location, tmp_path / "reframed.mp4"),
        write_preview(open_clip(video), tmp_path / "preview.mp4", location),
    ):
        assert lateness_ms(open_clip(path).sound(), 0, 1) == pytest.approx(0, abs=30)
