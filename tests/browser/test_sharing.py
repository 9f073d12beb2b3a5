import base64
import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import serve
from engine import open_clip
from engine.storage.saved import open_work, unpack_video


def test_a_servers_very_first_request_can_be_a_deep_link_with_settings(new_visitor, tmp_path):
    with serve(tmp_path) as cold:
        visitor = new_visitor(cold.url)
        visitor.open("track?demo=ball&view=outline&threshold=0.3&max_offset_s=1&opacity=nonsense")
        visitor.wait_for_clip("Demo: Three balls")
        expect(visitor.pictures).to_have_attribute("data-view", "outline")
        expect(visitor.player.get_by_role("slider", name="Threshold")).to_have_value("0.3")
        expect(visitor.player.get_by_role("slider", name="Opacity")).to_have_value("0.6")
        visitor.page.get_by_text("About and settings").click()
        expect(visitor.page.get_by_role("spinbutton", name="max_offset_s")).to_have_value("1")
        expect(visitor.page.get_by_test_id("stTopNavLink")).to_have_count(6)

        visitor.go("Gallery")
        visitor.page.locator(".st-key-card-ball").get_by_role("link", name="Sync").click()
        expect(visitor.headline).to_have_text("The sound is in sync.")
        expect(visitor.page).to_have_url(f"{cold.url}/sync?demo=ball")
        visitor.context.close()


def test_a_shared_link_is_played_copied_and_revoked(new_visitor, ball_video):
    maker, guest = new_visitor(), new_visitor()
    maker.arrive_with(ball_video, "locate?view=outline")
    link = maker.publish()

    guest.page.goto(link)
    expect(guest.headline).to_have_text(maker.headline.inner_text())
    expect(guest.pictures).to_have_attribute("data-view", "outline")
    expect(guest.page.locator(".js-plotly-plot")).to_have_count(1)
    guest.press("Play")
    guest.wait_for_motion()
    guest.press("Carry on in my own copy")
    guest.wait_for_clip(ball_video.name)
    expect(guest.pictures).to_have_attribute("data-view", "outline")

    maker.press("Revoke")
    expect(maker.page.locator("code", has_text="shared?link=")).to_have_count(0)
    guest.page.goto(link)
    expect(guest.page.get_by_role("alert")).to_contain_text("expired or been revoked")
    guest.open()
    guest.wait_for_clip(ball_video.name)


def test_a_link_or_an_html_file_gives_away_nothing_outside_the_range(new_visitor, ball_video, tmp_path):
    maker, guest = new_visitor(), new_visitor()
    maker.arrive_with(ball_video, "correct")
    maker.draw((0.1, 0.1), (0.2, 0.1))
    expect(maker.headline).to_have_text("One stroke applied.")
    maker.use_range(2, 5)
    maker.seek(0.5)
    maker.draw((0.8, 0.1), (0.9, 0.1))
    expect(maker.headline).to_have_text("One stroke applied.")
    stroke_s = maker.time_s()

    html = maker.download("This page, as HTML", tmp_path).read_text()
    (embedded,) = re.findall(r'data-file="\w+\.mp4">([^<]*)', html)
    (video := tmp_path / "embedded.mp4").write_bytes(base64.b64decode(embedded))
    assert open_clip(video).duration_s == pytest.approx(3)

    guest.page.goto(maker.publish())
    guest.press("Carry on in my own copy")
    expect(guest.page.get_by_role("button", name="All 3 s").first).to_be_visible()
    expect(guest.headline).to_have_text("One stroke applied.")
    saved = guest.download("Saved work, with the clip", tmp_path)
    unpack_video(saved, video)
    assert open_clip(video).duration_s == pytest.approx(3)
    assert [stroke.time for stroke in open_work(saved).strokes] == [pytest.approx(stroke_s - 2, abs=0.001)]


def test_the_html_file_plays_offline(new_visitor, ball_video, tmp_path):
    visitor, reader = new_visitor(), new_visitor(offline=True)
    visitor.arrive_with(ball_video)
    file = visitor.download("This page, as HTML", tmp_path)

    requested = []
    reader.page.on("request", lambda request: requested.append(request.url))
    reader.page.goto(file.as_uri())
    expect(reader.page.get_by_role("heading", level=1)).to_have_text(visitor.headline.inner_text())
    expect(reader.page.get_by_role("row", name="Method synchrony")).to_be_visible()
    expect(reader.page.locator(".js-plotly-plot .scatterlayer .trace").first).to_be_attached()
    reader.seek(0.8)
    reader.wait_for_tint(lambda tinted: tinted.any())
    reader.press("Play")
    reader.wait_for_motion()
    assert {url.split(":")[0] for url in requested} <= {"file", "blob", "data"}


# The browser fetches a tab's icon only if it stays for a moment, so each one that is set is noted.
ICONS = """{
    window.icons = [];
    const { get, set } = Object.getOwnPropertyDescriptor(HTMLLinkElement.prototype, "href");
    Object.defineProperty(HTMLLinkElement.prototype, "href", {
        get,
        set(url) {
            set.call(this, url);
            icons.push(this.href);
        },
    });
}"""


def test_a_visitors_clip_stays_theirs_and_nothing_leaves_the_server(new_visitor, server, ball_video):
    owner, other = new_visitor(), new_visitor()
    requested = []
    owner.page.on("request", lambda request: requested.append(request.url))
    owner.page.add_init_script(ICONS)
    owner.arrive_with(ball_video)
    owner.wait_for_overlay()
    icons = owner.page.evaluate("icons")
    assert icons
    assert [url for url in requested + icons if not url.startswith((server.url, "blob:", "data:"))] == []

    other.open()
    other.wait_for_clip("Demo: Talker and screen")
    other.wait_until_idle()
    other.open_list("Clip")
    expect(other.page.get_by_role("option").first).to_be_visible()
    expect(other.page.get_by_role("option", name=ball_video.name)).to_have_count(0)
    files = {url for url in requested if "/files/" in url}
    assert {owner.context.request.get(url).status for url in files} == {200}
    assert {other.context.request.get(url).status for url in files} == {404}
    (upload,) = {url for url in requested if "/uploads/" in url}
    assert other.context.request.put(upload, data=b"x").status == 404
    assert owner.context.request.put(upload, data=bytes(21_000_000)).status == 413
