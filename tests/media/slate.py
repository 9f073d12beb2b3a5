"""A clip that tells its own time: each frame shows its number, and the sound is noise that never repeats."""

import shutil
import subprocess

import cv2
import numpy as np
import pytest

from engine.media.encode import write_video
from engine.media.encodings import FINE

WIDTH, HEIGHT, RATE_HZ = 160, 96, 48_000
H264 = "-c:v libx264 -preset veryfast -g 20 -pix_fmt yuv420p"
RED = (200, 40, 40)


def frame_numbered(number):
    """Ten bits along the top half; red at the bottom left."""
    frame = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
    frame[: HEIGHT // 2] = np.repeat([255 * (number >> bit & 1) for bit in range(10)], WIDTH // 10)[:, None]
    frame[HEIGHT // 2 :, : WIDTH // 2] = RED
    return frame


def number_on(frame):
    row = frame[len(frame) // 4].reshape(frame.shape[1], -1)[:, 0]
    return sum(int(row[int((bit + 0.5) * len(row) / 10)] > 128) << bit for bit in range(10))


def noise(seconds):
    white = np.random.default_rng(0).normal(0, 0.4, (round(seconds * RATE_HZ), 1)).astype(np.float32)
    return cv2.GaussianBlur(white, (1, 0), 5).ravel()


def write_slate(path, seconds=4, fps=25):
    frames = ((k / fps, frame_numbered(k % 1024)) for k in range(round(seconds * fps)))
    return write_video(path, frames, [noise(seconds)], fps=fps, encoding=FINE)


def lateness_ms(sound, start_s, at_s, length_s=0.25):
    """How much later than in the slate the sound is around `at_s`, given 16 kHz samples from `start_s`."""
    first = round((at_s - start_s) * 16_000)
    piece, whole = sound[first : first + round(length_s * 16_000)], noise(8)[::3]
    likeness = np.abs(np.fft.irfft(np.fft.rfft(whole) * np.fft.rfft(piece, len(whole)).conj()))
    assert likeness.max() > 7 * likeness.std(), "this is not the slate's sound"
    return 1000 * at_s - likeness.argmax() / 16


def run(program, *words, cwd=None):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, words)], check=True, capture_output=True, cwd=cwd).stdout


def ffmpeg(source, target, arguments):
    """`arguments` stand between the two files, unless they place the input themselves with {}."""
    words = (arguments if "{}" in arguments else f"-i {{}} {arguments}").split()
    run("ffmpeg", "-v", "error", "-y", *(source if word == "{}" else word for word in words), target)
    return target


# The ways in which cameras, phones, browsers and editors save a clip. Each plays as the slate does.
VARIANTS = {
    "plain.mp4": "-c copy",
    "fragmented.mp4": "-c copy -movflags frag_keyframe+empty_moov+delay_moov",
    "remuxed.mkv": "-c copy",
    "lossless.mkv": "-c:v copy -c:a flac",
    "camcorder.MTS": f"{H264} -c:a ac3 -output_ts_offset 600 -f mpegts",
    "old.avi": "-c:v mpeg4 -q:v 3 -c:a pcm_s16le -metadata title=caf\udce9",
    "reordered.avi": f"{H264} -c:a pcm_s16le",
    "disc.mpg": "-c:v mpeg2video -q:v 3 -bf 2 -c:a mp2",
    "browser.webm": "-c:v libvpx -b:v 1M -deadline realtime -c:a libopus -live 1",
    "studio.mxf": "-c:v mpeg2video -q:v 3 -c:a pcm_s24le",
    "antiphase.mp4": "-c:v copy -af pan=stereo|c0=c0|c1=-1*c0",
    "surround.mp4": "-c:v copy -af pan=5.1|FC=c0",
    "eight-channels.mov": "-c:v copy -af pan=7.1|SL=c0 -c:a pcm_s24le",
    "telephone.mov": "-c:v copy -ar 8000 -c:a pcm_mulaw",
    "quiet.mp4": "-c:v copy -af volume=-45dB",
    "ten-bit.mov": "-c:v libx265 -x265-params log-level=none -pix_fmt yuv420p10le -tag:v hvc1 -c:a copy",
    "full-range.mov": "-c:v mjpeg -q:v 2 -c:a copy",
    "rgb.mov": "-c:v qtrle -c:a copy",
    "narrow-pixels.mp4": f"-vf scale=120:96,setsar=4/3 {H264} -c:a copy",
    "narrow-pixels.mkv": "-vf scale=120:96,setsar=4/3 -c:v libx264 -c:a flac",
    "narrow-pixels.ts": f"-vf scale=120:96,setsar=4/3 {H264} -c:a copy",
    "interlaced.mp4": f"-vf setfield=tff -flags +ilme+ildct {H264} -c:a copy",
    "cover.mp4": "-i {} -f lavfi -i color=d=0.04 -map 1 -map 0 -c copy -c:v:0 png "
    "-disposition:v:0 attached_pic",
    "Ünï [take *1*].MP4": "-c copy -f mp4",
}
