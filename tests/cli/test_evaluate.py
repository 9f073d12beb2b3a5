"""Two models' predictions on a data set of four clips in two categories."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

OUT = Path("soundsight-out")
WIDTHS = {"dog/a": 112, "dog/b": 56, "drum/c": 28, "drum/d": 28}


@pytest.fixture
def evaluate(soundsight):
    """The truth is the left half, in one table. `mine` marks WIDTHS of 224 columns, as AVSBench would."""
    rows = ["video,time,x0,y0,x1,y1"]
    for clip, width in WIDTHS.items():
        name = Path(clip).name
        for folder in (Path("videos", clip).parent, Path("mine", clip)):
            folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile("clip.mp4", f"videos/{clip}.mp4")
        for second in range(3):
            rows.append(f"{name},{second + 15 / 16},0,0,0.5,1")
            Image.fromarray(np.tile(np.arange(224) < width, (224, 1))).save(
                f"mine/{clip}/{name}_{second}.png"
            )
    Path("truth.csv").write_text("\n".join(rows))
    models = ("-m", "none", "-p", "mine=mine", "-p", "oracle=truth.csv")
    return lambda *words, **options: soundsight("evaluate", "-r", "truth.csv", *models, *words, **options)


def test_the_means_are_printed_and_written_with_each_charts_data(evaluate):
    printed = [line.split() for line in evaluate("videos").stdout.splitlines()]
    assert [line for line in printed if "mine" in line] == [
        [title, f"({count}", "clips)", "mine", "oracle"]
        for title, count in (("All", 4), ("dog", 2), ("drum", 2))
    ]
    assert ["mIoU", "0.750", "[0.500,", "1.000]", "1.000", "[1.000,", "1.000]"] in printed
    means = pd.read_csv(OUT / "means.csv").query("method == 'mine' and score == 'mIoU'")
    assert means["mean"].tolist() == [0.5, 0.75, 0.25]
    assert pd.read_csv(OUT / "scores.csv").query("method == 'mine'")["IoU"].tolist() == [1, 0.5, 0.25, 0.25]
    for name, column in (
        ("precision-recall", "recall"),
        ("ciou-success", "success"),
        ("hit-ratio", "hit ratio"),
    ):
        curve = pd.read_csv(OUT / f"{name}.csv").query("method == 'mine' and 0.49 < threshold < 0.51")
        assert set(curve[column]) == {1 if name == "hit-ratio" else 0.5}


def test_a_table_gives_the_categories(evaluate):
    Path("meta.csv").write_text("name,start,category,split\na,0,cat,test\nc,0,cat,test\nd,0,bell,test\n")
    rows = map(json.loads, evaluate("videos", "--categories", "meta.csv", "--json").stdout.splitlines())
    assert [row["category"] for row in rows][::2] == ["cat", "uncategorized", "cat", "bell"]


def test_a_clip_that_one_model_lacks_is_left_out_for_all(evaluate):
    shutil.rmtree("mine/drum/d")
    result = evaluate("videos", status=1)
    assert "d.mp4: mine has nothing that is named d" in result.stderr
    assert all(text in result.stdout for text in ("All (3 clips)", "leave out 1"))


def test_only_the_same_evaluation_replaces_an_earlier_one(evaluate):
    for videos in ("videos", "videos", "videos/dog"):
        evaluate(videos)
    assert {path.parent.name: len(pd.read_csv(path)) for path in OUT.rglob("scores.csv")} == {
        OUT.name: 4,
        "earlier": 8,
    }
