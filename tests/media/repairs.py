"""Faults to repair, and what ffprobe and ffmpeg say of a repaired file."""

import json

import numpy as np

from engine.media import open_clip
from engine.media.encode import write_video
from engine.results import Offset, OffsetPiece
from tests.media.slate import RATE_HZ, frame_numbered, run


def packets(path, kind="picture"):
    clip = open_clip(path)
    stream = clip.survey.picture if kind == "picture" else clip.sound_tracks[0]
    return [bytes(packet) for packet in clip.file.packets(stream.stream_index)]


def probe(path):
    words = ["-v", "error", "-show_streams", "-show_chapters", "-show_format", "-of", "json"]
    return json.loads(run("ffprobe", *words, path).decode(errors="replace"))


def sound_by_ffmpeg(path):
    """From the first frame on, placed by its timestamps."""
    streams = probe(path)["streams"]
    zero_s = next(s["start_time"] for s in streams if "width" in s and not s["disposition"]["attached_pic"])
    placed = (
        f"asetpts=PTS-({zero_s})/TB,aresample=async=1:min_hard_comp=0.01:first_pts=0,pan=mono|c0=c0+c2+c6"
    )
    words = ["-v", "error", "-copyts", "-i", path, "-af", placed, "-ar", 16_000, "-f", "f32le", "-"]
    return np.frombuffer(run("ffmpeg", *words), np.float32)


def measured(*pieces):
    return Offset("synchrony", pieces[0][2], True, pieces=tuple(OffsetPiece(*piece) for piece in pieces))


def clicks_drifting(path, drift, late_s, seconds):
    sound = np.zeros((seconds + 1) * RATE_HZ, np.float32)
    for second in range(1, seconds - 1):
        sound[round((second * (1 + drift) + late_s) * RATE_HZ) :][:24] = 0.8
    return write_video(path, ((k / 5, frame_numbered(k)) for k in range(5 * seconds)), [sound], fps=5)


def click_errors_ms(sound, seconds):
    return np.abs(sound[8000:][: 16_000 * (seconds - 2)].reshape(-1, 16_000)).argmax(axis=1) / 16 - 500
