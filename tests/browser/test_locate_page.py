import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from playwright.sync_api import expect

import engine
from engine.methods.registry import find_method
from engine.scenes import Scene

HOSTILE = "**a** [b](x) <img src=x onerror=alert(1)> :red[c] $d$ www.example.org.mp4"


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_an_upload_plays_with_its_sound_and_the_source_marked(new_visitor, ball, ball_video, tmp_path):
    visitor = new_visitor(reduced_motion="no-preference")
    visitor.arrive_with(ball_video)
    expect(visitor.headline).to_contain_text("The sound comes from one object")
    visitor.wait_for_overlay()
    visitor.wait_for_motion()
    visitor.press("Unmute")
    video = visitor.player.locator("video").element_handle()
    visitor.page.wait_for_function(
        "(video) => !video.muted && video.webkitAudioDecodedByteCount > 0", arg=video
    )
    visitor.toggle("Zoom in on the timeline")
    expect(visitor.page.locator(".js-plotly-plot .scatterlayer .trace").first).to_be_attached()

    visitor.press("Pause")
    visitor.seek(0.5)
    truth = ball.masks_at(visitor.time_s(), (96, 54))[0]
    visitor.wait_for_tint(lambda tinted: overlap(tinted, truth) > 0.5)

    visitor.player.get_by_role("radio", name="Spotlight").check()
    visitor.wait_for_tint(lambda tinted: tinted.mean() > 0.7 and tinted[truth].mean() < 0.5)
    visitor.player.get_by_role("slider", name="Opacity").fill("0")
    visitor.wait_for_tint(lambda tinted: not tinted.any())
    visitor.page.wait_for_url("**&view=spotlight&opacity=0*")

    overlay = visitor.download("Overlay video", tmp_path)
    with av.open(overlay) as file:
        assert overlay.name == "ball-overlay.mp4"
        assert (file.streams.video[0].width, len(file.streams.audio)) == (ball.size_px[0], 1)


def test_a_range_is_analysed_on_the_files_own_clock_and_every_page_keeps_it(visitor, ball, ball_video):
    visitor.arrive_with(ball_video)
    visitor.use_range(1.5)
    expect(visitor.page.get_by_role("button", name="1.5 to 6.0 s").first).to_be_visible()
    visitor.go("Track")
    visitor.wait_for_overlay()
    assert visitor.time_s() == pytest.approx(1.5, abs=0.05)
    visitor.player.get_by_role("radio", name="Mask").check()
    visitor.seek(0.5)
    truth = ball.masks_at(visitor.time_s(), (96, 54))[0]
    visitor.wait_for_tint(lambda tinted: overlap(tinted, truth) > 0.5)


def test_a_stored_result_stays_until_it_is_analysed_again(visitor, give, truth_of, ball, ball_video):
    project = give(visitor, engine.open_clip(ball_video), replace(truth_of(ball), sources=()))
    visitor.open()
    expect(visitor.headline).to_contain_text("Nothing visible")
    visitor.page.get_by_text("About and settings").click()
    visitor.press("Analyse again")
    expect(visitor.headline).to_contain_text("The sound comes from one object")
    assert [each.result.found for each in project.work().analyses] == [True]


def test_bad_files_get_one_sentence_and_names_stay_text(visitor, ball_video, tmp_path):
    visitor.open()
    problem = visitor.page.get_by_role("alert").filter(visible=True)
    (large := tmp_path / "large.mp4").write_bytes(bytes(21_000_000))
    visitor.send(large)
    expect(problem).to_have_text("large.mp4 is larger than the 20 MB that can be uploaded here.")

    (broken := tmp_path / HOSTILE).write_bytes(np.random.default_rng(0).bytes(5000))
    visitor.send(broken)
    expect(problem).to_contain_text(HOSTILE)
    expect(problem.locator("*")).to_have_count(0)
    assert "/visitors/" not in visitor.page.content()

    expect(visitor.page.get_by_role("button", name="Try again")).to_have_count(0)
    visitor.wait_until_idle()
    visitor.open_list("Clip")
    expect(visitor.page.get_by_role("option").first).to_have_text("Demo: Talker and screen")
    visitor.page.keyboard.press("Escape")

    shutil.copy(ball_video, broken)
    visitor.upload(broken)
    saved = visitor.download("Saved work, with the clip", tmp_path)
    assert saved.name.endswith("-work.soundsight")
    visitor.publish()
    expect(visitor.page.locator(".card h3")).to_have_text(HOSTILE)
    expect(visitor.page.locator("img[src=x], a[href=x], a[href*=example], .katex")).to_have_count(0)


def test_a_late_message_about_the_clip_before_does_not_undo_an_upload(visitor, ball_video):
    visitor.page.add_init_script(
        """const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (message) {
            window.sendAgain = send.bind(this, message.slice());
            send.call(this, message);
        };"""
    )
    visitor.open()
    visitor.player.get_by_role("radio", name="Heat").check()
    visitor.wait_until_idle()
    late = visitor.page.evaluate_handle("() => window.sendAgain")
    visitor.upload(ball_video)
    late.evaluate("(send) => send()")
    visitor.wait_until_idle()
    assert visitor.page.get_by_role("combobox", name="Clip").input_value() == ball_video.name


def test_a_method_with_a_length_limit_says_so_first_and_offers_a_range(visitor, scene_file):
    longest_s = find_method("locate", "cca").longest_s
    visitor.open()
    visitor.upload(scene_file(Scene("ball", duration_s=longest_s + 5, size_px=(96, 54), fps=12)))
    visitor.page.wait_for_url("**clip=*")
    visitor.open("?method=cca")
    expect(visitor.page.get_by_role("note")).to_contain_text("cca takes at most")
    visitor.press("from there")
    expect(visitor.page.get_by_role("button", name=f"0.0 to {longest_s:.1f} s").first).to_be_visible()
    visitor.page.locator(".st-key-head").get_by_role("button", name="Cancel").click()
    expect(visitor.page.get_by_role("note")).to_have_text("The work was cancelled.")
