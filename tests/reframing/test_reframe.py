from dataclasses import replace

import cv2
import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.export.closeup import write_closeup
from engine.media import open_clip
from engine.media.encode import write_video
from engine.media.encodings import FINE
from engine.reframing.framing import Framing, parse_aspect
from engine.results import Face
from tests.export.squares import moving_square, square_location
from tests.media.slate import ffmpeg, noise

SIZE_PX = np.array([320, 192])


def filmed(path, draw, seconds, fps=25):
    frames = ((k / fps, draw(k / fps)) for k in range(seconds * fps))
    return open_clip(write_video(path, frames, [noise(seconds)], fps=fps, encoding=FINE))


def wall(level=100):
    return np.full((192, 320, 3), level, np.uint8)


def person(id, x_at, spans_s, seconds=10, lift=0.0):
    source = moving_square(id, f"Person {id}", x_at, spans_s, seconds)
    return replace(source, kind="face", boxes=source.boxes - [0, lift, 0, lift])


def windows(plan, crop=0):
    """(T, 4) the normalized x0, y0, x1, y1 of each frame's window."""
    crops = [segment.crops[crop] for segment in plan.segments]
    return np.concatenate([np.hstack([c.corners_px, c.corners_px + c.size_px]) for c in crops]) / np.tile(
        SIZE_PX, 2
    )


def centres(plan):
    return windows(plan)[:, [0, 2]].mean(axis=1)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("room") / "room.mp4", lambda t: wall(), 10)


def test_the_window_glides_holds_through_pauses_and_cuts_at_a_change(room):
    jitter = np.random.default_rng(0)
    left = person(1, lambda t: 0.2 + 0.02 * t + jitter.normal(0, 0.005), [(1, 3), (4, 4.5), (8, 10)])
    right = person(2, lambda t: 0.8, [(2, 2.5), (3.5, 3.7), (5, 7.5)])
    plan = engine.plan_reframe(room, square_location(left, right))
    x = centres(plan)
    assert np.flatnonzero(np.abs(np.diff(x)) > 0.003) / 25 == pytest.approx([4.85, 7.85], abs=0.06)
    assert x[[10, 100, 150, 225]] == pytest.approx([0.21, 0.28, 0.8, 0.38], abs=0.01)
    assert plan.no_source_s == ()


def test_a_quick_object_stays_in_the_window(room):
    source = moving_square(1, "", lambda t: 0.5 + 0.4 * np.sin(5 * t), [(0, 10)], 10)
    shown = windows(engine.plan_reframe(room, square_location(source)))
    assert np.abs(shown[:, [0, 2]].mean(axis=1) - source.boxes[:, [0, 2]].mean(axis=1)).max() < 0.15
    assert 0 <= shown.min() <= shown.max() <= 1


