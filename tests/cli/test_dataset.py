"""Many clips exported as one data set, read back by the field's own readers."""

import shutil
from pathlib import Path

import motmetrics
import pandas as pd
import pytest
from PIL import Image
from pyannote.database.util import load_rttm
from pycocotools.coco import COCO

from engine.cli.items import Item
from engine.errors import OutputError
from tests.export.squares import moving_square, square_location

OUT = Path("soundsight-out")
FORMATS = [f"--format={name}" for name in ("davis", "avsbench", "coco", "mot", "ava", "rttm", "csv")]


@pytest.fixture(autouse=True)
def clips(soundsight, monkeypatch):
    """Two videos called clip.mp4 with a dog, and one with no source."""
    dog = square_location(moving_square(1, "Dog", lambda _: 0.5, [(0.5, 2.5)], 3))
    nothing = type(dog)("test", dog.heat)
    monkeypatch.setattr(Item, "location", lambda item, *_, **__: dog if item.path.stem == "clip" else nothing)
    Path("b").mkdir()
    Path("b/clip.mp4").write_bytes(Path("clip.mp4").read_bytes() + b"\0\0\0\x08free")
    shutil.copyfile("clip.mp4", "quiet.mp4")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_clips_of_several_runs_make_one_data_set(soundsight):
    soundsight("export", "clip.mp4", "--dataset", *FORMATS, "--category", "dog")
    printed = soundsight(
        "export", "b/clip.mp4", "quiet.mp4", "clip.mp4", *FORMATS, "--category", "dog"
    ).stdout
    names = ["clip", "clip-2"]

    assert (OUT / "davis/ImageSets/2017/val.txt").read_text().split() == [*names, "quiet"]
    assert len(list(OUT.glob("davis/Annotations/Full-Resolution/clip-2/*.png"))) == 75
    assert not list(OUT.glob("*/davis"))

    assert "left out of avsbench" in printed
    index = pd.read_csv(OUT / "avsbench/meta_data.csv")
    assert index.to_numpy().tolist() == [[name, 0, "dog", "test"] for name in names]
    for name in names:
        mask = Image.open(OUT / f"avsbench/gt_masks/test/dog/{name}/{name}_1.png")
        assert (mask.size, mask.convert("1").getpixel((112, 112)), mask.convert("P").getextrema()) == (
            (224, 224),
            255,
            (0, 255),
        )

    coco = COCO(OUT / "coco.json")
    assert (len(coco.imgs), len(coco.anns), [each["name"] for each in coco.cats.values()]) == (
        225,
        150,
        ["Dog"],
    )
    last = coco.anns[150]
    assert coco.imgs[last["image_id"]]["file_name"] == "clip-2/00074.jpg"
    assert coco.annToMask(last).sum() == last["area"]

    assert len(motmetrics.io.loadtxt(OUT / "mot/clip-2.txt", fmt="mot15-2D")) == 75
    assert pd.read_csv(OUT / "ava.csv", header=None)[7].unique().tolist() == ["clip:1", "clip-2:1"]
    assert pd.read_csv(OUT / "sources.csv")["video"].value_counts().to_dict() == dict.fromkeys(names, 75)
    turns = load_rttm(OUT / "sources.rttm")
    assert {name: each.label_duration("Dog") for name, each in turns.items()} == dict.fromkeys(names, 2)


def test_a_data_sets_own_files_are_never_touched(soundsight):
    own = ["coco.json", "davis/ImageSets/2017/val.txt", "davis/Annotations/Full-Resolution/clip/00000.png"]
    own.append(f"clip/{own[-1]}")
    for name in own:
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text("ground truth")
    with pytest.raises(OutputError, match=r"coco\.json may be a data set's own"):
        soundsight("export", "clip.mp4", "quiet.mp4", "-f", "coco")
    for videos in (["clip.mp4"], ["clip.mp4", "quiet.mp4"]):
        assert "did not export" in soundsight("export", *videos, "-f", "davis", status=1).stderr
    assert {(OUT / name).read_text() for name in own} == {"ground truth"}
    assert (OUT / "davis/Annotations/Full-Resolution/quiet/00000.png").exists()
