"""Start the real app and drive it in Chromium. The browser tests and the benchmarks share this."""

from __future__ import annotations

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

APP = Path(__file__).parents[1] / "app.py"
AS_HOSTED = (sys.executable, "-m", "streamlit", "run", APP)
LAPTOP, PHONE = (1366, 860), (390, 844)
_START_S = 180
_TRY_MS = 3000
_CHOOSING_MS = 3000  # while a person picks a file, the page ends loading and drawing its demo

_PLAYER = """[...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")]
    .map((host) => host.shadowRoot?.querySelector(".player")).find(Boolean)"""
_SCROLL_INTO_VIEW = """(element) => new Promise((done) => {
    element.scrollIntoView({ block: "center", behavior: "instant" });
    requestAnimationFrame(() => requestAnimationFrame(done));
})"""
_NEW_RESULT_SHOWS = f"""(before) => {{
    const player = {_PLAYER};
    const video = player?.querySelector("video");
    if (!video || video.src === before) return false;
    const panels = [...player.querySelectorAll(".screen canvas")];
    const drawn = panels.every((panel) => panel.dataset.view) || player.querySelector(".typed");
    return drawn && (video.played.length > 0 || player.matches(".drawable"));
}}"""


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Popen


@contextmanager
def serve(data_dir: Path, command: Sequence = AS_HOSTED, **settings: object) -> Iterator[Server]:
    """The app on a free loopback port. `settings` are `HostSettings`."""
    port = free_port()
    settings = {"data_dir": data_dir, "prepare_ahead": False, **settings}
    variables = {f"SOUNDSIGHT_{name.upper()}": str(value) for name, value in settings.items()}
    for name, value in {"ADDRESS": "127.0.0.1", "PORT": str(port), "HEADLESS": "true"}.items():
        variables[f"STREAMLIT_SERVER_{name}"] = value
    process = psutil.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
    try:
        wait_until_listening(process, port)
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.terminate()
        for stuck in psutil.wait_procs([process], timeout=20)[1]:
            stuck.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(process: subprocess.Popen, port: int) -> None:
    deadline_s = time.monotonic() + _START_S
    while process.poll() is None and time.monotonic() < deadline_s:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("The app did not start.")


@contextmanager
def chromium(*options: str) -> Iterator[Browser]:
    """The system's Chromium. Playwright's own build cannot play H.264."""
    if not (program := shutil.which("chromium")):
        raise RuntimeError("Chromium is not installed: on Debian, `apt-get install chromium`.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=options) as browser,
    ):
        yield browser


class Visitor:
    """One person, with their own cookies. Each method waits until the page has done what it was asked."""

    patience_s = 180  # only ever waited out when something is wrong

    def __init__(
        self, browser: Browser, url: str, size_px: tuple[int, int] = LAPTOP, **options: object
    ) -> None:
        self.url = url
        self.context = browser.new_context(
            viewport=dict(zip(("width", "height"), size_px, strict=True)), **options
        )
        self.context.set_default_timeout(1000 * self.patience_s)
        expect.set_options(timeout=1000 * self.patience_s)
        self.page: Page = self.context.new_page()

    @property
    def headline(self) -> Locator:
        return self.page.locator(".answer h1")

    @property
    def player(self) -> Locator:
        return self.page.locator(".player").first

    @property
    def pictures(self) -> Locator:
        """The main player's canvases. Each has `data-time`, and `data-view` once a result is drawn on it."""
        return self.player.locator(".screen canvas")

    def open(self, address: str = "") -> None:
        self.page.goto(f"{self.url}/{address}")

    def go(self, title: str) -> None:
        """Follow the navigation to a page."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        expect(self.page).to_have_title(re.compile(f"^{title}"))

    def send(self, file: Path, button: str = "Upload a video") -> None:
        """Start an upload, and do not wait."""
        self.page.get_by_label(button).first.set_input_files(file)

    def upload(self, video: Path) -> None:
        self.send(video)
        self.wait_for_clip(video.name)

    def wait_for_clip(self, name: str) -> None:
        # A box that has the focus stays beside its replacement until the run ends.
        expect(self.page.get_by_role("combobox", name="Clip").first).to_have_value(name)

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name).first.click()

    def toggle(self, title: str) -> None:
        """Open or close a section under the player, once that has stopped pushing it down."""
        self.wait_until_idle()
        self.wait_for_overlay()
        self.page.get_by_text(title).click()

    def open_list(self, label: str) -> Locator:
        """Open a select box once the scroll to it has ended: a scroll's late event would close it."""
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.evaluate(_SCROLL_INTO_VIEW)
        box.click()
        return box

    def choose(self, label: str, option: str) -> None:
        """As a person would, it opens the list again if a page that is still changing has closed it."""
        deadline_s = time.monotonic() + self.patience_s
        while True:
            box = self.open_list(label)
            try:
                box.fill(option, timeout=_TRY_MS)  # a long list holds only the options that are in view
                self.page.get_by_role("option", name=option).first.click(timeout=_TRY_MS)
                return expect(box).to_have_value(re.compile(re.escape(option)), timeout=_TRY_MS)
            except (AssertionError, PlaywrightTimeout):
                if time.monotonic() > deadline_s:
                    raise
                self.page.keyboard.press("Escape")

    def draw(self, *points: tuple[float, float]) -> None:
        """Drag the real mouse through points given in normalized coordinates."""
        settled = "[data-test-script-state=notRunning] .st-key-canvas[data-ready]"
        brush = self.page.locator(f"{settled} canvas.upper-canvas").first
        brush.hover()
        picture = self.page.locator(".st-key-canvas .screen canvas").bounding_box()
        first, *rest = [
            (picture["x"] + x * picture["width"], picture["y"] + y * picture["height"]) for x, y in points
        ]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in rest:
            self.page.mouse.move(*place, steps=4)
        self.page.mouse.up()

    def download(self, title: str, folder: Path) -> Path:
        self.wait_until_idle()
        self.choose("Export", title)
        self.wait_until_idle()
        with self.page.expect_download() as started:
            self.press("Download")
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def wait_until_idle(self) -> None:
        """Until the page has an answer, no job is in progress and its script has ended."""
        self.page.wait_for_function(
            """() => document.querySelector('.answer, .notice')
                && !document.querySelector('[class*=st-key-progress-], [data-stale=true]')
                && document.querySelector('[data-test-script-state=notRunning]')"""
        )

    def wait_for_overlay(self) -> None:
        """Until every panel that is to show a result has drawn it."""
        expect(self.pictures.first).to_have_attribute("data-time", re.compile(r"\d"))
        expect(self.player.locator(".screen canvas:not([data-view]), canvas[data-view='']")).to_have_count(0)

    def wait_for_motion(self) -> None:
        shown = self.pictures.last.get_attribute("data-time")
        expect(self.pictures.last).not_to_have_attribute("data-time", shown or "")

    def seconds_to_result(self, address: str, video: Path) -> float:
        """From choosing a file on a settled page until its result plays; on a long clip, its first chunk.

        Correct does not play by itself, so there it is until the mask is drawn.
        """
        self.open(address)
        self.wait_until_idle()
        self.page.wait_for_timeout(_CHOOSING_MS)
        before = self.player.locator("video").first.evaluate("(video) => video.src")
        started_s = time.perf_counter()
        self.send(video)
        self.page.wait_for_function(_NEW_RESULT_SHOWS, arg=before, polling=25)
        return time.perf_counter() - started_s
