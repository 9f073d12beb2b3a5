import csv
import json
import shutil

import pytest

import engine
from engine.calls.evaluate import evaluate_many
from engine.errors import InputError
from engine.render.report import write_report

WHOLE_PICTURE = "time,x0,y0,x1,y1\n1,0,0,1,1\n2,0,0,1,1\n"
QUICK = {"picture_pixels": 64 * 48}


@pytest.fixture
def video(scene_file, small_scene):
    return scene_file(small_scene("ball"))


def test_evaluate_scores_a_method_against_a_file(video, tmp_path):
    (tmp_path / "all.csv").write_text(WHOLE_PICTURE)
    scores = engine.evaluate(video, tmp_path / "all.csv", method="motion", **QUICK)
    assert (scores.frames, scores.pointing, scores.average_precision) == (2, 1, pytest.approx(1))
    assert scores.iou < 0.5


def test_a_folder_is_matched_by_name_and_reported_with_its_failures(video, tmp_path):
    videos = [shutil.copy(video, tmp_path / name) for name in ("=1+1 <b>[x].mp4", "unlabelled.mp4")]
    (tmp_path / "broken.mp4").write_text("not a video")
    (tmp_path / "=1+1 <b>[x].csv").write_text(WHOLE_PICTURE)
    rows = evaluate_many(
        [*videos, tmp_path / "broken.mp4"], tmp_path, methods=["motion"], settings={"motion": QUICK}
    )
    assert rows[0].scores.pointing == 1
    assert "nothing that is named unlabelled" in rows[1].error
    assert "broken.mp4" in rows[2].error

    table, *_, data, page = write_report(rows, tmp_path / "out")
    first, *others = csv.DictReader(table.read_text().splitlines())
    assert (first["clip"][0], first["pointing"], len(others)) == ("'", "1.0000", 2)
    assert json.loads(data.read_text())["means"]["motion"]["figures"]["pointing"] == 1
    body = page.read_text().split("<body>")[-1]
    assert "=1+1 &lt;b&gt;[x].mp4" in body
    assert "<b>" not in body
    assert body.count("Plotly.newPlot") == 3


def test_a_prediction_is_scored_in_place_of_a_method(video, tmp_path):
    (tmp_path / "all.csv").write_text(WHOLE_PICTURE)
    (tmp_path / "half.csv").write_text("time,x0,y0,x1,y1\n1,0,0,0.5,1\n")
    assert engine.evaluate(video, tmp_path / "all.csv", prediction=tmp_path / "half.csv").iou == 0.25
    first_second = engine.open_clip(video, end_s=1.5)
    assert engine.evaluate(first_second, tmp_path / "all.csv", prediction=tmp_path / "half.csv").iou == 0.5


def test_a_file_for_one_video_is_never_taken_for_another(video, tmp_path):
    videos = [shutil.copy(video, tmp_path / name) for name in ("a.mp4", "b.mp4")]
    (tmp_path / "a.csv").write_text(WHOLE_PICTURE)
    (tmp_path / "turns.rttm").write_text("SPEAKER a 1 0.5 2 <NA> <NA> Ann <NA> <NA>\n")
    for file in (tmp_path / "a.csv", tmp_path / "turns.rttm"):
        first, second = evaluate_many(videos, file, methods=(), predictions={"same": file})
        assert (first.error, second.error) == (None, f"{file.name} has nothing that is named b.")


def test_a_wrong_setting_stops_before_any_work(tmp_path):
    with pytest.raises(InputError, match="worms"):
        evaluate_many(
            [tmp_path / "absent.mp4"], tmp_path, methods=["motion"], settings={"motion": {"worms": 3}}
        )
