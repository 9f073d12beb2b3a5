"""These have servers of their own, since the shared one makes only rough masks."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import engine
from benchmarks.browser import serve
from engine.calls.masks import with_rough_masks
from engine.models import SAM, find
from engine.results import LazyMasks
from engine.scenes import Scene

SCENE = Scene("talker", duration_s=1.2, size_px=(320, 180))
CHEST, SCREEN = (48, 28), (11, 67)  # row and column in the grid of `tinted`


@pytest.fixture
def arrive(scene_file, truth_of, give, new_visitor):
    def arrived(server, page):
        clip, truth = engine.open_clip(scene_file(SCENE)), truth_of(SCENE)
        talker = replace(truth.sources[0], masks=LazyMasks(truth.sources[0].times_s), kind="face")
        give(
            visitor := new_visitor(server.url),
            clip,
            with_rough_masks(clip, replace(truth, sources=(talker,))),
        )
        visitor.open(page)
        visitor.wait_for_overlay()
        return visitor

    return arrived


def test_a_host_without_the_memory_shows_rough_masks_and_says_so(data_dir, arrive):
    with serve(data_dir, masks="fine", job_memory_mb=1050) as server:
        visitor = arrive(server, "")
        expect(visitor.page.get_by_text("The masks are rough, because fine ones need")).to_be_visible()
        assert visitor.tinted().any()


@pytest.mark.skipif(not find(SAM, download=False).folder, reason="needs the extra `models`")
def test_the_whole_talker_replaces_the_head_and_a_click_can_be_stepped(data_dir, arrive):
    with serve(data_dir, masks="fine", job_memory_mb=4000) as server:
        visitor = arrive(server, "correct")
        assert not visitor.tinted()[CHEST]
        expect(visitor.pictures.first).to_have_attribute("data-fine", "", timeout=300_000)
        visitor.wait_for_tint(lambda tinted: tinted[CHEST] and not tinted[SCREEN])

        visitor.draw((0.27, 0.4))
        expect(visitor.headline).to_have_text("One stroke applied.")
        visitor.wait_for_tint(lambda tinted: tinted[CHEST])
        visitor.page.get_by_text("A part", exact=True).click()
        visitor.wait_for_tint(lambda tinted: tinted.any() and not tinted[CHEST])
        visitor.wait_until_idle()

        visitor.player.get_by_role("button", name="Play").click()
        expect(visitor.pictures.first).to_have_attribute("data-fine", "", timeout=300_000)
        assert not visitor.tinted()[CHEST]
