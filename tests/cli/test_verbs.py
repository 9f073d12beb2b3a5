import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.cli.app import app_script, streamlit_options
from engine.cli.folders import OutputFolder
from engine.cli.outputs import write_location, write_offset, write_track
from engine.methods.registry import METHODS
from engine.results import Offset
from engine.scenes.demos import DEMOS, Demo
from tests.examples import write_strokes
from tests.footage import as_read_ms
from tests.storage.samples import sample_location, sample_work

OUT = Path("soundsight-out/clip")


def read(name, folder=OUT):
    return json.loads((folder / name).read_text())


def test_locate_sync_and_track_write_what_the_calls_return(soundsight):
    for verb in ("locate", "sync", "track"):
        soundsight(
            verb,
            "clip.mp4",
            "--start",
            "0.4",
            "--set",
            "max-offset-s=0.5",
            *["--preview"] * (verb == "track"),
        )
    location = engine.locate(engine.open_clip("clip.mp4", start_s=0.4), max_offset_s=0.5)
    with np.load(OUT / "heat.npz") as file:
        assert file["heat"].dtype == np.uint8
        assert np.array_equal(file["heat"], location.heat)
        assert np.array_equal(file["times"], location.heat.times_s)
    assert read("result.json")["found"] is location.found
    assert (read("sync.json")["offset_ms"], read("sync.json")["confident"]) == (
        location.offset_ms,
        location.offset.confident,
    )
    assert read("track.json")["times"][0] == pytest.approx(0.4, abs=0.04)
    assert engine.open_clip(OUT / "preview.mp4").duration_s == pytest.approx(2.6, abs=0.1)


def test_track_falls_back_on_the_guess_and_then_on_nulls(tiny_video, tmp_path):
    clip, found = engine.open_clip(tiny_video), sample_location()
    boxes = [[0.1, 0.2, 0.5, 0.75]] * 4 + [None]
    cases = {
        found: (True, boxes, [boxes]),
        replace(found, sources=(), guess=found.sources[0]): (False, boxes, []),
        replace(found, sources=()): (False, [None] * 5, []),
    }
    for location, expected in cases.items():
        with OutputFolder(tmp_path, "clip") as folder:
            write_track(folder, clip, location)
        track = read("track.json", tmp_path)
        assert (track["found"], track["boxes"], [source["boxes"] for source in track["sources"]]) == expected


def test_the_files_hold_the_whole_result(tiny_video, tmp_path):
    clip, plain = engine.open_clip(tiny_video), sample_location()
    source = replace(plain.sources[0], kind="face", events_s=((0.01, 0.05),))
    whole = {"score": 4.5, "off_screen_s": [[1.0, 2.5]], "cuts_s": [0.08], "models": ["yunet"]}
    timing = {"score": 3.0, "searched_ms": [-2000, 2000], "evidence_s": [[0.0, 1.5]]}
    location = replace(plain, sources=(source,), **whole)
    with OutputFolder(tmp_path, "clip") as folder:
        assert "off screen or unknown for 1.5 s" in write_location(folder, clip, location).lines[-1]
        write_track(folder, clip, location)
        write_offset(folder, clip, Offset("synchrony", 120, True, sound_track=1, **timing))
    for written in (read("result.json", tmp_path), read("track.json", tmp_path)):
        assert written.items() >= whole.items()
        assert written["sources"][0].items() >= {"kind": "face", "events_s": [[0.01, 0.05]]}.items()
    assert read("sync.json", tmp_path).items() >= (timing | {"sound_track": 2}).items()


def test_an_offset_in_seconds_needs_its_unit(soundsight):
    assert "write 0.24s" in soundsight("repair", "clip.mp4", "--offset", "0.24", status=2).stderr
    assert "240 ms late" in soundsight("repair", "clip.mp4", "--offset", "0.24s").stdout


def test_slips_are_named(soundsight):
    Path("empty").mkdir()
    assert "empty holds no video" in soundsight("locate", "empty", status=1).stderr
    assert "give a folder" in soundsight("repair", "clip.mp4", "-o", "fixed.mp4", status=2).stderr
    assert "no source 7" in soundsight("export", "clip.mp4", "-f", "csv", "--name", "7=Drum").stdout


def test_repair_moves_the_sound_by_a_given_offset(soundsight):
    assert "200 ms early" in soundsight("repair", "clip.mp4", "--offset-ms", "-200").stdout
    before, after = (engine.open_clip(path).sound(8000) for path in ("clip.mp4", OUT / "repaired.mp4"))
    assert np.corrcoef(before[:16000], after[1600:17600])[0, 1] > 0.9


def test_correct_obeys_a_stroke(soundsight):
    write_strokes(Path("strokes.json"))
    soundsight("correct", "clip.mp4", "--strokes", "strokes.json")
    with np.load(OUT / "heat.npz") as file:
        heat = file["heat"][np.abs(file["times"] - 1.2).argmin()]
    assert heat[round(0.11 * heat.shape[0]), round(0.125 * heat.shape[1])] >= 128
    assert "--strokes" in soundsight("correct", "clip.mp4", status=1).stderr


