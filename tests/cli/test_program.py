import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

SOUNDSIGHT = [sys.executable, "-m", "engine.cli"]


def test_help_loads_no_heavy_library():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *SOUNDSIGHT[1:], "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "locate" in result.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "av", "pydantic", "streamlit", "rich"}


def test_verbs_that_need_no_masks_make_none_and_load_no_heavy_library(tiny_video, tmp_path):
    script = f"""
import sys
from engine.cli.program import program
from engine.results import LazyMasks
from engine.screening.row import ScreenSettings, screen_clip

del LazyMasks.packed_at
for verb in ("sync", "locate", "track"):
    assert not program([verb, {str(tiny_video)!r}, "-q", "-o", {str(tmp_path)!r}], standalone_mode=False)
assert not screen_clip("ball", {str(tiny_video)!r}, ScreenSettings()).error
print(*sys.modules)
"""
    environment = os.environ | {"SOUNDSIGHT_MASKS": "fine"}
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    assert not {"torch", "streamlit", "plotly", "pandas", "sklearn", "cvxpy"} & set(result.stdout.split())


def test_the_version_is_the_packages(soundsight):
    assert soundsight("--version").stdout.split() == ["soundsight", version("soundsight")]


def test_an_expected_failure_is_one_sentence():
    result = subprocess.run([*SOUNDSIGHT, "locate", "x.mp4", "-m", "best"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_traceback_and_nothing_unfinished(tiny_video, tmp_path, stop):
    videos = [tmp_path / f"{index}.mp4" for index in range(50)]
    for video in videos:
        video.symlink_to(tiny_video)
    command = [*SOUNDSIGHT, "locate", *videos, "--no-cache", "--out", tmp_path / "out"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.readline()
    process.send_signal(stop)
    assert process.communicate()[1].strip() == ""
    assert process.returncode == 128 + stop
    assert not list(tmp_path.rglob(".unfinished-*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_program_though_its_unwinding_is_stuck(stop):
    script = f"""
import signal, threading
from engine.cli import program

def stuck(**_):
    try:
        signal.raise_signal({int(stop)})
    finally:
        threading.Event().wait()

program.program, program.UNWINDING_S = stuck, 0.1
program.main()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (128 + stop, b"")
