"""Install soundsight as users do, and get a clip's answer from the command line and from the app.

Usage: python .ci/installs.py [--python PYTHON] [--clip VIDEO] [WAY ...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.browser import Visitor, chromium, serve
from engine.scenes import Scene

ROOT = Path(__file__).resolve().parents[1]
WAYS = ("checkout", "wheel", "git", "requirements", "lowest")


def run(*words: object) -> str:
    return subprocess.run([*map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout


def install(way: str, python: str) -> tuple[list, list]:
    """Installs into the current folder. Gives the command line's program, and the command for the app."""
    if way in ("checkout", "requirements"):
        run("git", "clone", "--quiet", ROOT, ".")
    if way == "checkout":
        program = ["uv", "run", "--quiet", "--locked", "--python", python, "soundsight"]
        return program, [*program, "app"]
    run("uv", "venv", "--quiet", "--python", python, "env")
    programs = Path("env/bin").absolute()
    add = ("uv", "pip", "install", "--quiet", "--python", programs / "python")
    if way == "requirements":
        run(*add, "-r", "requirements.txt")
        return [programs / "python", "-m", "engine.cli"], [programs / "streamlit", "run", "app.py"]
    if way == "git":
        run(*add, "--constraint", ROOT / "requirements.txt", f"git+{ROOT.as_uri()}")
    else:
        run("uv", "build", "--quiet", "--out-dir", "dist", ROOT)
        lowest = ("--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml")
        versions = lowest if way == "lowest" else ("--constraint", ROOT / "requirements.txt")
        run(*add, *versions, *Path("dist").glob("*.whl"))
    return [programs / "soundsight"], [programs / "soundsight", "app"]


def check(way: str, python: str, clip: Path, folder: Path) -> None:
    os.environ["SOUNDSIGHT_CACHE_DIR"] = str(folder / "cache")
    program, app = install(way, python)
    if not json.loads(run(*program, "locate", clip, "--preview", "--json"))["found"]:
        sys.exit(f"Installed by {way}, locate finds no source in {clip.name}.")
    run(*program, "repair", clip, "--offset", "200")
    if way == "lowest":  # between them, these use the libraries that the default method does not
        for verb, method in (("locate", "sparse"), ("locate", "cca"), ("track", "appearance")):
            run(*program, verb, clip, "--end", "2", "--method", method)
    with serve(folder / "data", app) as server, chromium() as browser:
        visitor = Visitor(browser, server.url, reduced_motion="reduce")
        visitor.open()
        visitor.upload(clip)
        visitor.wait_until_idle()
        visitor.wait_for_overlay()
        print(f"{way}, {python}: {visitor.headline.inner_text()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", metavar="WAY", help=f"of {', '.join(WAYS)}; by default all")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--clip", type=Path, help="a video with a visible source; by default a generated one")
    given = parser.parse_args()
    if unknown := set(given.ways) - set(WAYS):
        parser.error(f"no such way: {', '.join(unknown)}")
    for name in ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
        os.environ.pop(name, None)
    for way in given.ways or WAYS:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            clip = given.clip or Scene("ball", duration_s=6.0, size_px=(480, 270)).write(folder / "ball.mp4")
            clip = clip.absolute()
            (folder / "work").mkdir()
            with chdir(folder / "work"):
                check(way, given.python, clip, folder)


if __name__ == "__main__":
    main()
