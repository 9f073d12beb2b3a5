import json
from pathlib import Path

import pytest

import engine
from engine.media import open_clip

OUT = Path("soundsight-out/clip")


@pytest.fixture
def corrected(soundsight):
    """The options that make the ball sound from 0.5 to 1 s, and something unseen from 2 to 2.5 s."""
    Path("own.rttm").write_text("SPEAKER x 1 0 3 <NA> <NA> Ball <NA> <NA>\n")
    edits = [
        {"edit": "move", "source": 1, "time_s": 1, "start_s": 0.5, "end_s": 1},
        {"edit": "add", "source": 0, "start_s": 2, "end_s": 2.5},
    ]
    Path("edits.json").write_text(json.dumps({"edits": edits}))
    return "--rttm", "own.rttm", "--edits", "edits.json"


def test_edits_drive_tracks_and_exports(soundsight, corrected):
    soundsight("track", "clip.mp4", *corrected)
    assert json.loads((OUT / "track.json").read_text())["sources"][0]["spans_s"] == [[0.5, 1]]
    Path("own.srt").write_text("1\n00:00:00,500 --> 00:00:01,000\nBoing\n")
    soundsight("export", "clip.mp4", "-f", "rttm", "-f", "srt", "--subtitles", "own.srt", *corrected)
    turns = [line.split()[3:8:4] for line in (OUT / "sources.rttm").read_text().splitlines()]
    assert turns == [["0.500", "Ball"], ["2.000", "Off_screen_or_unknown"]]
    assert "\nBall: Boing\n" in (OUT / "sources.srt").read_text()


def test_a_reframe_has_the_size_asked_for_and_lists_where_it_had_no_source(soundsight):
    Path("edits.json").write_text('[{"edit": "merge", "source": 1, "into": 0}]')
    said = json.loads(
        soundsight("reframe", "clip.mp4", "--size", "90x160", "--edits", "edits.json", "--json").stdout
    )
    reframed = open_clip(said["reframed"])
    assert (reframed.width, reframed.height, said["no_source_s"]) == (90, 160, [[0, 3]])


def test_subtitles_need_a_format_that_takes_them(soundsight):
    Path("own.srt").touch()
    assert (
        "--format srt"
        in soundsight("export", "clip.mp4", "-f", "csv", "--subtitles", "own.srt", status=2).output
    )


def test_saved_edits_are_made_once_however_often_the_work_is_saved(soundsight):
    Path("first.json").write_text('[{"edit": "add", "source": 1, "start_s": 0, "end_s": 3}]')
    Path("second.json").write_text(
        '[{"edit": "split", "source": 1, "time_s": 1}, {"edit": "delete", "source": 1, "time_s": 0}]'
    )
    soundsight("save", "clip.mp4", "--edits", "first.json", "-o", "a")
    soundsight("save", "a/clip/clip.soundsight", "--edits", "second.json", "-m", "synchrony", "-o", "b")
    work = engine.open_work("b/clip/clip.soundsight")
    assert work.latest().result.sources[0].spans_s == engine.locate("clip.mp4").sources[0].spans_s
    soundsight("export", "b/clip/clip.soundsight", "-f", "rttm")
    assert (OUT / "sources.rttm").read_text().split()[3:5] == ["1.000", "2.000"]
