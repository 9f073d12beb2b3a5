"""Clips and questions that are rare, but that nobody would call faulty."""

import json
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest

import engine
from engine.cli.folders import OutputFolder
from engine.cli.outputs import write_track
from engine.media.encode import write_video
from engine.scenes import SOUND_RATE_HZ, Scene
from engine.storage.cache import Cache, use_cache
from tests.footage import filmed, holds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TALKER = Scene("talker", duration_s=4, size_px=(160, 90))
TWO_CHUNKS = Scene("turns", duration_s=20, size_px=(240, 136), fps=10)


@pytest.mark.parametrize("fps", [0.1, 0.5])
def test_a_slide_show_has_no_source(tmp_path, fps):
    heard = replace(TALKER, duration_s=30)
    slides = filmed(tmp_path / "slides.mp4", TALKER.frames(), heard, fps)
    assert not engine.locate(slides, progress=lambda update: None).found


def test_digital_silence_does_not_make_a_far_offset_look_good(tmp_path):
    scene = replace(TALKER, duration_s=24, fps=5)
    sound = np.concatenate(list(scene.sound_blocks()))
    sound[: 19 * SOUND_RATE_HZ] = 0
    frames = zip(scene.times_s, scene.frames(), strict=True)
    video = write_video(tmp_path / "late start.mp4", frames, [sound], fps=5, sound_rate_hz=SOUND_RATE_HZ)
    assert abs(engine.measure_offset(video).offset_ms) < 150


def test_silent_spare_tracks_do_not_make_the_test_stricter(tmp_path, scene_file):
    inputs = ["-i", scene_file(TALKER), "-f", "lavfi", "-t", "4", "-i", "anullsrc"]
    tracks = ["-map", "0", "-map", "1", "-map", "1", "-c:v", "copy", "-c:a", "flac"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *tracks, video := tmp_path / "camera.mkv"], check=True)
    alone = engine.measure_offset(engine.open_clip(video, sound_track=0))
    assert engine.measure_offset(video).score == alone.score > 2


def test_the_box_of_a_talker_who_walks_out_stays_in_the_picture(tmp_path):
    def moved(time_s, frame):
        shift = np.float32([[1, 0, -50 * max(0, time_s - 2.5)], [0, 1, 0]])
        return cv2.warpAffine(frame, shift, TALKER.size_px, borderMode=cv2.BORDER_REPLICATE)

    clip = engine.open_clip(filmed(tmp_path / "out.mp4", map(moved, TALKER.times_s, TALKER.frames()), TALKER))
    location = engine.track(clip)
    with OutputFolder(tmp_path, "clip") as folder:
        write_track(folder, clip, location)
    written = json.loads((tmp_path / "track.json").read_text())["boxes"]
    for boxes in (written, [location.sources[0].box_at(time_s) for time_s in TALKER.times_s]):
        assert np.min([box for box in boxes if box]) == 0
        assert boxes[-1] is None


def test_progress_never_falls_and_goes_on_while_a_cached_picture_is_scored(scene_file, tmp_path):
    for max_offset_s in (1, 2):
        updates = []
        with use_cache(Cache(tmp_path)):
            engine.locate(scene_file(TWO_CHUNKS), max_offset_s=max_offset_s, progress=updates.append)
        assert np.diff([update.share for update in updates]).min() >= 0
        assert sum(update.stage == "Analysing the picture" for update in updates) >= 2


def on_head(actor, label, time_s):
    middle = TWO_CHUNKS.boxes_at(time_s)[actor].reshape(2, 2)
    x, y = middle[:, 0].mean(), 0.7 * middle[0, 1] + 0.3 * middle[1, 1]
    return engine.Stroke(time=time_s, label=label, points=[(x, y)])


@pytest.mark.parametrize(
    ("actor", "label", "time_s"), [(0, "source", 1), (0, "source", 19.99), (1, "background", 1)]
)
def test_a_stroke_on_a_head_holds_for_the_whole_of_a_long_shot(scene_file, actor, label, time_s):
    location = engine.track(scene_file(TWO_CHUNKS), strokes=[on_head(actor, label, time_s)])
    (source,) = location.sources
    for seen_s in (3, 17):
        assert holds(TWO_CHUNKS.boxes_at(seen_s)[0], source.box_at(seen_s))


def test_a_stroke_on_a_head_says_nothing_about_the_next_shot(scene_file):
    scene = replace(TWO_CHUNKS, cut_s=12.0)
    location = engine.track(scene_file(scene), strokes=[on_head(0, "source", 1)])
    hidden_s, heard_s = np.mean(scene.spans_s[1], axis=1)
    sounding = [
        any(source.sounds_at(time_s) for source in location.sources) for time_s in (hidden_s, heard_s)
    ]
    assert sounding == [False, True]
