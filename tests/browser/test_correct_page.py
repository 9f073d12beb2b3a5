import io
import json
from zipfile import ZipFile

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import PHONE
from tests.media.slate import H264, ffmpeg

STROKE = ((0.06, 0.12), (0.16, 0.12))  # on the wall, where no ball is


def test_draw_undo_reload_save_and_reopen(new_visitor, ball_video, tmp_path):
    def corner_is_masked(visitor, masked):
        pair = visitor.page.locator(".player").nth(1)
        expect(pair.locator("figcaption")).to_have_text(["Before", "After"])
        visitor.wait_for_tint(
            lambda tinted: tinted[6, 7:14].all() == masked, pair.locator(".screen canvas").last
        )

    visitor = new_visitor()
    visitor.arrive_with(ball_video, "correct")
    visitor.wait_for_overlay()
    assert not visitor.tinted()[6, 7:14].any()
    visitor.draw(*STROKE)
    expect(visitor.headline).to_have_text("One stroke applied.")
    corner_is_masked(visitor, True)

    visitor.page.get_by_role("radio", name="Background").click()
    visitor.wait_until_idle()
    visitor.draw(*STROKE)
    expect(visitor.headline).to_have_text("Two strokes applied.")
    corner_is_masked(visitor, False)
    visitor.page.keyboard.press("Control+z")
    expect(visitor.headline).to_have_text("One stroke applied.")
    corner_is_masked(visitor, True)

    visitor.go("Locate")
    visitor.wait_until_idle()
    visitor.wait_for_tint(lambda tinted: tinted[6, 7:14].all())
    visitor.page.get_by_text("Apply my strokes").click()
    visitor.page.wait_for_url("**strokes=off*")
    visitor.wait_for_tint(lambda tinted: tinted.any() and not tinted[6, 7:14].any())
    visitor.go("Sync")
    expect(visitor.page.get_by_label("Apply my strokes")).to_be_checked()
    visitor.go("Correct")
    visitor.page.reload()
    expect(visitor.headline).to_have_text("One stroke applied.")
    expect(visitor.player.get_by_role("button", name="Drawn frame at 0:00.00")).to_be_visible()
    saved = visitor.download("Saved work, with the clip", tmp_path)

    other = new_visitor()
    other.open("correct")
    other.send(saved)
    other.wait_for_clip(ball_video.name)
    expect(other.headline).to_have_text("One stroke applied.")
    corner_is_masked(other, True)
    other.press("Undo")
    expect(other.headline).to_have_text("Draw on what makes the sound.")
    other.press("Redo")
    expect(other.headline).to_have_text("One stroke applied.")


def test_clicks_join_into_a_line_on_a_rotated_clip_in_a_narrow_window(new_visitor, ball_video, tmp_path):
    rotated = tmp_path / "rotated.mp4"
    with av.open(ball_video) as source, av.open(rotated, "w") as target:
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        copies[0].set_display_rotation(90)
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = copies[packet.stream_index]
            target.mux(packet)

    visitor = new_visitor(size_px=PHONE)
    visitor.arrive_with(rotated, "correct")
    expect(visitor.page.get_by_test_id("stMainMenu")).to_be_in_viewport()
    picture = visitor.pictures.bounding_box()
    assert picture["width"] / picture["height"] == pytest.approx(9 / 16, abs=0.01)
    visitor.page.get_by_role("radio", name="Points").click()
    expect(visitor.page.get_by_role("button", name="New line")).to_be_visible()
    visitor.seek(0.5)
    points = [(0.2, 0.3), (0.7, 0.4), (0.5, 0.8)]
    for point in points:
        visitor.draw(point)
    expect(visitor.headline).to_have_text("One stroke applied.")

    (stroke,) = json.loads(visitor.download("Strokes", tmp_path).read_text())["strokes"]
    assert stroke["time"] == pytest.approx(visitor.time_s(), abs=0.001)
    np.testing.assert_allclose(stroke["points"], points, atol=0.01)

    visitor.pictures.hover(force=True)
    picture = visitor.pictures.bounding_box()
    visitor.page.mouse.click(picture["x"] + 20, picture["y"] + 0.6 * picture["height"], button="right")
    expect(visitor.headline).to_have_text("Two strokes applied.")

    visitor.page.get_by_role("radio", name="Erase").click()
    expect(visitor.page.get_by_role("button", name="New line")).to_be_hidden()
    visitor.draw((0.45, 0.35))
    expect(visitor.headline).to_have_text("One stroke applied.")
    (stroke,) = json.loads(visitor.download("Strokes", tmp_path).read_text())["strokes"]
    assert stroke["label"] == "background"


def test_a_stroke_lands_where_it_was_drawn_on_a_clip_with_wide_pixels(visitor, ball_video, tmp_path):
    marked = "drawbox=x=384:y=14:w=48:h=27:color=red:t=fill"  # 0.8 to 0.9 across, 0.05 to 0.15 down
    squeezed = f"-vf {marked},scale=240:270,setsar=2 {H264} -c:a copy"
    visitor.arrive_with(ffmpeg(ball_video, tmp_path / "anamorphic.mp4", squeezed), "correct")
    visitor.wait_for_overlay()
    picture = visitor.pictures.bounding_box()
    assert picture["width"] / picture["height"] == pytest.approx(16 / 9, abs=0.01)
    seen = np.asarray(Image.open(io.BytesIO(visitor.pictures.screenshot())).convert("RGB"), int)
    rows, columns = np.nonzero(np.abs(seen - (255, 0, 0)).max(axis=2) < 40)
    x, y = columns.mean() / seen.shape[1], rows.mean() / seen.shape[0]
    visitor.draw((x - 0.02, y), (x + 0.02, y))
    expect(visitor.headline).to_have_text("One stroke applied.")

    (stroke,) = json.loads(visitor.download("Strokes", tmp_path).read_text())["strokes"]
    np.testing.assert_allclose(np.array(stroke["points"])[[0, -1]], [(0.83, 0.1), (0.87, 0.1)], atol=0.01)
    with ZipFile(visitor.download("DAVIS masks", tmp_path)) as masks:
        first = min(name for name in masks.namelist() if name.endswith(".png"))
        mask = np.asarray(Image.open(masks.open(first)))
    assert mask.shape == (270, 480)
    assert mask[27, 400:416].all()
    assert not mask[27, 200:208].any()


def test_an_open_list_outlasts_a_change_of_height_above_it(new_visitor, ball_video):
    visitor = new_visitor(size_px=PHONE)
    visitor.arrive_with(ball_video, "correct")
    export = visitor.open_list("Export")
    visitor.headline.evaluate("(headline) => headline.style.paddingTop = '50px'")  # as a progress bar does
    visitor.wait_until_idle()
    assert export.get_attribute("aria-expanded") == "true"
