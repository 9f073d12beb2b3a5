"""The printed commands are run, and their files measured."""

import shlex

import numpy as np
import pytest

from engine.media import open_clip
from engine.results import Offset
from engine.sync.players import player_options
from tests.media.repairs import click_errors_ms, clicks_drifting, measured, probe, sound_by_ffmpeg
from tests.media.slate import H264, ffmpeg, run

SOUND_FIRST = "-map 0:a -map 0:v"
LAYOUTS = {
    "-it's $HOME: take 1.mp4": "-c copy",
    "sound first.mp4": f"{SOUND_FIRST} -map 1 -c copy -c:s mov_text -timecode 01:00:00:00",
    "data first.ts": "-f data -i {} -map 2 -map 0:v -map 0:a -c copy",
    "sound first.flv": f"{SOUND_FIRST} -c copy",
    "between.mkv": "-map 1 -map 0:a -map 0:v -map 0:a -c copy",
    "sound first.mpg": f"{SOUND_FIRST} -r 25 -c:v mpeg2video -c:a mp2",
    "late start.ts": f"{SOUND_FIRST} {H264} -c:a ac3 -output_ts_offset 600",
    "sound first.avi": f"{SOUND_FIRST} -c:v mpeg4 -c:a pcm_s16le",
    "studio.mxf": "-map 0 -r 25 -c:v mpeg2video -c:a pcm_s16le",
}


@pytest.fixture(scope="module", params=[0, 0.04], ids=["offset", "drift"])
def fault(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fault")
    (folder / "s.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    return clicks_drifting(folder / "clicks.mp4", request.param, 0.3, 6), request.param


def count(path, kind):
    return sum(stream["codec_type"] == kind for stream in probe(path)["streams"])


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_printed_commands_do_the_same_repair(fault, tmp_path, name):
    clicks, drift = fault
    source = ffmpeg(clicks, tmp_path / name, f"-i {{}} -i {clicks.with_name('s.srt')} {LAYOUTS[name]}")
    commands = player_options(open_clip(source), measured((0, 6, 300, 300 + 6000 * drift)))
    assert ("mkvmerge" in commands) == (name not in ("studio.mxf", "sound first.flv", "sound first.mp4"))
    for program in {"ffmpeg", "mkvmerge"} & set(commands):
        run(*shlex.split(commands[program]), cwd=tmp_path)
        (repaired,) = tmp_path.glob("repaired.*")
        assert np.abs(click_errors_ms(sound_by_ffmpeg(repaired), 6)).max() < 25, program
        for kind in ("video", "audio", "subtitle"):
            assert count(repaired, kind) == count(source, kind), (program, kind)
        repaired.unlink()


def test_players_are_told_to_move_late_sound_earlier(slate):
    options = player_options(open_clip(slate), 120)
    assert (options["mpv"], options["VLC"]) == (
        "mpv --audio-delay=-0.12 slate.mp4",
        "vlc --audio-desync=-120 slate.mp4",
    )


@pytest.mark.parametrize(
    "offset",
    [measured((0, 2, 0, 0), (2, 4, 300, 300)), Offset("m", 20, True), Offset("m", 300, False)],
    ids=["jumps", "in sync", "doubtful"],
)
def test_no_command_is_given_where_none_would_help(slate, offset):
    assert player_options(open_clip(slate), offset) == {}
