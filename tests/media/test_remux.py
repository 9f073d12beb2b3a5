"""Repair, down to the packets, checked with our reader and with the system's ffmpeg."""

import resource
import subprocess
import sys

import numpy as np
import pytest

import engine
from engine.errors import AnalysisError, Cancelled, InputError, OutputError
from engine.export.preview import write_playable
from engine.media import open_clip
from engine.results import Offset
from tests.media.repairs import click_errors_ms, clicks_drifting, measured, packets, probe, sound_by_ffmpeg
from tests.media.slate import RATE_HZ, VARIANTS, lateness_ms, number_on, run


def formats(path):
    """PCM's tag is left out: FFmpeg 9 describes more than two channels as `lpcm`, whatever it is asked."""
    return [
        (s["codec_name"], s.get("channels"), s["codec_name"].startswith("pcm_") or s["codec_tag_string"])
        for s in probe(path)["streams"]
    ]


@pytest.mark.parametrize("name", VARIANTS)
def test_every_container_is_shifted_and_repaired_with_its_picture_untouched(saved_as, tmp_path, name):
    source = saved_as(name)
    own_ms = lateness_ms(open_clip(source).sound(), 0, 2)
    shifted = engine.repair(source, tmp_path / "shifted" / name, offset=-333).path
    assert lateness_ms(sound_by_ffmpeg(shifted), 0, 2) == pytest.approx(333 + own_ms, abs=2)
    repaired = engine.repair(shifted, tmp_path / name, offset=333)
    clip = open_clip(repaired.path)
    assert lateness_ms(clip.sound(), 0, 2) == pytest.approx(own_ms, abs=2)
    assert lateness_ms(sound_by_ffmpeg(clip.path), 0, 2) == pytest.approx(own_ms, abs=2)
    assert packets(clip.path) == packets(source)
    assert (clip.width, clip.height, clip.duration_s, repaired.notes) == (
        160,
        96,
        pytest.approx(4, abs=0.002),
        (),
    )
    assert formats(clip.path) == formats(source)


def test_an_offset_costs_the_sound_nothing(slate, saved_as, tmp_path):
    later = engine.repair(slate, tmp_path / "later.mp4", offset=-200).path
    assert set(packets(slate, "sound")[:-12]) <= set(packets(later, "sound"))
    assert probe(later)["streams"][1]["start_time"] == "0.000000", "silence leads in, not an empty edit"
    lossless = saved_as("eight-channels.mov")
    earlier = engine.repair(lossless, tmp_path / "earlier.mov", offset=500).path
    skipped = RATE_HZ // 2 * 8 * 3
    assert (
        b"".join(packets(earlier, "sound"))[:99_999]
        == b"".join(packets(lossless, "sound"))[skipped:][:99_999]
    )


@pytest.mark.parametrize("name", ["plain.mp4", "remuxed.mkv", "lossless.mkv", "browser.webm", "old.avi"])
def test_jumps_either_way_are_taken_out(saved_as, tmp_path, name):
    offset = measured((0, 1, 0, 0), (1, 2.5, 300, 300), (2.5, 4, -100, -100))
    repaired = engine.repair(saved_as(name), tmp_path / name, offset=offset)
    for sound in (open_clip(repaired.path).sound(), sound_by_ffmpeg(repaired.path)):
        assert [lateness_ms(sound, 0, at_s) for at_s in (0.5, 2, 3.5)] == pytest.approx(
            [0, -300, 100], abs=11
        )
        assert sound[42_000:45_000].std() < 0.01 * sound.std(), "missing sound is silence, not an echo"
    assert bool(repaired.notes) == (name == "browser.webm")


@pytest.mark.parametrize("drift", [0.00101, -0.04, 25 / 23.976 - 1])
def test_drift_is_taken_out(tmp_path, drift):
    source = clicks_drifting(tmp_path / "drifts.mp4", drift, 0.1, 12)
    repaired = engine.repair(
        source, tmp_path / "out.mp4", offset=measured((0, 12, 100, 100 + 12_000 * drift))
    )
    assert np.abs(click_errors_ms(sound_by_ffmpeg(repaired.path), 12)).max() < 1
    assert packets(repaired.path) == packets(source)
    assert repaired.notes == ("Audio track 1 had to be encoded again, as aac.",)