def test_saved_work_stands_in_for_its_video(soundsight):
    engine.save_work(sample_work(engine.open_clip("clip.mp4"), frames=75), "mine.soundsight")
    mine = Path("soundsight-out/mine")
    soundsight("export", "mine.soundsight", "-f", "rttm", "-f", "csv", "--name", "1=Violin")
    assert "0.125 <NA> <NA> Violin" in (mine / "sources.rttm").read_text()
    soundsight("reframe", "mine.soundsight", "--aspect", "1:1")
    reframed = engine.open_clip(mine / "reframed.mp4")
    assert reframed.width == reframed.height
    assert "own range" in soundsight("locate", "mine.soundsight", "--end", "2", status=1).stderr
    Path("clip.mp4").unlink()
    assert "put clip.mp4 beside it" in soundsight("locate", "mine.soundsight", status=1).stderr
    soundsight("unpack", "mine.soundsight")
    assert read("result.json", mine)["sources"][0]["name"] == "=1+1 <b>é"
    assert (read("sync.json", mine)["offset_ms"], len(read("strokes.json", mine)["strokes"])) == (120, 1)


def test_save_takes_strokes_and_the_clip(soundsight):
    write_strokes(Path("strokes.json"))
    soundsight("save", "clip.mp4", "--with-clip", "--strokes", "strokes.json")
    Path("clip.mp4").unlink()
    Path("more.json").write_text('{"strokes": [{"time": 2, "label": "background", "points": [[0.9, 0.9]]}]}')
    soundsight("save", OUT / "clip.soundsight", "--name", "1=Ball", "--strokes", "more.json")
    soundsight("track", OUT / "clip-2.soundsight")
    assert read("track.json", OUT.with_name("clip-2"))["sources"][0]["name"] == "Ball"
    work = engine.open_work(OUT / "clip-2.soundsight")
    assert (work.latest().task, [stroke.label for stroke in work.strokes]) == (
        "correct",
        ["source", "background"],
    )


def test_evaluate_scores_each_method(soundsight):
    Path("boxes.csv").write_text("time,x0,y0,x1,y1\n1.0,0.1,0.1,0.9,0.9\n2.0,0.1,0.1,0.9,0.9\n")
    words = ("clip.mp4", "-r", "boxes.csv", "-m", "synchrony", "-m", "motion", "--end", "2.8")
    printed = soundsight("evaluate", *words, "--set", "synchrony.max_offset_s=0.5", "--json").stdout
    rows = [json.loads(line) for line in printed.splitlines()]
    assert [(row["method"], row["AP"] > 0.3) for row in rows] == [("synchrony", True), ("motion", True)]
    assert Path("soundsight-out/report.html").exists()


def test_screen_exits_with_3_only_on_request(soundsight, scene_file, small_scene):
    shutil.copyfile(scene_file(small_scene("drummer", offset_ms=340)), "late.mp4")
    soundsight("screen", "late.mp4", "--workers", 1)
    (row,) = csv.DictReader(Path("soundsight-out/screen.csv").read_text().splitlines())
    assert (row["found"], row["verdict"], float(row["offset_ms"])) == (
        "true",
        "late",
        pytest.approx(as_read_ms(340, "drummer"), abs=40),
    )
    soundsight("screen", "late.mp4", "--tolerance", "45,400")
    assert "late.mp4" in soundsight("screen", "late.mp4", "--tolerance", "45,125", status=3).stderr


def test_demo_leaves_a_video_to_play(soundsight, monkeypatch):
    monkeypatch.setitem(
        DEMOS, "talker", Demo("talker", "T", "", {"kind": "ball", "duration_s": 3, "size_px": (160, 90)})
    )
    for _ in range(2):
        assert "preview.mp4" in soundsight("demo").stdout
    assert [path.name for path in Path("soundsight-out").rglob("*") if path.is_dir()] == ["talker"]
    assert engine.open_clip("soundsight-out/talker/preview.mp4").duration_s == pytest.approx(3, abs=0.1)


def test_gallery_adds_lists_and_removes(soundsight, monkeypatch):
    monkeypatch.setenv("SOUNDSIGHT_DATA_DIR", "data")
    soundsight("gallery", "add", "clip.mp4", "--title", "My clip")
    assert "my-clip" in soundsight("gallery", "list").stdout
    soundsight("gallery", "remove", "my-clip")
    assert "my-clip" not in soundsight("gallery", "list").stdout


def test_methods_lists_every_setting(soundsight):
    printed = soundsight("methods").stdout
    assert all(f" {name}=" in printed for method in METHODS for name in method.settings_type.model_fields)


def test_the_app_listens_on_loopback_unless_public():
    assert "--server.address=127.0.0.1" in streamlit_options(None, public=False, at_terminal=True)
    assert "--browser.gatherUsageStats=false" in streamlit_options(80, public=True, at_terminal=True)
    assert app_script().exists()


def test_sync_and_repair_use_the_saved_settings_and_result(soundsight):
    clip, location = engine.open_clip("clip.mp4"), sample_location(frames=75)
    offset = replace(location.offset, offset_ms=700, interval_ms=(690, 710), pieces=())
    analysis = engine.Analysis("locate", "synchrony", {"max_offset_s": 0.9}, replace(location, offset=offset))
    engine.save_work(engine.Work.of(clip, analyses=(analysis,), nudge_ms=100), "mine.soundsight")
    for verb in ("unpack", "sync"):
        soundsight(verb, "mine.soundsight", "--out", verb)
        assert read("sync.json", Path(verb, "mine"))["offset_ms"] == 700
    (piece,) = json.loads(soundsight("repair", "mine.soundsight", "--json").stdout)["pieces"]
    assert piece["start_offset_ms"] == 600

    write_strokes(Path("strokes.json"))
    soundsight("save", "mine.soundsight", "--strokes", "strokes.json", "--out", "again")
    assert engine.open_work("again/mine/mine.soundsight").request("sync").settings == {"max_offset_s": 0.9}
