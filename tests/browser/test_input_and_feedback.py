import os
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browser import PHONE, serve
from engine.evaluation import Outline
from engine.results import Offset

# As on a busy machine: a run of the same page starts late, and a run of another is held up once it has begun.
BUSY_SERVER = """
import sys, time
if "streamlit" in sys.orig_argv:
    from streamlit.runtime.pages_manager import PagesManager
    intend = PagesManager.set_script_intent

    def slowly(self, page_hash, page_name):
        same = self.current_page_script_hash in (page_hash, "")
        time.sleep(0.7 * same)
        intend(self, page_hash, page_name)
        time.sleep(1.5 * (not same))

    PagesManager.set_script_intent = slowly
"""


@pytest.fixture(scope="module")
def clip(ball_video):
    return engine.open_clip(ball_video)


@pytest.fixture(scope="module")
def found(truth_of, ball):
    return truth_of(ball)


def test_every_tool_works_by_touch_with_the_tools_in_view(new_visitor, give, clip, found):
    visitor = new_visitor(size_px=PHONE, has_touch=True, is_mobile=True)
    project = give(visitor, clip, found, replace(found, method="motion"), methods={})

    def use(tool):
        visitor.page.locator("button[role=radio]", has_text=tool).tap()
        visitor.wait_until_idle()

    visitor.open("correct")
    visitor.touch((0.8, 0.04), (0.9, 0.04), (0.97, 0.04))  # under the canvas's own toolbar
    expect(visitor.headline).to_contain_text("One stroke")
    for part in (visitor.pictures, visitor.page.locator(".st-key-tools")):
        expect(part).to_be_in_viewport(ratio=1)
    use("Background")
    use("Points")
    visitor.touch((0.1, 0.5))
    expect(visitor.headline).to_have_text("Two strokes applied.")
    line, point = project.work().strokes
    np.testing.assert_allclose([line.points[0], *point.points], [(0.8, 0.04), (0.1, 0.5)], atol=0.015)
    use("Erase")
    visitor.wait_for_tint(lambda tinted: tinted[27, 9])  # the point is drawn
    visitor.touch((0.1, 0.3), (0.1, 0.5), (0.1, 0.7))
    expect(visitor.headline).to_contain_text("One stroke")
    visitor.wait_until_idle()
    visitor.touch((0.9, 0.04))
    expect(visitor.headline).to_contain_text("Draw on")

    visitor.open("compare?b=motion")
    visitor.page.get_by_text("Upload or draw a reference").tap()
    for tool, count in (("Box", "one shape"), ("Outline", "two shapes")):
        use(tool)
        visitor.page.locator(".st-key-canvas .screen").evaluate(
            "(it) => it.scrollIntoView({ block: 'center' })"
        )
        visitor.touch((0.2, 0.2), (0.4, 0.2), (0.6, 0.3), (0.6, 0.5), (0.5, 0.7))
        expect(visitor.page.get_by_text(f"In use: {count}")).to_be_attached()
        visitor.wait_until_idle()
    np.testing.assert_allclose(project.work().outlines[0].points[::2], [(0.2, 0.2), (0.5, 0.7)], atol=0.02)


def test_a_run_that_starts_late_does_not_undo_a_click_on_another_page(
    new_visitor, give, clip, found, data_dir, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(BUSY_SERVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serve(data_dir) as busy:
        visitor = new_visitor(busy.url)
        give(visitor, clip, found)
        visitor.open()
        visitor.wait_for_overlay()
        visitor.wait_until_idle()
        link = visitor.page.get_by_test_id("stTopNavLink").filter(has_text="Track").first.element_handle()
        visitor.player.get_by_role("radio", name="Heat").evaluate(
            "(radio, link) => { radio.click(); setTimeout(() => link.click(), 200); }", link
        )
        expect(visitor.page.get_by_label("Name of source 1")).to_be_visible()
        visitor.context.close()


def test_the_timeline_shows_events_and_what_is_off_screen_and_keys_outlast_a_click(
    visitor, give, clip, found
):
    source = replace(found.sources[0], spans_s=((0, 3),), events_s=((0.6, 1.2), (1.8, 2.4)))
    offset = Offset("synchrony", 0.0, True, evidence_s=((0, 3),), searched_ms=(-3000, 3000))
    give(visitor, clip, replace(found, sources=(source,), off_screen_s=((4, 6),), offset=offset, score=3.0))
    visitor.open()
    expect(visitor.player.locator(".lane-label")).to_have_text(["Source 1", "Off screen or unknown"])
    expect(visitor.page.get_by_text("Score 3.0")).to_contain_text("once in 1,000 tries")
    marked = visitor.player.locator(".lane .strip canvas").first.evaluate(
        """(canvas) => [0.05, 0.15, 0.25, 0.35].map((share) =>
            canvas.getContext("2d").getImageData(share * canvas.width, canvas.height - 1, 1, 1).data[3] > 0
        )"""
    )
    assert marked == [False, True, False, True]

    visitor.player.get_by_role("radio", name="Outline").check()
    visitor.page.keyboard.press("f")
    expect(visitor.pictures).to_have_attribute("data-time", "0.040")
    visitor.go("Sync")
    expect(visitor.player.locator(".lane-label")).to_have_text(["Evidence"])
    expect(visitor.page.get_by_text("from 3 s early to 3 s late")).to_be_visible()


def test_a_failure_comes_into_view_and_a_score_of_nothing_is_explained(visitor, give, clip, found, tmp_path):
    early = replace(found, sources=(replace(found.sources[0], spans_s=((0, 1),)),))
    give(visitor, clip, early, outlines=(Outline.box(3, 0, 0, 1, 1),))
    visitor.open("compare?b=synchrony")
    expect(visitor.page.get_by_role("note")).to_contain_text("no source sounds on the reference's frames")
    visitor.toggle("Upload or draw a reference")
    expect(upload := visitor.page.get_by_label("Upload a zip")).to_be_attached()
    visitor.wait_until_idle()
    visitor.headline.scroll_into_view_if_needed()
    (bad := tmp_path / "boxes.csv").write_text("no boxes")
    upload.set_input_files(bad)
    expect(visitor.page.locator(".notice.problem")).to_be_in_viewport()


def test_an_analysis_can_be_cancelled_and_tried_again(visitor, give, clip):
    give(visitor, clip)
    visitor.open("?method=cca&picture_pixels=76800&worms=200")
    cancel = visitor.page.locator("[data-test-script-state=notRunning] .st-key-progress-Locating-the-sound")
    for _ in range(2):
        cancel.get_by_role("button", name="Cancel").click()
        expect(visitor.page.get_by_role("note")).to_have_text("The work was cancelled.")
        visitor.press("Try again")
    cancel.get_by_role("button", name="Cancel").click()