@pytest.mark.parametrize(("suffix", "subtitles"), [("mp4", "mov_text"), ("mov", "mov_text"), ("mkv", "srt")])
def test_tracks_subtitles_chapters_and_flags_are_kept(slate, tmp_path, suffix, subtitles):
    (tmp_path / "s.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    (tmp_path / "c.txt").write_text(
        ";FFMETADATA1\ntitle=Take\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=3\ntitle=One\n"
    )
    run("ffmpeg", "-i", slate, "-frames:v", 1, tmp_path / "cover.jpg")
    extras = ["-metadata:s:v", "rotate=90", "-timecode", "01:00:00:00"]
    if suffix == "mkv":
        extras = ["-attach", tmp_path / "c.txt", "-metadata:s:t:0", "mimetype=text/plain"]
        extras += ["-attach", tmp_path / "cover.jpg", "-metadata:s:t:1", "mimetype=image/jpeg"]
    how = f"-map 0 -map 0:a -map 1 -map_metadata 2 -c copy -c:a:1 ac3 -ac:a:1 6 -c:s {subtitles}"
    inputs = ["-i", slate, "-i", tmp_path / "s.srt", "-i", tmp_path / "c.txt"]
    source = tmp_path / f"rich.{suffix}"
    run("ffmpeg", *inputs, *how.split(), "-metadata:s:a:1", "language=deu", *extras, source)

    def facts(path):
        found = probe(path)
        keys = ("codec_type", "codec_name", "channel_layout", "disposition", "side_data_list")
        streams = sorted(
            str([*map(s.get, keys), s.get("tags", {}).get("language")]) for s in found["streams"]
        )
        chapters = [(c["start_time"], c["tags"]) for c in found["chapters"]]
        return (
            streams,
            chapters,
            found["format"]["tags"]["title"],
            run("ffmpeg", "-copyts", "-i", path, "-f", "srt", "-"),
        )

    repaired = engine.repair(source, tmp_path / f"repaired.{suffix}", offset=250)
    assert facts(repaired.path) == facts(source)
    assert repaired.notes == ("All 2 audio tracks were moved alike.",)
    sounds = [open_clip(path, sound_track=1).sound() for path in (repaired.path, source)]
    assert lateness_ms(sounds[0], 0, 2) - lateness_ms(sounds[1], 0, 2) == pytest.approx(-250, abs=2)


def test_a_trimmed_file_stays_trimmed(saved_as, tmp_path):
    source = saved_as("trimmed.mp4", "-ss 0.8 -i {} -c copy")
    clip = open_clip(engine.repair(source, tmp_path / "out.mp4", offset=-100).path)
    assert (number_on(clip.frame_at(0)), len(clip.frame_times())) == (20, 80)
    assert lateness_ms(clip.sound(), 0.8, 2) == pytest.approx(100, abs=1)


def test_a_clip_shifted_for_a_test_is_repaired_back(slate, tmp_path):
    repaired = engine.repair(open_clip(slate, sound_delay_s=0.3), tmp_path / "out.mp4", offset=300)
    assert lateness_ms(open_clip(repaired.path).sound(), 0, 2) == pytest.approx(0, abs=1)


def test_the_input_is_never_overwritten_and_a_doubt_is_refused(slate, tmp_path):
    (tmp_path / "link").symlink_to(slate.parent)
    for target in (slate, tmp_path / "link" / slate.name):
        with pytest.raises(InputError, match="never overwritten"):
            engine.repair(slate, target, offset=100)
    with pytest.raises(AnalysisError, match="100 ms late, 600 ms late"):
        engine.repair(slate, tmp_path / "out.mp4", offset=Offset("synchrony", 100, False, rivals_ms=(600,)))
    with pytest.raises(InputError, match=r"only 4\.0 s long"):
        engine.repair(slate, tmp_path / "out.mp4", offset=5000)
    assert not (tmp_path / "out.mp4").exists()


def test_a_cancelled_repair_or_a_full_disk_leaves_nothing(slate, tmp_path):
    def cancel(update):
        if update.share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        engine.repair(slate, tmp_path / "out.mp4", offset=100, progress=cancel)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, before[1]))
    try:
        with pytest.raises(OutputError, match=r"out\.mp4 cannot be written"):
            engine.repair(slate, tmp_path / "out.mp4", offset=100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a hidden draft stays behind")
def test_a_killed_repair_leaves_nothing(slate, tmp_path):
    die = "lambda update: update.share > 0.5 and os.kill(os.getpid(), 9)"
    script = f"import engine, os, sys; engine.repair(*sys.argv[1:], offset=100, progress={die})"
    assert subprocess.run([sys.executable, "-c", script, slate, tmp_path / "out.mp4"]).returncode == -9
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "is_copied"),
    [
        ("plain.mp4", True),
        ("remuxed.mkv", True),
        ("surround.mp4", True),
        ("ten-bit.mov", False),
        ("old.avi", False),
    ],
)
def test_a_playable_copy_is_h264_and_aac_on_the_clips_clock(saved_as, tmp_path, name, is_copied):
    clip = open_clip(write_playable(open_clip(saved_as(name), sound_delay_s=0.2), tmp_path / "play.mp4"))
    assert [(s["codec_name"], s.get("pix_fmt")) for s in probe(clip.path)["streams"]] == [
        ("h264", "yuv420p"),
        ("aac", None),
    ]
    assert (clip.start_s, number_on(clip.frame_at(2))) == (0, 50)
    assert lateness_ms(clip.sound(), 0, 2) == pytest.approx(200, abs=2)
    assert (packets(clip.path) == packets(saved_as(name))) == is_copied
