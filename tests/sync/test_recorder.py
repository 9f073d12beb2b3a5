"""A separate recorder's file: generated events, heard by a camera across a room and by a recorder nearby."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import engine
from benchmarks.recorder import RATE_HZ, across_a_room, events, write_camera, write_recorder
from engine.cli.program import program
from engine.errors import AnalysisError, InputError, MediaError
from engine.export.preview import write_playable
from engine.media import open_clip
from engine.sync.verdict import verdict
from tests.footage import as_read_ms
from tests.media.repairs import packets, probe
from tests.media.slate import ffmpeg

LEAD_S, LENGTH_S = 70.25, 16
PLAYED = events(LEAD_S + LENGTH_S + 30, seed=1)


def played(start_s, length_s=LENGTH_S):
    return PLAYED[round(start_s * RATE_HZ) :][: round(length_s * RATE_HZ)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("recorder")


@pytest.fixture(scope="module")
def camera(folder):
    return write_camera(folder / "camera.mp4", across_a_room(played(LEAD_S)))


@pytest.fixture(scope="module")
def recorder(folder):
    return write_recorder(folder / "recorder.wav", PLAYED, speed=1.0003)


def errors_ms(path, track=0):
    """How far the track is from what was played, near each end of the clip."""
    sound, truth = open_clip(path, sound_track=track).sound(RATE_HZ), played(LEAD_S)
    errors = []
    for first in (RATE_HZ, (LENGTH_S - 3) * RATE_HZ):
        one, other = (np.fft.rfft(each[first : first + 2 * RATE_HZ]) for each in (sound, truth))
        errors.append(1000 * (np.fft.fftshift(np.fft.irfft(one * other.conj())).argmax() / RATE_HZ - 1))
    return errors


@pytest.mark.parametrize("speed", [1, 1.0003, 0.999, 25 / 23.976, 44.1 / 48])
def test_lead_and_speed_are_found_to_within_a_millisecond(camera, tmp_path, speed):
    offset = engine.measure_offset(camera, audio=write_recorder(tmp_path / "r.wav", PLAYED, speed=speed))
    (piece,) = offset.pieces
    truth_ms = [1000 * ((LEAD_S + time_s) * speed - time_s) for time_s in (0, LENGTH_S)]
    assert [piece.start_offset_ms, piece.end_offset_ms] == pytest.approx(truth_ms, abs=0.5)
    assert (offset.confident, verdict(offset).kind, bool(piece.drift)) == (True, "lined up", speed != 1)


@pytest.mark.parametrize(
    ("name", "how", "codec"),
    [
        ("c.mp4", "-c copy", "aac"),
        ("c.mov", "-map 0:a -map 0:v -c copy", "pcm_s24le"),
        ("c.mkv", "-c copy", "pcm_s24le"),
        ("c.ts", "-c copy", "aac"),
        ("c.mxf", "-r 25 -c:v mpeg2video -c:a pcm_s16le", "pcm_s24le"),
        ("c.avi", "-c:v mpeg4 -c:a pcm_s16le", "pcm_s16le"),
    ],
)
def test_the_repair_has_the_recording_first_and_keeps_the_cameras(
    camera, recorder, tmp_path, name, how, codec
):
    source = ffmpeg(camera, tmp_path / name, how)
    repaired = engine.repair(source, tmp_path / f"out-{name}", audio=recorder)
    assert errors_ms(repaired.path) == pytest.approx(errors_ms(source), abs=1)
    assert errors_ms(repaired.path, track=1) == pytest.approx(errors_ms(source), abs=1)
    sounds = [stream for stream in probe(repaired.path)["streams"] if stream["codec_type"] == "audio"]
    assert (len(sounds), sounds[0]["codec_name"], sounds[1]["disposition"]["default"]) == (2, codec, 0)
    assert packets(repaired.path) == packets(source)
    assert repaired.notes == (
        f"recorder.wav is audio track 1, as {codec}, and the video's own sound follows it.",
    )


@pytest.mark.parametrize(
    ("name", "how"),
    [("r.mp3", "-q:a 7"), ("r.m4a", ""), ("r.flac", ""), ("r.aiff", "-af volume=-1"), ("r.wav", "-ac 6")],
)
def test_recorders_formats(camera, recorder, tmp_path, name, how):
    audio = ffmpeg(recorder, tmp_path / name, f"-ss 50 -i {{}} -t 40 {how}")
    source = ffmpeg(camera, tmp_path / "c.mov", "-c copy")
    repaired = engine.repair(source, tmp_path / "out.mov", audio=audio).path
    sound = open_clip(repaired).sound(RATE_HZ) * (-1 if name == "r.aiff" else 1)
    assert np.corrcoef(sound, played(LEAD_S))[0, 1] > 0.7
    assert probe(repaired)["streams"][1]["channels"] == (6 if name == "r.wav" else 1)


def test_a_recorder_that_starts_late_and_stops_early_is_told_of(camera, tmp_path):
    audio = write_recorder(tmp_path / "short.wav", played(LEAD_S + 3, 8))
    repaired = engine.repair(open_clip(camera, start_s=4, end_s=10), tmp_path / "out.mp4", audio=audio)
    assert repaired.pieces[0].start_offset_ms == pytest.approx(-3000, abs=0.5)
    assert [note for note in repaired.notes if "cover" in note] == [
        "short.wav does not cover the first 3.0 s, where its track is silent.",
        "short.wav does not cover the last 5.0 s, where its track is silent.",
    ]


@pytest.mark.parametrize(
    ("sound", "words"),
    [
        (events(100, seed=2), "does not match"),
        (np.concatenate([played(LEAD_S - 5, 14), played(LEAD_S + 9.5, 20)]), "cut or paused"),
        (np.tile(played(LEAD_S), 2), "repeats itself"),
    ],
    ids=["unrelated", "cut", "looped"],
)
def test_a_recording_that_does_not_fit_in_one_place_is_refused(camera, tmp_path, sound, words):
    with pytest.raises(AnalysisError, match=words):
        engine.repair(camera, tmp_path / "out.mp4", audio=write_recorder(tmp_path / "r.wav", sound))
    assert not (tmp_path / "out.mp4").exists()


def test_bad_input_is_named(camera, recorder, tmp_path):
    (tmp_path / "notes.wav").write_text("Take 3")
    silent = write_recorder(tmp_path / "silent.wav", np.zeros(RATE_HZ, np.float32), noise=0)
    for audio, words in ((tmp_path / "notes.wav", "not an audio file"), (silent, "silent.wav is silent")):
        with pytest.raises(MediaError, match=words):
            engine.measure_offset(camera, audio=audio)
    with pytest.raises(InputError, match="the same audio"):
        engine.repair(camera, tmp_path / "out.mp4", offset=engine.measure_offset(camera, audio=recorder))
    second = ffmpeg(camera, tmp_path / "second.mp4", "-c copy")
    with pytest.raises(InputError, match=r"second\.mp4 is the original"):
        engine.repair(camera, second, audio=second)


def test_a_clip_plays_its_recording(camera, recorder, tmp_path):
    clip = open_clip(camera, audio=recorder, sound_delay_s=-LEAD_S * 1.0003)
    assert errors_ms(write_playable(clip, tmp_path / "play.mp4")) == pytest.approx([0.6, 4.2], abs=0.5)


def test_the_command_line_takes_a_recording(camera, recorder, tmp_path):
    def run(verb):
        words = [verb, str(camera), "--audio", str(recorder), "--out", str(tmp_path)]
        return CliRunner().invoke(program, words, catch_exceptions=False).output

    assert "recorder.wav starts 70.271 s before the video." in run("sync")
    assert json.loads((tmp_path / "camera" / "sync.json").read_text())["verdict"] == "lined up"
    assert "ffmpeg" not in run("repair")
    assert errors_ms(tmp_path / "camera" / "repaired.mp4") == pytest.approx([0, 0], abs=0.5)


def test_a_silent_camera_is_lined_up_by_its_picture(small_scene, scene_file, tmp_path):
    scene = small_scene("ball")
    silent = ffmpeg(scene_file(scene), tmp_path / "silent.mp4", "-an -c copy")
    before = np.concatenate([np.zeros(4 * RATE_HZ, np.float32), played(0, 12)])
    audio = write_recorder(tmp_path / "r.wav", np.concatenate([before, *scene.sound_blocks()]))
    repaired = engine.repair(silent, tmp_path / "out.mp4", audio=audio)
    assert repaired.pieces[0].start_offset_ms == pytest.approx(as_read_ms(16_000, "ball"), abs=25)
    assert len(open_clip(repaired.path).sound_tracks) == 1
    with pytest.raises(AnalysisError, match=r"Nothing visible in silent\.mp4 moves with other\.wav"):
        engine.repair(silent, tmp_path / "out.mp4", audio=write_recorder(tmp_path / "other.wav", before))
