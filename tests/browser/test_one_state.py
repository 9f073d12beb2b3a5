"""What a visitor chooses and makes belongs to one clip, and is the same on every page and in every file."""

import re
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import engine
from engine.results import MapSequence, Offset
from engine.server.gallery import Gallery
from engine.storage.saved import unpack_video
from engine.strokes import Stroke
from tests.media.slate import ffmpeg


@pytest.fixture(scope="module")
def clip(ball_video):
    return engine.open_clip(ball_video)


@pytest.fixture(scope="module")
def found(truth_of, ball):
    return replace(truth_of(ball), offset=Offset("synchrony", 0.0, True))


def dot(time_s, x):
    return Stroke(time=time_s, label="background", points=((x, 0.1),))


def range_button(visitor, text):
    return visitor.page.locator(".st-key-clip-bar").get_by_role("button", name=text).first


def use_whole_clip(visitor):
    range_button(visitor, " to ").click()
    visitor.press("Use the whole clip")
    visitor.page.keyboard.press("Escape")
    expect(range_button(visitor, "All ")).to_be_visible()
    visitor.wait_until_idle()


def test_a_guess_for_one_range_is_not_added_to_the_next_measurement(
    visitor, give, small_scene, scene_file, tmp_path
):
    late = scene_file(small_scene("ball", offset_ms=300))
    give(visitor, engine.open_clip(late, start_s=4), Offset("synchrony", 297.0, False))
    visitor.open("sync")
    visitor.press("Try it as 297 ms late")
    expect(visitor.player.get_by_label("Nudge in milliseconds")).to_have_value("-297")
    use_whole_clip(visitor)
    expect(visitor.player.get_by_label("Nudge in milliseconds")).to_have_value("0")
    repaired = visitor.download("Repaired video", tmp_path)
    assert engine.measure_offset(repaired).offset_ms == pytest.approx(0, abs=40)


def test_a_name_stays_with_its_person_in_another_range(
    visitor, give, truth_of, small_scene, scene_file, tmp_path
):
    turns = small_scene("turns", duration_s=8.0)
    give(visitor, engine.open_clip(scene_file(turns)), truth_of(turns))
    visitor.open("track")
    for source, name in ((1, "Ann"), (2, "Bob")):
        visitor.enter(f"Name of source {source}", name)
    ((start_s, _),) = turns.spans_s[1]
    visitor.use_range(round(start_s, 1))
    expect(visitor.player.locator(".lane:has(.close-up) .lane-label")).to_have_text(["Bob"])
    cues = visitor.download("WebVTT", tmp_path).read_text()
    assert ("Bob" in cues, "Ann" in cues) == (True, False)
    visitor.page.goto(visitor.publish())
    expect(visitor.player.locator(".lane:has(.close-up) .lane-label")).to_have_text(["Bob"])


def test_a_test_shift_is_named_on_sync_and_heard_nowhere_else(visitor, give, clip, found, tmp_path):
    def lag_ms(video):
        ours, theirs = clip.sound(1000), engine.open_clip(video).sound(1000)
        return np.correlate(np.abs(theirs), np.abs(ours), "full").argmax() - len(ours) + 1

    give(visitor, clip, found)
    visitor.open("sync")
    visitor.enter("Shift this clip by (ms)", 400)
    note = visitor.page.get_by_role("note").filter(has_text="shifted by +400 ms")
    expect(note).to_be_visible()
    link = visitor.publish()
    visitor.page.keyboard.press("Escape")
    visitor.go("Track")
    assert lag_ms(visitor.download("Overlay video", tmp_path)) == pytest.approx(0, abs=5)

    visitor.page.goto(link)
    expect(note).to_be_visible()
    visitor.press("Carry on in my own copy")
    expect(visitor.page.get_by_label("Shift this clip by (ms)", exact=True)).to_have_value("400")
    unpack_video(visitor.download("Saved work, with the clip", tmp_path), tmp_path / "shared.mp4")
    assert lag_ms(tmp_path / "shared.mp4") == pytest.approx(0, abs=5)


def test_a_file_is_on_offer_only_until_the_work_changes(visitor, give, clip, found, tmp_path):
    give(visitor, clip, found)
    visitor.open("sync")
    for change in (
        lambda: visitor.enter("Nudge in milliseconds", 100),
        lambda: visitor.use_range(1),
        lambda: visitor.choose("Method", "cca"),
    ):
        visitor.download("Saved work, without the clip", tmp_path)
        expect(offered := visitor.page.get_by_role("link", name="work.soundsight")).to_have_count(1)
        change()
        visitor.wait_until_idle()
        expect(offered).to_have_count(0)


