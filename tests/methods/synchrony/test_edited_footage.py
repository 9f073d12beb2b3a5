"""Two talkers in turn, as editors cut, grade and decorate them."""

import subprocess

import cv2
import numpy as np
import pytest

import engine
from engine.results.spans import spans_to_flags
from engine.scenes import Scene
from tests.footage import as_read_ms, filmed, holds, sound_of

SCENE = Scene("turns", duration_s=8.0, size_px=(480, 270))
WIDE = np.array([0, 0, 1, 1.0])


@pytest.fixture(scope="module")
def frames(scene_file):
    return [frame for _, frame in engine.open_clip(scene_file(SCENE)).frames()]


def close_up(actor):
    x0, _, x1, _ = SCENE.boxes_at(4)[actor]
    left = np.clip((x0 + x1) / 2 - 0.3, 0, 0.4)
    return np.array([left, 0.15, left + 0.6, 0.75])


def cropped(frame, window):
    x0, y0, x1, y1 = (window * np.tile(SCENE.size_px, 2)).astype(int)
    return cv2.resize(frame[y0:y1, x0:x1], SCENE.size_px)


def speaker_at(time_s):
    return int(
        np.argmin([min(abs(time_s - np.clip(time_s, *span)) for span in own) for own in SCENE.spans_s])
    )


def assert_both_talkers(location, window_at=lambda time_s: WIDE):
    assert location.offset.confident
    assert len(location.sources) == 2
    for actor, spans_s in enumerate(SCENE.spans_s):
        source = max(location.sources, key=lambda each: each.sounds_at(np.mean(spans_s[0])))
        truth = spans_to_flags(spans_s, SCENE.times_s)
        assert np.mean(spans_to_flags(source.spans_s, SCENE.times_s) == truth) > 0.88
        on_head = []
        for time_s in SCENE.times_s[truth][::5]:
            window = window_at(time_s)
            head = (SCENE.boxes_at(time_s)[actor] - np.tile(window[:2], 2)) / np.tile(
                window[2:] - window[:2], 2
            )
            on_head.append(holds(source.box_at(time_s), head))
        assert np.mean(on_head) > 0.85


@pytest.mark.parametrize("every_s", [0.7, 1.2])
def test_talkers_keep_their_identities_through_fast_cuts(tmp_path, frames, every_s):
    def window_at(time_s):
        shot = int(time_s / every_s + 1e-6)
        return close_up(speaker_at((shot + 0.5) * every_s)) if shot % 2 else WIDE

    cut = (cropped(frame, window_at(t)) for t, frame in zip(SCENE.times_s, frames, strict=True))
    location = engine.locate(filmed(tmp_path / "cut.mp4", cut, SCENE))
    assert location.cuts_s == pytest.approx(np.arange(every_s, 8, every_s), abs=0.05)
    assert_both_talkers(location, window_at)


def test_a_dissolve_does_not_make_one_source_of_two_talkers(tmp_path, frames):
    first, change_s = speaker_at(0), max(own[0][0] for own in SCENE.spans_s) - 0.1

    def dissolved(time_s, frame):
        share = np.clip(time_s - change_s + 0.5, 0, 1)
        return cv2.addWeighted(
            cropped(frame, close_up(first)), 1 - share, cropped(frame, close_up(1 - first)), share, 0
        )

    location = engine.locate(filmed(tmp_path / "mix.mp4", map(dissolved, SCENE.times_s, frames), SCENE))
    assert location.cuts_s == pytest.approx([change_s], abs=0.2)
    assert_both_talkers(location, lambda time_s: close_up(first if time_s < change_s else 1 - first))


def test_camera_flashes_cost_nothing_and_are_no_cuts(tmp_path, frames):
    flashed = (cv2.add(frame, (130,) * 3) if t % 19 == 5 else frame for t, frame in enumerate(frames))
    location = engine.locate(filmed(tmp_path / "flashes.mp4", flashed, SCENE))
    assert location.cuts_s == ()
    assert_both_talkers(location)


def test_grey_film_at_12_frames_a_second_saved_at_60_is_confident(tmp_path, frames):
    grey = [cv2.transform(frames[round(k * 25 / 12)], np.full((3, 3), 1 / 3)) for k in range(96)]
    assert_both_talkers(
        engine.locate(filmed(tmp_path / "old.mp4", (grey[t // 5] for t in range(480)), SCENE, 60))
    )


@pytest.mark.parametrize("offset_ms", [0, 400])
def test_a_level_meter_is_no_source_and_does_not_decide_the_offset(tmp_path, frames, offset_ms):
    heard = Scene("turns", duration_s=8.0, size_px=(480, 270), offset_ms=offset_ms)
    levels = np.roll(sound_of(heard), 320).reshape(len(frames), -1).std(axis=1)

    def with_meter(frame, level):
        return cv2.rectangle(frame.copy(), (235, 265), (255, 262 - int(90 * level)), (255, 255, 255), -1)

    location = engine.locate(
        filmed(tmp_path / "meter.mp4", map(with_meter, frames, levels / levels.max()), heard)
    )
    assert [source.kind for source in location.sources] == ["face", "face"]
    assert location.offset_ms == pytest.approx(as_read_ms(offset_ms, "turns"), abs=15)
    assert any("level meter" in note for note in location.notes) == bool(offset_ms)


def test_the_audio_track_with_a_visible_source_is_used_unless_another_is_asked_for(
    tmp_path, scene_file, small_scene
):
    inputs = ["-i", scene_file(SCENE), "-i", scene_file(small_scene("drummer"))]
    tracks = ["-map", "0:v", "-map", "1:a", "-map", "0:a", "-c", "copy", video := tmp_path / "screen.mkv"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *tracks], check=True)
    location = engine.locate(video)
    assert (location.found, location.offset.sound_track) == (True, 1)
    assert any("Audio track 2" in note for note in location.notes)
    assert not engine.locate(engine.open_clip(video, sound_track=0)).found


def test_a_talker_who_is_out_of_the_picture_is_off_screen(tmp_path, frames):
    x0, _, x1, _ = SCENE.boxes_at(4)[1]
    hidden = (
        np.where(abs(np.linspace(0, 1, 480)[:, None] - (x0 + x1) / 2) < 0.2, 90, frame) for frame in frames
    )
    location = engine.locate(filmed(tmp_path / "half.mp4", hidden, SCENE))
    (source,) = location.sources
    for said_s, true_s in ((source.spans_s, SCENE.spans_s[0]), (location.off_screen_s, SCENE.spans_s[1])):
        assert np.mean(spans_to_flags(said_s, SCENE.times_s) == spans_to_flags(true_s, SCENE.times_s)) > 0.88
