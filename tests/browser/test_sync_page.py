import re

import numpy as np
import pytest
from playwright.sync_api import expect

import engine
from benchmarks.recorder import RATE_HZ, events, write_camera, write_recorder
from tests.footage import as_read_ms


def said_ms(visitor, word):
    expect(visitor.headline).to_have_text(re.compile(rf"The sound is \d+ ms {word}\."))
    return int(re.search(r"\d+", visitor.headline.inner_text())[0])


def wait_for_lag(visitor, lag_s):
    """Until the After picture is that far behind the one whose sound is heard."""
    visitor.page.wait_for_function(
        """([player, lag_s]) => {
            const [before, after] = player.querySelectorAll(".screen canvas");
            return Math.abs(before.dataset.time - after.dataset.time - lag_s) < 0.05;
        }""",
        arg=[visitor.player.element_handle(), lag_s],
    )


def test_late_sound_is_told_played_nudged_and_repaired(visitor, small_scene, scene_file, tmp_path):
    visitor.arrive_with(scene_file(small_scene("ball", offset_ms=300)), "sync")
    late_ms = said_ms(visitor, "late")
    assert late_ms == pytest.approx(as_read_ms(300, "ball"), abs=25)
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(2)
    visitor.seek(0.5)
    wait_for_lag(visitor, late_ms / 1000)

    nudge = visitor.player.get_by_label("Nudge in milliseconds")
    nudge.fill("-200")
    nudge.press("Enter")
    wait_for_lag(visitor, late_ms / 1000 + 0.2)
    visitor.page.wait_for_url("**nudge=-200*")
    visitor.page.get_by_text("The same correction").click()
    expect(visitor.page.locator("code", has_text="--audio-desync")).to_contain_text(f"=-{late_ms + 200} ")

    repaired = visitor.download("Repaired video", tmp_path)
    assert engine.measure_offset(repaired).offset_ms == pytest.approx(-200, abs=25)


def test_a_visitor_can_shift_their_own_clip_to_test_the_answer(visitor, ball_video):
    visitor.arrive_with(ball_video, "sync")
    expect(visitor.headline).to_have_text("The sound is in sync.")
    shift = visitor.page.get_by_label("Shift this clip by (ms)", exact=True)
    shift.fill("-450")
    shift.press("Enter")
    assert said_ms(visitor, "early") == pytest.approx(-as_read_ms(-450, "ball"), abs=25)


def test_a_recorders_file_is_lined_up_kept_shared_and_repaired(visitor, new_visitor, tmp_path):
    played, upload = events(40, seed=1), "Upload a separate recorder's file"
    visitor.arrive_with(write_camera(tmp_path / "camera.mp4", played[20 * RATE_HZ : 28 * RATE_HZ]), "sync")
    visitor.send(write_recorder(tmp_path / "other.wav", events(20, seed=2)), upload)
    expect(visitor.headline).to_have_text("Cannot line up other.wav.")
    visitor.send(write_recorder(tmp_path / "take.wav", played), upload)
    expect(visitor.headline).to_have_text("take.wav starts 20.000 s before the video.")
    visitor.page.reload()
    expect(visitor.headline).to_have_text("take.wav starts 20.000 s before the video.")
    repaired = engine.open_clip(visitor.download("Repaired video", tmp_path))
    assert len(repaired.sound_tracks) == 2
    assert np.corrcoef(repaired.sound(RATE_HZ), played[20 * RATE_HZ : 28 * RATE_HZ])[0, 1] > 0.9
    guest = new_visitor()
    guest.page.goto(visitor.publish())
    expect(guest.headline).to_have_text("take.wav starts 20.000 s before the video.")
    visitor.page.keyboard.press("Escape")
    visitor.press("Remove the recording")
    expect(visitor.headline).to_contain_text("Cannot tell")
