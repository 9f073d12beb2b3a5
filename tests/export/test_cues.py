from dataclasses import replace

import av
import pytest
import webvtt

import engine
from engine.errors import InputError
from engine.media import open_clip
from engine.results.clock import shifted
from tests.export.squares import moving_square, square_location
from tests.media.slate import ffmpeg, lateness_ms, number_on, write_slate

TALK = replace(
    square_location(
        moving_square(1, "Ann", lambda t: 0.2, [(0, 0.6), (1.2, 1.4)], 2),
        moving_square(2, "Bo", lambda t: 0.8, [(0.6, 1.2)], 2),
    ),
    off_screen_s=((1.5, 2),),
)
SRT = """1
00:00:00,000 --> 00:00:00,650
{\\an8}<i>Café?</i>
Or tea?

2
00:00:00,800 --> 00:00:01,400
- Tea.
- Fine.

3
00:00:01,500 --> 00:00:01,900
[door]

"""
VTT = """WEBVTT - interview

NOTE kept

STYLE
::cue { color: red }

intro
00:00:00.700 --> 00:00:01.100 line:0 align:start
<b>Tea</b> &amp; milk

00:00:01.200 --> 00:00:01.400
<v Cy>Mine.

"""


@pytest.fixture
def labelled(clip, tmp_path):
    def label(content, name, video=clip):
        (tmp_path / "own").write_bytes(content)
        return engine.export_result(video, TALK, name, tmp_path / f"out.{name}", subtitles=tmp_path / "own")

    return label


def cues(path):
    read = webvtt.from_srt if path.suffix == ".srt" else webvtt.read
    return [(cue.start[-6:], cue.end[-6:], cue.text) for cue in read(str(path))]


def test_srt_has_a_cue_for_each_span(clip, tmp_path):
    found = cues(engine.export_result(clip, TALK, "srt", tmp_path / "a.srt"))
    assert [text for *_, text in found] == ["Ann", "Bo", "Ann", "Off screen or unknown"]
    assert found[1] == ("00.600", "01.200", "Bo")


@pytest.mark.parametrize(
    ("given", "written"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-8"), ("cp1252", "cp1252")],
)
def test_own_srt_comes_back_with_speakers_and_nothing_else_changed(labelled, given, written):
    expected = SRT.replace("<i>C", "Ann: <i>C").replace("- Tea", "- Bo: Tea").replace("- Fine", "- Ann: Fine")
    assert labelled(SRT.replace("\n", "\r\n").encode(given), "srt").read_text(written) == expected


def test_own_webvtt_keeps_its_settings_styles_and_voices(labelled):
    path = labelled(VTT.encode(), "webvtt")
    assert path.read_text() == VTT.replace("<b>Tea", "<v Bo>Bo: <b>Tea")
    assert [cue.voice for cue in webvtt.read(str(path))] == ["Bo", "Cy"]


def test_own_subtitles_change_format(labelled):
    assert cues(labelled(SRT.encode(), "webvtt"))[0] == ("00.000", "00.650", "Ann: Café?\nOr tea?")
    assert cues(labelled(VTT.encode(), "srt"))[0] == ("00.700", "01.100", "Bo: Tea & milk")


def test_own_subtitles_follow_a_range(labelled, clip):
    assert [cue[:2] for cue in cues(labelled(SRT.encode(), "srt", clip.between(1, 1.45)))] == [
        ("00.000", "00.400")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"hello", "no cue"),
        (b"\0\1", "not a text"),
        (b"1\n1.5 --> 2\nx", "not a time"),
        (SRT.encode("cp1252"), "UTF-8"),
    ],
)
def test_bad_subtitles_are_refused(labelled, content, cause):
    with pytest.raises(InputError, match=cause):
        labelled(content, "webvtt")


def test_own_subtitles_are_never_the_target(clip, tmp_path):
    (own := tmp_path / "own.srt").write_text(SRT)
    with pytest.raises(InputError, match="never overwritten"):
        engine.export_result(clip, TALK, "srt", own, subtitles=own)


@pytest.mark.parametrize(("start_s", "cue_s"), [(0, 1.9), (1.7, 0.2)])
def test_cues_and_videos_share_a_clock_when_the_picture_starts_late(tmp_path, start_s, cue_s):
    """Bo starts with frame 15. Without a range, the original is on that clock too."""
    late = "-itsoffset 1.3 -i {} -i {} -map 0:v -map 1:a -c copy"
    clip = open_clip(ffmpeg(write_slate(tmp_path / "a.mp4", 3), tmp_path / "late.mp4", late), start_s=start_s)
    location = shifted(TALK, 1.3)
    found = cues(engine.export_result(clip, location, "srt", tmp_path / "a.srt"))
    assert float(found[1][0]) == pytest.approx(cue_s)
    overlay = engine.export_result(clip, location, "overlay", tmp_path / "overlay.mp4", sources=[1])
    others = [
        engine.export_result(clip, location, name, tmp_path / f"{name}.mov") for name in ("matte", "cutout")
    ]
    others.append(engine.reframe(clip, location, tmp_path / "reframed.mp4"))
    with av.open(overlay) as file:
        numbers = {
            round(frame.time, 2): number_on(frame.to_ndarray(format="rgb24"))
            for frame in file.decode(video=0)
        }
    assert numbers[cue_s] == 15
    for path in others:
        with av.open(path) as file:
            assert [round(frame.time, 2) for frame in file.decode(video=0)] == list(numbers)
    heard = open_clip(overlay)
    assert lateness_ms(heard.sound(), heard.start_s + start_s, 2) == pytest.approx(0, abs=2)
