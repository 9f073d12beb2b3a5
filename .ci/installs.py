"""Install soundsight as users do, away from the checkout, and see a demo's result in a browser.

Usage: python .ci/installs.py [wheel] [git] [requirements]
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
WAIT_S = 180


def check(way: str, folder: Path) -> None:
    def run(*words: object) -> None:
        subprocess.run([*map(str, words)], cwd=folder, check=True)

    os.environ.update(SOUNDSIGHT_DATA_DIR=f"{folder}/data", SOUNDSIGHT_CACHE_DIR=f"{folder}/cache")
    os.environ.update(SOUNDSIGHT_PREPARE_AHEAD="0")
    programs = folder / "env" / "bin"
    install = ("uv", "pip", "install", "--quiet", "--python", programs / "python")
    run("uv", "venv", "--quiet", "--python", sys.executable, "env")
    if way == "requirements":
        run("git", "clone", "--quiet", ROOT, "clone")
        run(*install, "-r", "clone/requirements.txt")
        start = [
            programs / "streamlit",
            "run",
            "app.py",
            "--server.address=127.0.0.1",
            "--server.headless=true",
        ]
        see_a_result([*start, "--server.port"], folder / "clone")
        return
    if way == "wheel":
        run("uv", "build", "--quiet", "--out-dir", "dist", ROOT)
    package = next(folder.glob("dist/*.whl")) if way == "wheel" else f"git+{ROOT.as_uri()}"
    run(*install, "--constraint", ROOT / "requirements.txt", package)
    run(programs / "soundsight", "demo")
    see_a_result([programs / "soundsight", "app", "--port"], folder)


def see_a_result(start: list, folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([*start, str(port)], cwd=folder, stdout=subprocess.DEVNULL)
    try:
        wait_for(port, server)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{port}")
            video = page.wait_for_selector("video[src]", state="attached", timeout=WAIT_S * 1000)
            page.wait_for_function("video => video.videoWidth > 0", arg=video)
    finally:
        server.terminate()
        server.wait(WAIT_S)


def wait_for(port: int, server: subprocess.Popen) -> None:
    deadline_s = time.monotonic() + WAIT_S
    while server.poll() is None and time.monotonic() < deadline_s:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    sys.exit("The app did not start.")


if __name__ == "__main__":
    for way in sys.argv[1:] or ("wheel", "git", "requirements"):
        with tempfile.TemporaryDirectory() as temporary:
            check(way, Path(temporary))
        print(f"Installed by {way}, the app shows a result.")
