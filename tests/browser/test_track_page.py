import av
import pytest
from playwright.sync_api import expect

NAME = "=1+1 <b>drum</b> *x*"


def test_each_source_has_a_lane_and_can_be_renamed_and_followed(visitor, small_scene, scene_file, tmp_path):
    visitor.arrive_with(scene_file(small_scene("duet")), "track")
    expect(visitor.headline).to_have_text("The sound comes from two objects.")
    expect(visitor.player.locator(".lane:has(.close-up) .lane-label")).to_have_text(["Source 1", "Source 2"])
    expect(visitor.pictures).to_have_attribute("data-view", "boxes")
    visitor.seek(0.7, "When Source 2 sounds")
    assert visitor.time_s() == pytest.approx(4.2, abs=0.2)
    assert visitor.tinted().any()

    field = visitor.page.get_by_label("Name of source 1")
    field.fill(NAME)
    field.press("Enter")
    expect(visitor.player.locator(".lane:has(.close-up) .lane-label")).to_have_text([NAME, "Source 2"])
    expect(visitor.page.locator(".answer p")).to_contain_text(NAME)
    assert "&lt;b&gt;drum" in visitor.download("WebVTT", tmp_path).read_text()

    visitor.choose("Export", "Auto-reframe")
    visitor.choose("Auto-reframe to", "1:1")
    visitor.page.wait_for_url("**aspect=1*")
    with av.open(visitor.download("Auto-reframe", tmp_path)) as file:
        assert (file.streams.video[0].width, file.streams.video[0].height) == (270, 270)


def test_drawn_boxes_are_ranked_against_chance(visitor, small_scene, scene_file):
    talker = small_scene("talker")
    visitor.arrive_with(scene_file(talker), "track")
    visitor.toggle("Which of these sounds?")
    x0, y0, x1, y1 = talker.boxes_at(0)[0]
    verdicts = visitor.page.locator(".table tbody tr")
    visitor.draw((0.02, 0.03), (0.15, 0.25))
    expect(verdicts).to_contain_text(["ANo better than chance"])
    visitor.draw((x0, y0), (x1, min(y1, 0.98)))
    expect(verdicts).to_contain_text(["BSounds", "ANo better than chance"])
