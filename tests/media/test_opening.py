import contextlib
import struct

import numpy as np
import pytest

from engine.errors import InputError, LimitError, MediaError, SoundsightError
from engine.limits import Limits
from engine.media import open_clip
from engine.media.encode import write_video
from tests.media.slate import H264, ffmpeg, frame_numbered, lateness_ms, noise, number_on, write_slate


@pytest.mark.parametrize(
    ("name", "how", "cause"),
    [
        ("mute.mp4", "-an -c copy", "has no sound"),
        ("silent.mp4", "-c:v copy -af volume=0", "is silent"),
        ("song.m4a", "-vn -c copy", "has no moving picture"),
        ("blink.mp4", "-t 0.3", "is too short"),
        ("photo.png", "-frames:v 1", "is not a video"),
        ("indexless.mp4", None, "cut short or damaged"),
        ("empty.mp4", None, "is empty"),
        ("missing.mp4", None, "does not exist"),
    ],
)
def test_an_unusable_file_gets_one_sentence(slate, tmp_path, name, how, cause):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "indexless.mp4").write_bytes(slate.read_bytes()[:40])
    path = ffmpeg(slate, tmp_path / name, how) if how else tmp_path / name
    with pytest.raises(MediaError, match=f"^my upload .*{cause}[^/]*[.]$"):
        open_clip(path, name="my upload")


def test_a_matte_needs_no_sound(saved_as):
    assert number_on(open_clip(saved_as("mute.mp4", "-an -c copy"), picture_only=True).frame_at(1)) == 25


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile camcorder.MTS\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\ncamcorder.MTS\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
def test_a_playlist_cannot_open_the_file_beside_it(saved_as, script, name):
    path = saved_as("camcorder.MTS").with_name(name)
    path.write_text(script)
    with pytest.raises(MediaError, match="not a video"):
        open_clip(path)


@pytest.mark.parametrize("name", ["slate", "lossless.mkv", "old.avi"])
def test_a_truncated_file_gives_its_first_part_and_says_so(slate, saved_as, tmp_path, name):
    content = (slate if name == "slate" else saved_as(name)).read_bytes()
    (tmp_path / "cut").write_bytes(content[: len(content) * 6 // 10])
    clip = open_clip(tmp_path / "cut")
    assert 1.5 < clip.duration_s < 3
    assert "cut is cut short" in clip.notes[0]
    assert [number_on(frame) for frame in clip.even_frames(25, (80, 48))][:35] == list(range(35))


def test_a_long_truncated_file_is_read_to_its_break(tmp_path):
    content = write_slate(tmp_path / "long.mp4", seconds=100).read_bytes()
    (tmp_path / "cut.mp4").write_bytes(content[: len(content) * 6 // 10])
    assert open_clip(tmp_path / "cut.mp4").length_s == pytest.approx(58, abs=4)


@pytest.mark.parametrize("claimed_ms", [1000.0, 1e11])
def test_a_wrong_length_in_the_header_is_not_believed(saved_as, tmp_path, claimed_ms):
    content = saved_as("lossless.mkv").read_bytes()
    at = content.index(b"\x44\x89\x88") + 3  # Matroska's Duration element
    (tmp_path / "liar.mkv").write_bytes(content[:at] + struct.pack(">d", claimed_ms) + content[at + 8 :])
    assert open_clip(tmp_path / "liar.mkv").length_s == pytest.approx(4)


def test_the_first_audible_main_track_is_chosen_and_another_can_be(saved_as):
    how = (
        "-map 0:v -map 0:a -map 0:a -map 0:a -c:v copy -c:a flac -filter:a:0 adelay=500 -filter:a:1 volume=0"
    )
    path = saved_as("tracks.mkv", f"{how} -disposition:a:0 comment -metadata:s:a:2 language=fra")
    clip = open_clip(path)
    assert (clip.sound_track, clip.sound_tracks[2].label) == (2, "3: fra, flac mono")
    assert lateness_ms(open_clip(path, sound_track=0).sound(), 0, 2) == pytest.approx(500, abs=1)
    with pytest.raises(MediaError, match=r"Audio track 2 of tracks\.mkv is silent"):
        open_clip(path, sound_track=1)
    with pytest.raises(InputError, match="no audio track 4"):
        open_clip(path, sound_track=3)


@pytest.mark.parametrize(("start_s", "end_s"), [(-1, 2), (2, 1), (5, 6), (float("nan"), None)])
def test_a_range_must_lie_in_the_file(slate, start_s, end_s):
    with pytest.raises(InputError, match="range"):
        open_clip(slate, start_s=start_s, end_s=end_s)


@pytest.mark.parametrize(
    ("limits", "named"),
    [
        (Limits(max_bytes=1000), "size"),
        (Limits(max_length_s=3), "length"),
        (Limits(max_pixels=9000), "picture"),
    ],
)
def test_a_refusal_names_the_limit(slate, limits, named):
    with pytest.raises(LimitError, match=f"{named} limit"):
        open_clip(slate, limits=limits)


def test_a_range_within_the_length_limit_is_taken(slate):
    assert open_clip(slate, end_s=2, limits=Limits(max_length_s=2)).duration_s == 2


def test_a_tiny_file_whose_timestamps_leap_is_too_long(tmp_path):
    frames = ((k / 25 + 15_000 * (k // 20), frame_numbered(k)) for k in range(60))
    with pytest.raises(LimitError, match="length limit"):
        open_clip(write_video(tmp_path / "leap.mp4", frames, [noise(1)], fps=25))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_tiny_file_with_a_huge_picture_is_refused(slate, tmp_path, suffix):
    path = ffmpeg(
        slate, tmp_path / f"huge.{suffix}", "-frames:v 1 -s 2000x2000 -c:v libx264 -preset ultrafast"
    )
    with pytest.raises(LimitError, match="picture limit"):
        open_clip(path, limits=Limits(max_pixels=100_000))


@pytest.mark.parametrize("size", ["400x300", "1200x1200"])
def test_a_picture_that_grows_mid_stream_is_refused_there(saved_as, slate, tmp_path, size):
    big = ffmpeg(slate, tmp_path / "big.ts", f"-t 0.3 -s {size} {H264} -c:a ac3")
    (tmp_path / "grows.ts").write_bytes(3 * saved_as("camcorder.MTS").read_bytes() + big.read_bytes())
    with pytest.raises(LimitError, match="picture limit"):
        list(open_clip(tmp_path / "grows.ts", limits=Limits(max_pixels=100_000)).frames())


@pytest.mark.parametrize("name", ["plain.mp4", "remuxed.mkv", "camcorder.MTS", "old.avi", "browser.webm"])
def test_a_damaged_file_gives_a_clip_or_a_clear_error(saved_as, tmp_path, name):
    random, read = np.random.default_rng(0), 0
    for _ in range(12):
        content = np.frombuffer(saved_as(name).read_bytes(), np.uint8).copy()
        places = np.r_[random.integers(0, len(content), 20), random.integers(-3000, 3000, 3)]
        content[places] ^= 1 << random.integers(0, 8, len(places), np.uint8)
        (tmp_path / name).write_bytes(content.tobytes())
        with contextlib.suppress(SoundsightError):
            clip = open_clip(tmp_path / name, limits=Limits(max_length_s=60))
            assert abs(len(list(clip.even_frames(10, (32, 32)))) - 10 * clip.duration_s) <= 1
            assert np.isfinite(clip.sound()).all()
            read += 1
    assert read
