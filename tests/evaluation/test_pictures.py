import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError, LimitError, SoundsightError
from engine.evaluation import read_prediction, read_reference
from engine.evaluation.pictures import MOST_MASK_BYTES


def left_half(size=(160, 90)):
    mask = np.zeros(size[::-1], np.uint8)
    mask[:, : size[0] // 2] = 1
    return mask


def png(pixels, palette=None):
    image, file = Image.fromarray(pixels), io.BytesIO()
    if palette:
        image.putpalette(palette)
    image.save(file, "png")
    return file.getvalue()


def zipped(members, tmp_path):
    with zipfile.ZipFile(tmp_path / "masks.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return tmp_path / "masks.zip"


HALF = left_half()
MASK = png(HALF * 255)
SAME_MASK = {
    "grey": MASK,
    "one bit": png(HALF > 0),
    "labels": png(HALF),
    "16 bits": png(HALF.astype(np.uint16) * 65535),
    "dark colour": png(np.dstack([HALF * 0, HALF * 0, HALF * 128])),
    "alpha": png(np.dstack([HALF * 0 + 200] * 3 + [HALF * 255])),
    "grey palette": png(HALF * 255, [level for level in range(256) for _ in "rgb"]),
    "white first in the palette": png(1 - HALF, [255, 255, 255, 0, 0, 0]),
    "noisy": png(HALF * 230 + np.random.default_rng(0).integers(0, 25, HALF.shape, np.uint8)),
}


@pytest.mark.parametrize("content", SAME_MASK.values(), ids=SAME_MASK)
def test_a_mask_reads_the_same_however_it_is_saved(content, clip, tmp_path):
    (tmp_path / "00025.png").write_bytes(content)
    masks = read_reference(tmp_path, clip).masks
    assert masks.times_s == pytest.approx([1.0])
    assert np.array_equal(masks[0], HALF)


def test_davis_keeps_objects_and_void_and_picks_the_clips_sequence(clip, tmp_path):
    labels = HALF * 2
    labels[:5] = 255
    davis = png(labels, [0, 0, 0, 128, 0, 0, 0, 128, 0] + [224] * 759)
    members = {
        "Annotations/480p/ball/00010.png": davis,
        "Annotations/480p/ball/00002.PNG": png(left_half((320, 180))[:, ::-1]),
        "Annotations/480p/bear/00000.png": MASK,
        "__MACOSX/Annotations/480p/ball/._00010.png": b"not a picture",
    }
    masks = read_reference(zipped(members, tmp_path), clip).masks
    assert masks.times_s == pytest.approx([0.08, 0.4])
    assert np.array_equal(masks[1][::2, ::2], labels)


def test_avsbench_masks_are_square_and_one_a_second(clip, tmp_path):
    members = {f"gt_masks/test/ball/ball_{k}.png": png(left_half((224, 224)) * 255) for k in (1, 2, 5)}
    assert read_reference(zipped(members, tmp_path), clip).masks.times_s == pytest.approx(
        [0.9375, 1.9375, 4.9375]
    )


@pytest.mark.parametrize(
    ("names", "count", "size"),
    [
        (
            ["v2/ball/labels_rgb/{}.png", "v2/ball/labels_semantic/{}.png", "v2/bear/labels_rgb/{}.png"],
            1,
            (160, 90),
        ),
        (["ball/{}.png"], 6, (160, 90)),
        (["pred_masks/toys/ball/ball_{}.png"], 5, (224, 224)),
    ],
)
def test_avsbench_semantic_and_saved_predictions_count_seconds_from_0(names, count, size, clip, tmp_path):
    members = {name.format(k): png(left_half(size) * 255) for name in names for k in range(count)}
    assert read_reference(zipped(members, tmp_path), clip).per_second
    assert read_reference(zipped(members, tmp_path), clip).masks.times_s == pytest.approx(
        np.arange(count) + 15 / 16
    )


def test_unpadded_numbers_past_the_last_second_are_frames(clip, tmp_path):
    members = {f"{k}.png": MASK for k in range(12)}
    assert read_reference(zipped(members, tmp_path), clip).masks.times_s == pytest.approx(np.arange(12) / 25)


@pytest.mark.parametrize("kind", [kind for kind in SAME_MASK if kind != "noisy"])
def test_a_predicted_mask_is_certain_however_it_is_saved(kind, clip, tmp_path):
    (tmp_path / "00025.png").write_bytes(SAME_MASK[kind])
    assert np.array_equal(read_prediction(tmp_path, clip).maps[0], 255 * HALF)


@pytest.mark.parametrize("highest", [3, 200])
def test_predicted_probabilities_keep_their_levels_even_when_faint(highest, clip, tmp_path):
    ramp = np.tile(np.linspace(0, highest, 14).round().astype(np.uint8), (14, 1))
    (tmp_path / "00025.png").write_bytes(png(ramp))
    assert np.array_equal(read_prediction(tmp_path, clip).maps[0], ramp)


def test_a_heat_map_under_a_colour_map_is_refused(clip, tmp_path):
    (tmp_path / "00025.png").write_bytes(png(np.random.default_rng(0).integers(0, 255, (9, 16, 3), np.uint8)))
    with pytest.raises(InputError, match="in grey"):
        read_prediction(tmp_path, clip)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"notes.txt": b""}, "no PNG masks"),
        ({"00000.png": png(left_half((90, 160)))}, "90×160, which is not the shape of ball.mp4"),
        ({"00150.png": MASK}, "run from 0 to 149"),
        ({"ball_40.png": MASK}, "second 40"),
        ({"00000.png": MASK[:60]}, "00000.png in masks.zip is damaged"),
        ({"a/00000.png": MASK, "b/00000.png": MASK}, "nothing that is named ball"),
        ({f"{k}.png": MASK for k in range(3)}, "first frames or the first seconds"),
        ({"1.png": MASK, "01.png": MASK}, "the same number"),
    ],
)
def test_a_mismatch_names_its_cause(members, cause, clip, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_reference(zipped(members, tmp_path), clip)


def test_a_small_file_that_claims_to_be_huge_is_refused(clip, tmp_path):
    header = b"IHDR" + struct.pack(">II", 160_000, 90_000) + MASK[24:29]
    huge = MASK[:12] + header + struct.pack(">I", zlib.crc32(header)) + MASK[33:]
    for content, cause in ((huge, "160000×90000"), (bytes(MOST_MASK_BYTES + 1), "unpacks to more")):
        with pytest.raises(LimitError, match=cause):
            read_reference(zipped({"00000.png": content}, tmp_path), clip)


def test_a_damaged_zip_gives_masks_or_a_clear_error(clip, tmp_path):
    path = zipped({"00000.png": MASK, "00001.png": MASK}, tmp_path)
    whole, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for attempt in range(150):
        damaged = bytearray(whole[: random.integers(1, len(whole))] if attempt % 10 == 0 else whole)
        damaged[random.integers(len(damaged))] ^= 1 << int(random.integers(8))
        path.write_bytes(damaged)
        try:
            assert np.array_equal(read_reference(path, clip).masks[0], HALF)
        except SoundsightError:
            refused += 1
    assert refused > 30
