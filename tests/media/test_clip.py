import pickle
from dataclasses import replace

import av
import numpy as np
import pytest

from engine.media import open_clip
from engine.media.encode import write_video
from tests.media.slate import (
    H264,
    HEIGHT,
    RED,
    VARIANTS,
    WIDTH,
    ffmpeg,
    frame_numbered,
    lateness_ms,
    noise,
    number_on,
    write_slate,
)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_way_of_saving_reads_as_the_same_clip(saved_as, name):
    clip = pickle.loads(pickle.dumps(open_clip(saved_as(name))))
    times_s, frames = zip(*clip.frames(), strict=True)
    assert (clip.width, clip.height, clip.fps, clip.notes) == (WIDTH, HEIGHT, 25, [])
    assert [number_on(frame) for frame in frames] == list(range(100))
    assert times_s == pytest.approx(clip.start_s + np.arange(100) / 25, abs=1e-3)
    assert clip.frame_times() == pytest.approx(times_s)
    assert frames[0][72, 40].tolist() == pytest.approx(RED, abs=20)
    assert len(clip.sound()) == 64_000
    assert lateness_ms(clip.sound(), 0, 2) == pytest.approx(0, abs=8)
    y, u, _ = next(clip.even_planes(25, (80, 48), (80, 48)))
    assert (y.shape, u.shape, int(y[5, 5])) == ((48, 80), (24, 40), pytest.approx(16, abs=2))
    assert next(clip.even_frames(25, (WIDTH // 2, HEIGHT // 2)))[36, 20].tolist() == pytest.approx(
        frames[0][72, 40].tolist(), abs=6
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_a_range_has_the_frames_and_sound_of_the_whole(saved_as, name):
    first_s = open_clip(saved_as(name)).start_s
    clip = open_clip(saved_as(name), start_s=first_s + 2.21, end_s=first_s + 3.2)
    assert clip.start_s == pytest.approx(first_s + 2.2, abs=1e-3)
    assert [number_on(frame) for frame in clip.even_frames(25, (80, 48))] == list(range(55, 80))
    some = clip.frames_at(clip.start_s + np.array([2, 3, 21]) / 25, (80, 48))
    assert [number_on(frame) for frame in some] == [57, 58, 76]
    assert lateness_ms(clip.sound(), 2.2, 2.2) == pytest.approx(0, abs=8)
    assert [number_on(clip.frame_at(first_s + at_s)) for at_s in (0, 2.61, 2.63, 9)] == [55, 65, 66, 79]


def test_a_range_of_a_long_file_reads_only_near_it(tmp_path):
    clip = open_clip(write_slate(tmp_path / "long.mp4", seconds=60), start_s=50, end_s=51)
    first = next(clip.file.packets(clip.survey.picture.stream_index, clip.start_s))
    assert 39 < clip.file.clock.time_s(first) <= 50
    assert (clip.length_s, number_on(clip.frame_at(50))) == (60, 1250 % 1024)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_rotation_flag_is_obeyed(slate, tmp_path, degrees, mirrored):
    with av.open(slate) as source, av.open(tmp_path / "turned.mp4", "w") as turned:
        copies = [turned.add_stream_from_template(stream) for stream in source.streams]
        copies[0].set_display_rotation(degrees, hflip=mirrored)
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = copies[packet.stream.index]
            turned.mux(packet)
    expected = np.rot90(frame_numbered(0), degrees // 90)[:, :: -1 if mirrored else 1]
    clip = open_clip(tmp_path / "turned.mp4")
    assert np.abs(clip.frame_at(0) - expected.astype(int)).mean() < 4
    redness = next(clip.even_planes(25, (clip.width, clip.height), (80, 48))).v
    assert ((redness > 160) == (expected[::2, ::2, 0] == RED[0])).mean() > 0.97


@pytest.mark.parametrize(("fps", "rate_hz"), [(12, 12), (60, 30), (60, 25), (240, 30), (30000 / 1001, 24)])
def test_an_even_clock_takes_the_nearest_frame(tmp_path, fps, rate_hz):
    clip = open_clip(write_slate(tmp_path / "fast.mp4", seconds=2, fps=fps))
    numbers = np.array([number_on(frame) for frame in clip.even_frames(rate_hz, (80, 48), "gray")])
    assert clip.fps == pytest.approx(fps)
    assert np.abs(numbers - np.arange(len(numbers)) * fps / rate_hz)[:-1].max() < 0.52


def test_dropped_frames_add_no_delay(saved_as):
    clip = open_clip(saved_as("variable.mp4", f"-vf select=mod(n+1\\,4) -fps_mode vfr {H264} -c:a copy"))
    errors = [number_on(frame) - k for k, frame in enumerate(clip.even_frames(25, (80, 48)))]
    assert (clip.fps, max(np.abs(errors))) == (25, 1)
    assert abs(np.mean(errors)) < 0.03


def test_matroskas_milliseconds_do_not_change_the_frame_rate(tmp_path):
    source = write_slate(tmp_path / "ntsc.mp4", seconds=2, fps=30000 / 1001)
    assert open_clip(ffmpeg(source, tmp_path / "ntsc.mkv", "-c copy")).fps == pytest.approx(30000 / 1001)


def test_an_edit_list_hides_what_was_trimmed(saved_as):
    clip = open_clip(saved_as("trimmed.mp4", "-ss 0.8 -i {} -c copy"))
    assert (number_on(clip.frame_at(0)), len(clip.frame_times())) == (20, 80)
    assert lateness_ms(clip.sound(), 0.8, 1) == pytest.approx(0, abs=1)


@pytest.mark.parametrize("cut", ["atrim=start=1.5", "aselect=not(between(t\\,0.5\\,1.5))"])
def test_missing_sound_becomes_silence_in_its_place(slate, tmp_path, cut):
    sound = open_clip(ffmpeg(slate, tmp_path / "hole.mkv", f"-af {cut} -c:v copy -c:a pcm_s16le")).sound()
    assert not sound[12_000:20_000].any()
    assert lateness_ms(sound, 0, 2) == pytest.approx(0, abs=1)


def test_a_picture_that_starts_late_keeps_its_sound(saved_as):
    clip = open_clip(saved_as("late.mkv", f"-vf trim=start=1 -fps_mode passthrough {H264} -c:a flac"))
    assert (clip.start_s, number_on(clip.frame_at(1))) == (1, 25)
    assert lateness_ms(clip.sound(), 1, 1) == pytest.approx(0, abs=1)


def test_joined_recordings_play_one_after_the_other(saved_as, slate, tmp_path):
    other = ffmpeg(slate, tmp_path / "other.ts", f"-vf scale=48:96,setsar=1 {H264} -c:a ac3 -ac 2 -ar 44100")
    joined = tmp_path / "joined.ts"
    joined.write_bytes(2 * saved_as("camcorder.MTS").read_bytes() + other.read_bytes())
    clip = open_clip(joined)
    assert clip.duration_s == pytest.approx(12, abs=0.01)
    assert number_on(clip.frame_at(clip.start_s + 5)) == 25
    assert [lateness_ms(clip.sound(), s, 2) for s in (0, -4, -8)] == pytest.approx([0, 0, 0], abs=19)
    upright = clip.frame_at(10)
    assert upright[72, 10].max() < 10 < upright[72, 70, 0], "a narrower picture is letterboxed"


def test_fields_are_not_left_combed(tmp_path):
    frames = [(k / 50, np.roll(frame_numbered(0b0101010101), 4 * k, axis=1)) for k in range(50)]
    source = write_video(tmp_path / "fields.mp4", frames, [noise(1)], fps=50)
    woven = ffmpeg(source, tmp_path / "woven.mp4", f"-vf interlace=lowpass=0 -flags +ilme+ildct {H264}")
    frame = open_clip(woven).frame_at(0.4).astype(int)
    assert np.abs(frame[10:40:2] - frame[11:41:2]).mean() < 8


@pytest.mark.parametrize(("curve", "white"), [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_hdr_reference_white_is_shown_near_white(slate, tmp_path, curve, white):
    tags = f"-color_trc {curve} -color_primaries bt2020 -colorspace bt2020nc"
    flat = f"-vf format=yuv420p10le,lutyuv=y={64 + round(876 * white)}:u=512:v=512 -c:v ffv1 -t 1 -c:a flac"
    clip = open_clip(ffmpeg(slate, tmp_path / "hdr.mkv", f"{flat} {tags}"))
    assert clip.frame_at(0)[50, 50].tolist() == pytest.approx([232] * 3, abs=6)
    assert next(clip.even_planes(25, (80, 48), (80, 48))).y[9, 9].item() == pytest.approx(215, abs=6)


@pytest.mark.parametrize("delay_s", [0.25, -0.25])
def test_a_delay_moves_the_sound_later(slate, delay_s):
    sound = open_clip(slate, sound_delay_s=delay_s).sound()
    assert lateness_ms(sound, 0, 1) == pytest.approx(1000 * delay_s, abs=0.1)


def test_sides_that_cancel_in_only_a_part_are_heard_throughout(tmp_path):
    left = noise(4)
    stereo = np.stack([left, left * np.repeat([1, -1], len(left) // 2)])
    path = write_video(
        tmp_path / "a.mp4", ((k / 25, frame_numbered(k)) for k in range(100)), [stereo], fps=25
    )
    levels = open_clip(path).sound().reshape(8, -1).std(axis=1)
    assert levels.min() > 0.85 * levels.max()


def test_the_fingerprint_follows_every_byte_and_not_the_name(slate, tmp_path):
    copy, content = tmp_path / "copy.mp4", bytearray(slate.read_bytes())
    copy.write_bytes(content)
    clip = replace(open_clip(slate), path=copy, name="another")
    assert clip.fingerprint == open_clip(slate).fingerprint
    content[len(content) // 2] ^= 1
    (tmp_path / "next").write_bytes(content)
    (tmp_path / "next").replace(copy)
    assert clip.fingerprint != open_clip(slate).fingerprint
