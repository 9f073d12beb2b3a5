from dataclasses import replace

import av
import pytest
from playwright.sync_api import expect

import engine
from engine.results import Face
from tests.export.squares import moving_square, square_location

UNHEARD = moving_square(3, "", lambda t: 0.5, [], 6)
TALK = replace(
    square_location(
        replace(moving_square(1, "Ann", lambda t: 0.2, [(1, 3)], 6), kind="face"),
        replace(moving_square(2, "Bo", lambda t: 0.8, [(3, 4)], 6), kind="face"),
    ),
    method="synchrony",
    off_screen_s=((5, 6),),
    silent_faces=(Face(UNHEARD.times_s, UNHEARD.boxes),),
)


@pytest.fixture
def editor(give, ball_video):
    def opened(visitor):
        give(visitor, engine.open_clip(ball_video), TALK)
        visitor.open("track")
        visitor.toggle("Correct who sounds when")
        expect_spans(visitor, ("Ann", 1, 3), ("Bo", 3, 4), ("Off", 5, 6))
        return visitor

    return opened


def expect_spans(visitor, *spans):
    """To a tenth of a second, once the player has them."""
    visitor.page.wait_for_function(
        """([player, wanted]) => {
            const spans = [...player.querySelectorAll("button.span")];
            const found = spans.map((each) => each.title.match(/(.*), (.*) to (.*) s/).slice(1));
            const fits = ([name, ...ends], [label, ...shown]) =>
                label.startsWith(name) && ends.every((end, side) => Math.abs(shown[side] - end) < 0.1);
            const isSettled = !player.matches(".saving") && found.length === wanted.length;
            return isSettled && wanted.every((each, k) => fits(each, found[k]));
        }""",
        arg=[visitor.player.element_handle(), spans],
    )
    visitor.wait_until_idle()


def place(visitor, lane, time_s):
    holder = visitor.player.locator(".spans").nth(lane)
    holder.scroll_into_view_if_needed()
    box = holder.bounding_box()
    return box["x"] + box["width"] * time_s / 6, box["y"] + box["height"] / 2


def drag(visitor, lane, from_s, to_s):
    visitor.page.mouse.move(*place(visitor, lane, from_s))
    visitor.page.mouse.down()
    visitor.page.mouse.move(*place(visitor, lane, to_s), steps=4)
    visitor.page.mouse.up()


def turns(path):
    fields = [line.split() for line in path.read_text().splitlines()]
    return [(each[7], round(float(each[3]), 1), round(float(each[3]) + float(each[4]), 1)) for each in fields]


def test_spans_are_moved_split_given_and_deleted_and_that_is_saved_and_exported(visitor, editor, tmp_path):
    editor(visitor)
    drag(visitor, 0, 1.02, 0.5)
    expect_spans(visitor, ("Ann", 0.5, 3), ("Bo", 3, 4), ("Off", 5, 6))
    visitor.page.mouse.click(*place(visitor, 0, 2.02))
    visitor.wait_until_idle()
    visitor.press("Split here")
    expect_spans(visitor, ("Ann", 0.5, 2), ("Ann", 2, 3), ("Bo", 3, 4), ("Off", 5, 6))
    visitor.page.get_by_label("Give span to").select_option(label="Bo")
    expect_spans(visitor, ("Ann", 0.5, 2), ("Bo", 2, 3), ("Bo", 3, 4), ("Off", 5, 6))
    visitor.press("Delete span")
    expect_spans(visitor, ("Ann", 0.5, 2), ("Bo", 3, 4), ("Off", 5, 6))
    visitor.page.keyboard.press("Control+z")
    expect_spans(visitor, ("Ann", 0.5, 2), ("Bo", 2, 3), ("Bo", 3, 4), ("Off", 5, 6))

    visitor.page.reload()
    expected = [("Ann", 0.5, 2), ("Bo", 2, 3), ("Bo", 3, 4), ("Off_screen_or_unknown", 5, 6)]
    assert turns(visitor.download("RTTM", tmp_path)) == expected
    work = engine.open_work(visitor.download("Saved work, without the clip", tmp_path))
    assert len(work.named(work.latest().result).sources[1].spans_s) == 2


def test_a_face_becomes_a_source_and_sources_are_merged_and_matched_to_a_diarization(
    visitor, editor, tmp_path
):
    editor(visitor)
    visitor.press("Make this face a source")
    expect(visitor.player.locator(".lane-label")).to_contain_text(["Ann", "Bo", "Source 3", "Off screen"])
    visitor.wait_until_idle()
    drag(visitor, 2, 4.5, 6)
    expect_spans(visitor, ("Ann", 1, 3), ("Bo", 3, 4), ("Source 3", 4.5, 6))
    visitor.page.get_by_label("Merge lane into").select_option(label="Bo")
    expect_spans(visitor, ("Ann", 1, 3), ("Bo", 3, 4), ("Bo", 4.5, 6))

    (rttm := tmp_path / "turns.rttm").write_text("nothing")
    visitor.send(rttm, "RTTM file")
    expect(visitor.page.get_by_text("turns.rttm has no SPEAKER line")).to_be_visible()
    rttm.write_text("SPEAKER a 1 3 2 <NA> <NA> Cy <NA> <NA>\nSPEAKER a 1 0 2 <NA> <NA> Di <NA> <NA>\n")
    visitor.send(rttm, "RTTM file")
    expect_spans(visitor, ("Di", 0, 2), ("Cy", 3, 5))
    expect(visitor.player.locator(".lane-label")).to_contain_text(["Di", "Cy", "Off screen"])


def test_an_end_is_dragged_by_touch_on_a_phone(new_visitor, editor):
    visitor = editor(new_visitor(size_px=(390, 844), has_touch=True))
    touch = visitor.context.new_cdp_session(visitor.page)
    for kind, times_s in (("Start", [3.95]), ("Move", [4.3]), ("Move", [4.8]), ("End", [])):
        points = [dict(zip("xy", place(visitor, 1, time_s), strict=True)) for time_s in times_s]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect_spans(visitor, ("Ann", 1, 3), ("Bo", 3, 4.8), ("Off", 5, 6))


def test_the_exports_take_a_size_one_source_and_subtitles_and_name_no_path(
    visitor, give, ball_video, tmp_path
):
    project = give(visitor, engine.open_clip(ball_video), TALK)
    visitor.open("track")
    visitor.choose("Size", "720×1280")
    timeline = visitor.download("Final Cut Pro XML", tmp_path).read_text()
    assert 'width="720" height="1280"' in timeline
    assert project.folder.name not in timeline

    visitor.choose("Export", "Lossless matte")
    visitor.choose("Cut out", "Bo")
    with av.open(visitor.download("Lossless matte", tmp_path)) as file:
        assert next(file.decode(video=0)).to_ndarray()[135, [96, 384]].tolist() == [0, 255]

    visitor.choose("Export", "SubRip")
    (own := tmp_path / "own.srt").write_text("1\n00:00:03,000 --> 00:00:04,000\nHello.\n")
    visitor.send(own, "Label my own subtitles")
    expect(visitor.page.get_by_text("The download is own.srt")).to_be_visible()
    assert "\nBo: Hello.\n" in visitor.download("SubRip", tmp_path).read_text()