def test_exported_masks_are_cut_where_the_screen_cuts_them(visitor, give, clip, found, tmp_path):
    times_s, ramp = found.heat.times_s, np.tile(np.linspace(0, 102, 96), (54, 1))  # nowhere above 0.4
    faint = replace(found.sources[0], masks=MapSequence.of(times_s, [ramp] * len(times_s)))
    give(visitor, clip, replace(found, sources=(faint,)))
    visitor.open()
    visitor.player.get_by_role("slider", name="Threshold").fill("0.1")
    visitor.wait_for_tint(lambda tinted: tinted.mean() == pytest.approx(0.75, abs=0.05))
    with ZipFile(visitor.download("DAVIS masks", tmp_path)) as masks:
        first = min(name for name in masks.namelist() if name.endswith(".png"))
        assert np.asarray(Image.open(masks.open(first))).mean() == pytest.approx(0.75, abs=0.02)


def test_saved_work_brings_back_every_page(visitor, give, clip, found, tmp_path):
    def screens():
        shown = {}
        for page in ("Locate", "Compare", "Correct", "Sync", "Track"):
            visitor.go(page)
            visitor.wait_until_idle()
            if page != "Sync":
                visitor.wait_for_overlay()
            expect(visitor.pictures.first).to_have_attribute("data-view", re.compile(".*"))
            words = visitor.page.locator(".answer").inner_text()
            shown[page] = (
                words,
                visitor.page.url.partition("&")[2],
                visitor.pictures.first.get_attribute("data-view"),
            )
        return shown

    strokes = (Stroke(time=0, label="source", points=((0.06, 0.12), (0.16, 0.12))),)
    control = replace(found, method="motion", offset=None)
    project = give(visitor, clip, found, control, strokes=strokes, methods={}, names={1: "Ball"})
    visitor.open("compare?b=motion&view=outline")
    visitor.wait_until_idle()
    visitor.go("Locate")
    visitor.player.get_by_role("radio", name="Spotlight").check()
    visitor.page.get_by_text("Apply my strokes").click()
    visitor.page.wait_for_url("**view=spotlight&strokes=off")
    before = screens()
    assert before["Compare"][1:] == ("b=motion&view=outline", "outline")
    saved = visitor.download("Saved work, with the clip", tmp_path)

    visitor.press("Kept for")
    visitor.press("Delete all my files")
    visitor.press("Yes, delete")
    visitor.wait_for_clip("Demo: Talker and screen")
    assert not project.folder.exists()
    visitor.send(saved)
    visitor.wait_for_clip(clip.name)
    visitor.open()
    assert screens() == before
    again = engine.open_work(visitor.download("Saved work, without the clip", tmp_path))
    run_times_s = [
        [each.result.seconds for each in work.analyses if each.task != "sync"]
        for work in (again, engine.open_work(saved))
    ]
    assert run_times_s[0] == run_times_s[1]  # nothing was analysed anew


def test_choices_stay_with_their_clip_and_deleting_asks_first(visitor, give, clip, found):
    others = [give(visitor, clip, found, name=name) for name in ("first.mp4", "second.mp4")]
    last = give(visitor, clip, found, name="third.mp4")
    visitor.open("correct")
    visitor.choose("Apply strokes", "As in the paper")
    visitor.page.wait_for_url("**way=paper")
    visitor.choose("Clip", "first.mp4")
    expect(visitor.page.get_by_role("combobox", name="Apply strokes")).to_have_value("Follow the object")
    visitor.wait_until_idle()

    visitor.choose("Clip", "third.mp4")
    expect(visitor.page.get_by_role("combobox", name="Apply strokes")).to_have_value("As in the paper")
    visitor.go("Sync")
    visitor.enter("Nudge in milliseconds", 120)
    visitor.page.wait_for_url("**nudge=120")
    visitor.press("Kept for")
    visitor.page.get_by_role("button", name="Delete this clip").dblclick()
    expect(confirm := visitor.page.get_by_role("button", name="Yes, delete")).to_be_visible()
    assert last.folder.exists()
    confirm.dblclick()
    visitor.wait_for_clip("second.mp4")
    expect(visitor.player.get_by_label("Nudge in milliseconds")).to_have_value("0")
    visitor.wait_until_idle()
    assert not last.folder.exists()
    assert [(each.work().way, each.work().nudge_ms) for each in others] == [("seeds", 0)] * 2


