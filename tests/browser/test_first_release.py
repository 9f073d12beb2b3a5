"""The archive holds what version 0.1.0's app stored for one visitor, on a generated scene."""

import os
import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine.server.cookie import COOKIE

ARCHIVE = Path(__file__).with_name("version-1-data.tar.xz")
VISITOR, LINK = "a-visitor-of-the-first-release", "EUVr2GwJ7TwP02yc7RdiBPUtu9PKE5ui"


@pytest.fixture(scope="module")
def unpacked(server, data_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("version-1")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    for path in folder.rglob("*"):
        os.utime(path)  # or it has long expired
    for path in list(folder.glob("data/*/*")):
        os.renames(path, data_dir / path.relative_to(folder / "data"))
    return folder


def shows_the_work(visitor, range_text):
    expect(visitor.page.get_by_role("button", name=range_text).first).to_be_visible()
    visitor.go("Correct")
    expect(visitor.headline).to_have_text("One stroke applied.")
    expect(visitor.page.get_by_role("combobox", name="Apply strokes")).to_have_value("As in the paper")
    visitor.go("Track")
    expect(visitor.page.get_by_label("Name of source 1")).to_have_value("Ball")
    visitor.go("Compare")
    visitor.choose("Method B", "synchrony")
    expect(visitor.page.get_by_role("columnheader", name="AP", exact=True)).to_be_visible()


def test_a_visitors_clips_and_their_work_on_a_gallery_clip_are_still_there(visitor, unpacked):
    visitor.context.add_cookies([{"name": COOKIE, "value": VISITOR, "url": visitor.url}])
    visitor.open()
    visitor.wait_for_clip("ball.mp4")
    shows_the_work(visitor, "0.5 to 4.0 s")
    visitor.open("correct?demo=small-ball")
    expect(visitor.headline).to_have_text("One stroke applied.")
    visitor.wait_until_idle()
    visitor.open_list("Clip")
    expect(visitor.page.get_by_role("option", name="ball.mp4")).to_have_count(1)


def test_a_link_still_plays_and_can_be_copied(visitor, unpacked):
    visitor.open(f"shared?link={LINK}")
    expect(visitor.page.locator(".answer p")).to_contain_text("Ball is heard")
    visitor.wait_for_tint(lambda tinted: tinted.any())
    visitor.press("Carry on in my own copy")
    shows_the_work(visitor, "All 3.5 s")


def test_saved_work_still_opens(visitor, unpacked):
    visitor.open("?demo=small-ball")
    visitor.send(unpacked / "ball-work.soundsight")
    shows_the_work(visitor, "0.5 to 4.0 s")
