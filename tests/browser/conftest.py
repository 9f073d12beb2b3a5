"""One server for all of these tests. Each test is a new visitor."""

import copy
import re
import secrets
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import Visitor, chromium, serve
from engine.results import Location, Loudness, MapSequence, Source
from engine.server import HostSettings
from engine.server.cookie import COOKIE
from engine.server.workspaces import Workspaces
from engine.storage.work import Analysis, Work

# Compares a panel with the plain video under it, on a coarse grid.
TINTED = """(canvas) => {
    const [width, height] = [96, Math.round((96 * canvas.height) / canvas.width)];
    const whole = new OffscreenCanvas(canvas.width, canvas.height);
    const video = canvas.closest(".player").querySelector("video");
    whole.getContext("2d").drawImage(video, 0, 0, whole.width, whole.height);
    const [drawn, plain] = [canvas, whole].map((image) => {
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(image, 0, 0, width, height);
        return context.getImageData(0, 0, width, height).data;
    });
    const differs = (at) => [0, 1, 2].some((k) => Math.abs(drawn[4 * at + k] - plain[4 * at + k]) > 8);
    return Array.from({ length: width * height }, (_, at) => differs(at));
}"""


class Tester(Visitor):
    patience_s = 60

    def wait_until_idle(self):
        """The canvas and the player report a moment late, by timers that the page runs before this one."""
        self.page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 300))")
        super().wait_until_idle()

    def use_range(self, start_s, end_s=None):
        self.press(re.compile(r"All \d|\d to \d"))
        self.page.get_by_label("From (s)").fill(str(start_s))
        if end_s is not None:
            self.page.get_by_label("To (s)").fill(str(end_s))
        self.press("Use this part")
        self.page.keyboard.press("Escape")
        expect(self.page.get_by_role("button", name=f"{start_s:.1f} to ").first).to_be_visible()
        self.wait_until_idle()

    def publish(self):
        """The link to the result as it is now."""
        self.press("Share")
        self.press("Publish a link")
        return self.page.locator("code", has_text="shared?link=").inner_text()

    def enter(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.press("Enter")
        self.wait_until_idle()

    def touch(self, *points):
        """As `draw`, with a finger, and without scrolling: the picture must be in view."""
        self.page.locator(
            "[data-test-script-state=notRunning] .st-key-canvas[data-ready] .upper-canvas"
        ).wait_for()
        box = self.page.locator(".st-key-canvas .screen canvas").bounding_box()
        places = [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in points]
        device = self.context.new_cdp_session(self.page)
        for k, place in enumerate(places):
            device.send(
                "Input.dispatchTouchEvent",
                {"type": "touchMove" if k else "touchStart", "touchPoints": [place]},
            )
            self.page.evaluate("new Promise(requestAnimationFrame)")  # or the browser merges the moves
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def second_tab(self):
        other = copy.copy(self)
        other.page = self.context.new_page()
        return other

    def arrive_with(self, video, page=""):
        """Settings belong to a clip, so those in the address are given once the video is there."""
        self.open(page.partition("?")[0])
        self.upload(video)
        if "?" in page:
            self.page.wait_for_url("**clip=*")
            self.open(page)
        self.wait_until_idle()

    def tinted(self, picture=None):
        """Where something is drawn over the video."""
        return np.array((picture or self.pictures.first).evaluate(TINTED)).reshape(-1, 96)

    def wait_for_tint(self, holds, picture=None):
        """Maps arrive a moment after their frame, so this looks again at each redraw."""
        for _ in range(600):
            if holds(self.tinted(picture)):
                return
            self.page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 50))")
        raise AssertionError("The overlay never came to look as it should.")

    def time_s(self, panel=0):
        return float(self.pictures.nth(panel).get_attribute("data-time"))

    def seek(self, share, strip="Time"):
        slider = self.player.get_by_role("slider", name=strip, exact=True)
        slider.click(position={"x": share * slider.bounding_box()["width"], "y": 3})
        self.page.wait_for_function(
            """([player, share]) => {
                const video = player.querySelector("video");
                const shown = player.style.getPropertyValue("--played");
                return !video.seeking && Math.abs(shown - share) < 0.02
                    && Math.abs(shown * video.duration - video.currentTime) < 0.1;
            }""",
            arg=[self.player.element_handle(), share],
        )


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def server(data_dir):
    with serve(data_dir, upload_mb=20) as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's event loop would stay running under other tests."""
    with chromium("--disable-gpu") as started:  # emulating one is slower than doing without
        yield started


@pytest.fixture
def new_visitor(browser, server):
    """Videos stay paused unless asked for, which is cheaper. A script's error in any page fails the test."""
    visitors, errors = [], []

    def new(url=server.url, **options):
        visitors.append(Tester(browser, url, **{"reduced_motion": "reduce", **options}))
        visitors[-1].page.on("pageerror", lambda error: errors.append(error))
        return visitors[-1]

    yield new
    for each in visitors:
        each.context.close()
    assert not errors


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture
def give(data_dir, tmp_path):
    """Puts a clip among a visitor's files, with results that need no analysis. Returns its project."""
    workspaces = {}

    def given(visitor, clip, *results, name=None, **fields):
        if visitor not in workspaces:
            workspaces[visitor] = Workspaces(HostSettings(data_dir=data_dir)).open(secrets.token_urlsafe())
            visitor.context.add_cookies(
                [{"name": COOKIE, "value": workspaces[visitor].token, "url": visitor.url}]
            )
        project, _ = workspaces[visitor].add_upload(
            name or clip.name, shutil.copy(clip.path, tmp_path / "given")
        )
        tasks = ("locate" if isinstance(result, Location) else "sync" for result in results)
        analyses = tuple(
            Analysis(task, each.method, {}, each) for task, each in zip(tasks, results, strict=True)
        )
        project.save(Work.of(clip, analyses=analyses).changed(**fields))
        workspaces[visitor].choose(project.id)
        return project

    return given


@pytest.fixture(scope="session")
def truth_of():
    """A scene's exact truth as a result, with the first to sound as source 1."""

    def location(scene, method="synchrony"):
        times_s, size_px = scene.times_s[::5], (96, 54)
        masks = np.array([scene.masks_at(time_s, size_px) for time_s in times_s]) * np.uint8(255)
        boxes, ones = np.array([scene.boxes_at(time_s) for time_s in times_s]), np.ones(len(times_s))
        sources = tuple(
            Source(k + 1, f"Source {k + 1}", MapSequence.of(times_s, masks[:, k]), boxes[:, k], ones, spans_s)
            for k, spans_s in enumerate(scene.spans_s)
        )
        return Location(method, scene.truth(size_px, 5), sources, loudness=Loudness(times_s, ones))

    return location


@pytest.fixture(scope="session")
def ball(small_scene):
    return small_scene("ball")


@pytest.fixture(scope="session")
def ball_video(ball, scene_file):
    return scene_file(ball)