def test_each_tab_keeps_its_clip_and_back_returns_to_the_one_before(visitor, give, clip, found):
    for name in ("first.mp4", "second.mp4"):
        give(visitor, clip, found, name=name)
    other = visitor.second_tab()
    for tab in (visitor, other):
        tab.open()
        tab.page.wait_for_url("**clip=*")
    address = other.page.url
    other.choose("Clip", "first.mp4")
    expect(other.page).not_to_have_url(address)
    visitor.page.reload()
    visitor.wait_for_clip("second.mp4")
    other.page.go_back()
    other.wait_for_clip("second.mp4")
    other.page.go_forward()
    other.wait_for_clip("first.mp4")


def test_undo_takes_one_stroke_that_can_be_seen(visitor, give, ball_video, found):
    outside, inside = dot(5.5, 0.9), dot(1, 0.5)
    project = give(visitor, engine.open_clip(ball_video, end_s=4), found, strokes=(inside, outside))
    other = visitor.second_tab()
    visitor.open("correct")
    visitor.draw((0.1, 0.1), (0.2, 0.1))
    expect(visitor.headline).to_contain_text("Two strokes")
    other.open("correct")
    other.draw((0.1, 0.3), (0.2, 0.3))
    expect(other.headline).to_contain_text("Three strokes")
    theirs = project.work().strokes[-1]

    visitor.page.keyboard.press("Control+z")
    expect(visitor.page.locator(".st-key-redo button").last).to_be_enabled()
    assert project.work().strokes == (inside, outside, theirs)
    for headline in ("One stroke", "Draw on"):
        visitor.press("Undo")
        expect(visitor.headline).to_contain_text(headline)
    expect(visitor.page.locator(".st-key-undo button").last).to_be_disabled()
    assert project.work().strokes == (outside,)


def test_undoing_a_drawn_reference_brings_back_the_demos_truth(visitor):
    visitor.open("compare?demo=talker&b=synchrony")
    visitor.wait_until_idle()
    expect(table := visitor.page.locator(".table").first).to_contain_text("AP")
    scores = table.text_content()
    visitor.toggle("Upload or draw a reference")
    visitor.draw((0.02, 0.02), (0.1, 0.1))
    expect(visitor.page.get_by_text("In use: one shape that you drew")).to_be_visible()
    expect(visitor.page.get_by_test_id("stToast")).to_contain_text("Average precision")
    expect(table).not_to_have_text(scores)
    visitor.press("Undo")
    expect(visitor.page.get_by_text("In use: the demo's exact truth")).to_be_visible()
    expect(table).to_have_text(scores)


def test_a_returning_visitor_gets_the_gallerys_new_clip(visitor, data_dir, tiny_video, ball_video):
    gallery = Gallery(data_dir / "gallery")
    for video, length in ((tiny_video, "All 3 s"), (ball_video, "All 6 s")):
        entry = gallery.add(video, title="Replaced")
        visitor.open(f"?demo={entry.id}")
        expect(range_button(visitor, length)).to_be_visible()
    gallery.remove(entry.id)


def test_the_whole_clip_keeps_its_audio_track(visitor, give, ball_video, found, tmp_path):
    both = ffmpeg(ball_video, tmp_path / "both.mkv", "-map 0:v -map 0:a -map 0:a -c copy")
    project = give(visitor, engine.open_clip(both, start_s=1, sound_track=1), found)
    visitor.open()
    use_whole_clip(visitor)
    expect(range_button(visitor, "All ")).to_contain_text("audio track 2")
    assert project.work().clip.sound_track == 1


def test_the_track_that_has_a_source_is_used_until_another_is_chosen(visitor, ball_video, tmp_path):
    hiss = "-f lavfi -i anoisesrc=d=6:seed=1 -i {} -map 1:v -map 0:a -map 1:a -c:v copy"
    visitor.arrive_with(ffmpeg(ball_video, tmp_path / "both.mkv", hiss))
    expect(range_button(visitor, "All ")).to_contain_text("audio track 2")
    expect(visitor.headline).to_contain_text("one object")
    visitor.wait_until_idle()
    range_button(visitor, "All ").click()
    visitor.page.get_by_role("combobox", name="Audio track").click()
    visitor.page.get_by_role("option").first.click()
    visitor.press("Use the whole clip")
    expect(visitor.headline).to_have_text("Nothing visible makes this sound.")
    expect(range_button(visitor, "All ")).to_contain_text("audio track 1")