def test_a_shot_without_its_source_holds_the_main_face_or_what_moves_and_is_listed(tmp_path):
    def draw(time_s):
        frame = wall(60 + 40 * (time_s // 2))
        return (
            cv2.circle(frame, (250, round(96 + 30 * np.sin(9 * time_s))), 12, (0, 0, 0), -1)
            if time_s >= 4
            else frame
        )

    talker = person(1, lambda t: 0.2 if t < 2 else None, [(0, 6)], 6)
    boxes = person(2, lambda t: 0.6 if 2 <= t < 4 else None, [], 6).boxes
    faces = (Face(talker.times_s, boxes / 3), Face(talker.times_s, boxes))
    location = replace(square_location(talker), silent_faces=faces, cuts_s=(2.0, 4.0))
    plan = engine.plan_reframe(filmed(tmp_path / "a.mp4", draw, 6), location)
    assert centres(plan) == pytest.approx(np.repeat([0.2, 0.6, 250 / 320], 50), abs=0.03)
    assert plan.no_source_s == ((2, 6),)
    assert "2.0–6.0 s" in plan.notes[0]


def test_a_cut_falls_on_the_frame_that_an_analysis_of_every_other_one_skipped(tmp_path):
    clip = filmed(tmp_path / "fast.mp4", lambda t: wall(60 if t < 1.01 else 160), 2, fps=50)
    source = person(1, lambda t: 0.2 if t < 1.01 else 0.8, [(0, 2)], 2)
    plan = engine.plan_reframe(clip, replace(square_location(source), cuts_s=(1.04,)))
    assert centres(plan) == pytest.approx([0.2] * 51 + [0.8] * 49)


def test_nothing_found_still_gives_a_video(room, tmp_path):
    nothing = replace(square_location(person(1, lambda t: 0.5, [], 1)), sources=())
    assert len(open_clip(engine.reframe(room, nothing, tmp_path / "out.mp4")).frame_times()) == 25


def test_letterbox_bars_are_left_out_though_subtitles_lie_in_them(tmp_path):
    frame = wall(0)
    frame[24:-24], frame[178:184, 130:190] = 120, 255
    clip, location = (
        filmed(tmp_path / "a.mp4", lambda t: frame, 1),
        square_location(person(1, lambda t: 0.5, [], 1)),
    )
    reframed = open_clip(engine.reframe(clip, location, tmp_path / "out.mp4"))
    assert 140 <= reframed.height <= 144
    assert np.abs(reframed.frame_at(0.5).astype(int) - 120).max() < 8


def test_a_dark_stage_is_no_letterbox(tmp_path):
    frame = cv2.ellipse(wall(0), (160, 96), (130, 70), 0, 0, 360, (150, 150, 150), -1)
    location = square_location(person(1, lambda t: 0.5, [], 1))
    assert engine.plan_reframe(filmed(tmp_path / "a.mp4", lambda t: frame, 1), location).size_px == (108, 192)


def test_the_window_stays_in_one_panel_of_a_grid(tmp_path, room):
    frame = wall()
    frame[96:] = 180
    location = square_location(
        person(1, lambda t: 0.25, [(0, 1)], 2, 0.25), person(2, lambda t: 0.25, [(1, 2)], 2, -0.25)
    )
    shown = windows(engine.plan_reframe(filmed(tmp_path / "grid.mp4", lambda t: frame, 2), location))
    assert shown[[0, -1]][:, [1, 3]].ravel() == pytest.approx([0, 0.5, 0.5, 1], abs=0.02)
    assert np.ptp(windows(engine.plan_reframe(room, location))[0, [1, 3]]) == 1


def test_a_tight_framing_has_headroom_and_the_size_asked_for(room, tmp_path):
    location = square_location(person(1, lambda t: 0.3, [(0, 1)], 1, lift=0.1))
    _, top, _, bottom = windows(engine.plan_reframe(room, location, Framing(tight=True)))[0]
    assert bottom - top == pytest.approx(0.6)
    assert (0.4 - top) / (bottom - top) == pytest.approx(0.36)
    reframed = open_clip(engine.reframe(room, location, tmp_path / "out.mp4", size="180x320", tight=True))
    assert (reframed.width, reframed.height) == (180, 320)


def test_two_are_stacked_only_during_a_quick_exchange(room):
    left = person(1, lambda t: 0.2, [(0, 4), (5, 6), (7, 8)])
    right = person(2, lambda t: 0.8, [(4, 5), (6, 7), (8, 9)])
    stacked, cutting = (
        engine.plan_reframe(room, square_location(right, left), Framing(stack=stack))
        for stack in (True, False)
    )
    assert [segment.name for segment in stacked.segments[:2]] == ["Person 1", "Person 1 and Person 2"]
    assert stacked.spans_s[1][0] == pytest.approx(3.9, abs=0.1)
    assert [segment.name[-1] for segment in cutting.segments] == list("121212")


def test_two_who_fit_in_the_window_share_it(room):
    location = square_location(
        person(1, lambda t: 0.35, [(0, 3), (6, 8)]), person(2, lambda t: 0.65, [(3, 6), (8, 10)])
    )
    assert centres(engine.plan_reframe(room, location, Framing("1:1"))) == pytest.approx([0.5] * 250)


@pytest.fixture(scope="module")
def wanderer(tmp_path_factory):
    source = moving_square(1, "", lambda t: 0.2 + 0.3 * t, [(0, 2)], 2)
    frames = (
        (t, source.mask_at(t, (320, 192)).astype(np.uint8)[..., None].repeat(3, 2) * 255)
        for t in source.times_s
    )
    path = write_video(tmp_path_factory.mktemp("wander") / "a.mp4", frames, [noise(2)], fps=25, encoding=FINE)
    return open_clip(path), source


@pytest.mark.parametrize(("aspect", "size_px"), [("9:16", (108, 192)), ("1:1", (192, 192)), (4, (320, 80))])
def test_a_reframed_video_keeps_the_whole_object_unscaled(wanderer, tmp_path, aspect, size_px):
    clip, source = wanderer
    reframed = open_clip(engine.reframe(clip, square_location(source), tmp_path / "out.mp4", aspect=aspect))
    areas = [(frame > 128).sum() for _, frame in reframed.frames(pixel_format="gray")]
    assert (reframed.width, reframed.height) == size_px
    assert areas == pytest.approx([32 * 48] * 50, rel=0.02)


@pytest.mark.parametrize("size", [None, "54x96", "162x288"])
@pytest.mark.parametrize("matrix", ["bt709", "bt470bg"], ids=["cropped as planes", "cropped as RGB"])
def test_each_reframed_frame_has_the_colours_of_its_window(wanderer, tmp_path, matrix, size):
    picture = cv2.resize(np.random.default_rng(0).integers(30, 225, (8, 20, 3), np.uint8), SIZE_PX.tolist())
    plain = filmed(tmp_path / "plain.mp4", lambda t: picture, 2)
    coding = f"-vf scale=out_color_matrix={matrix} -colorspace {matrix} -crf 8"
    clip, location = open_clip(ffmpeg(plain.path, tmp_path / "a.mp4", coding)), square_location(wanderer[1])
    reframed = open_clip(engine.reframe(clip, location, tmp_path / "out.mp4", size=size))
    windows_px = np.rint(
        windows(engine.plan_reframe(clip, location, Framing(size=size))) * np.tile(SIZE_PX, 2)
    )
    source = clip.frame_at(0)
    for (_, frame), (x0, y0, x1, y1) in zip(reframed.frames(), windows_px.astype(int), strict=True):
        errors = [
            cv2.absdiff(frame, cv2.resize(np.roll(source, step, 1)[y0:y1, x0:x1], frame.shape[1::-1])).mean()
            for step in (0, -1, 1)
        ]
        assert errors[0] < min(5, *errors[1:])


def test_a_close_up_holds_its_source_still(wanderer, tmp_path):
    closeup = open_clip(write_closeup(*wanderer, tmp_path / "close.mp4", side_px=64))
    centres = [np.argwhere(frame > 128).mean(axis=0) for _, frame in closeup.frames(pixel_format="gray")]
    assert np.abs(np.array(centres) - 31.5).max() < 4


def test_aspects_are_read_as_people_type_them():
    assert {parse_aspect(typed) for typed in ("9:16", " 9 X 16 ", "9/16", "0,5625", 0.5625)} == {0.5625}
    for typed in ("tall", "1:0", "nan", "-1", "1:2:3", "100"):
        with pytest.raises(InputError, match="9:16"):
            parse_aspect(typed)


def test_a_size_is_read_as_people_type_it_and_must_agree_with_the_aspect():
    assert {Framing(size=typed).size_px for typed in ("1080x1920", "1080 × 1920", (1080, 1920))} == {
        (1080, 1920)
    }
    for asked in (
        {"size": "1080"},
        {"size": "1081x1920"},
        {"size": "-1080x1920"},
        {"size": "1080x1920", "aspect": 1},
    ):
        with pytest.raises(InputError, match="size"):
            Framing(**asked)
