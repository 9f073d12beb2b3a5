"""Causes of failure on real footage, each drawn with exact truth."""

import cv2
import numpy as np
import pytest

import engine
from engine.evaluation.metrics import iou
from engine.media.encode import write_video
from engine.scenes import SOUND_RATE_HZ, Scene
from engine.scenes.demos import DEMOS
from tests.footage import filmed, holds

FPS, LENGTH_S = 25, 6


def texture(random, height, width):
    noise = cv2.GaussianBlur(random.normal(size=(height, width, 3)), (0, 0), 2)
    return (128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def moved(image, right_px, down_px, size_px, scale=1):
    return cv2.warpAffine(image, np.array([[scale, 0, right_px], [0, scale, down_px]], float), size_px)


@pytest.mark.parametrize("heard", [0, 1])
def test_of_two_slides_the_one_that_moves_with_a_steady_tones_pitch_is_found(tmp_path, heard):
    random, size_px = np.random.default_rng(0), (320, 180)
    times_s = np.arange(LENGTH_S * SOUND_RATE_HZ) / SOUND_RATE_HZ
    knots_s = np.arange(0, LENGTH_S + 0.2, 0.2)
    slides = [np.interp(times_s, knots_s, random.uniform(-1, 1, len(knots_s))) for _ in range(2)]
    turns = np.cumsum(440 * 2 ** (slides[heard] / 6)) / SOUND_RATE_HZ
    tone = sum(0.2 * np.sin(2 * np.pi * k * turns) / k for k in range(1, 5)).astype(np.float32)
    backdrop, slider = texture(random, 180, 320), texture(random, 40, 40) // 2 + 1

    def frame(time_s):
        picture = backdrop
        for x_px, slide in zip((60, 220), slides, strict=True):
            drawn = moved(slider, x_px, 70 + 5 * slide[round(time_s * SOUND_RATE_HZ)], size_px)
            picture = np.where(drawn > 0, drawn, picture)
        return time_s, picture

    frames = map(frame, np.arange(LENGTH_S * FPS) / FPS)
    video = write_video(tmp_path / "slides.mp4", frames, [tone], fps=FPS, sound_rate_hz=SOUND_RATE_HZ)
    (source,) = engine.locate(video).sources
    assert source.mask_at(3, size_px)[90, (80, 240)[heard]]


def test_a_player_on_a_screen_that_is_carried_about_is_outlined_without_the_screen(tmp_path, small_scene):
    scene, size_px = small_scene("drummer"), (640, 360)

    def carried(image, time_s):
        return moved(image, 200 + 90 * np.sin(0.6 * time_s), 100, size_px, 0.45)

    screen = np.ones((*scene.size_px[::-1], 3), np.uint8)
    frames = (
        np.where(carried(screen, time_s), carried(cv2.blur(frame, (2, 2)), time_s) // 2 + 100, 10)
        for time_s, frame in zip(scene.times_s, scene.frames(), strict=True)
    )
    (source,) = engine.locate(filmed(tmp_path / "screen.mp4", frames, scene)).sources
    player = carried(scene.masks_at(3, scene.size_px)[0].astype(np.uint8), 3) > 0
    assert iou(player, source.mask_at(3, size_px)) > 0.7


def test_a_face_beside_a_drummer_is_no_second_source(scene_file):
    (source,) = engine.locate(scene_file(Scene("drummer", 9200, 10))).sources
    assert source.kind == "object"


@pytest.mark.parametrize("kind", ["ball", "drummer"])
@pytest.mark.usefixtures("each_detector")
def test_a_thing_that_a_board_passes_stays_one_source(scene_file, kind):
    scene = Scene(kind, 9900, 10, occlusion_s=4.5)
    (source,) = engine.locate(scene_file(scene)).sources
    for time_s in (2, 8):
        assert source.sounds_at(time_s)
        assert holds(scene.boxes_at(time_s)[0], source.box_at(time_s))


@pytest.mark.parametrize(
    "scene", [DEMOS["crossing"].scene, Scene("crossing", 9402, 10)], ids=["demo", "other"]
)
def test_two_balls_that_cross_are_two_sources_and_do_not_swap(scene_file, scene):
    sources, times_s = engine.locate(scene_file(scene)).sources, (1, 3, 7, 9)
    assert len(sources) == 2
    assert all(source.sounds_at(time_s) for source in sources for time_s in times_s)
    for ball in (0, 1):
        assert any(all(holds(scene.boxes_at(t)[ball], each.box_at(t)) for t in times_s) for each in sources)


@pytest.mark.parametrize("seed", [9401, 9404])
def test_a_ball_is_known_again_against_another_background(scene_file, seed):
    (source,) = engine.locate(scene_file(Scene("ball", seed, 10, cut_s=5))).sources
    assert source.sounds_at(2)
    assert source.sounds_at(8)


@pytest.mark.parametrize(
    "scene",
    [Scene("drummer", 9800, 10, pause_s=3.5), Scene("talker", 9900, 10, occlusion_s=4.5)],
    ids=["a shoulder that looks like a face", "lips that match better than their face"],
)
@pytest.mark.usefixtures("each_detector")
def test_a_poor_face_does_not_give_the_source_its_outline(scene_file, scene):
    source = engine.locate(scene_file(scene)).sources[0]
    assert iou(scene.masks_at(2, (320, 180))[0], source.mask_at(2, (320, 180))) > 0.7
