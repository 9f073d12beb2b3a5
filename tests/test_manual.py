"""The manual's examples run, and what it lists is all that there is."""

import re
import shlex
import shutil
import textwrap
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import engine
from benchmarks.recorder import RATE_HZ, write_recorder
from engine.cli.program import program
from engine.scenes.demos import DEMOS
from engine.server import HostSettings
from tests.examples import write_masks, write_strokes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks_in(page):
    found = re.findall(r"^( *)```(\w+)\n(.*?)^\1```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, textwrap.dedent(code)) for _, language, code in found]


@pytest.fixture(scope="module")
def examples(tmp_path_factory, small_scene, scene_file):
    """A folder with the files that the examples name."""
    folder, scene = tmp_path_factory.mktemp("examples"), small_scene("drummer", offset_ms=340)
    shutil.copyfile(scene_file(scene), folder / "clip.mp4")
    heard = engine.open_clip(folder / "clip.mp4").sound(RATE_HZ)
    write_recorder(folder / "recorder.wav", np.pad(heard, 5 * RATE_HZ))
    write_masks(scene, folder / "masks")
    write_strokes(folder / "strokes.json")
    (folder / "boxes.csv").write_text("time,x0,y0,x1,y1\n1.0,0.2,0.2,0.6,0.9\n2.0,0.2,0.2,0.6,0.9\n")
    (folder / "turns.rttm").write_text(
        "".join(f"SPEAKER {s} 1 0.5 5 <NA> <NA> Ann <NA> <NA>\n" for s in ("a", "b", "clip"))
    )
    (folder / "clip.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    (folder / "clips").mkdir()
    for stem in "ab":
        shutil.copyfile(folder / "clip.mp4", folder / "clips" / f"{stem}.mp4")
        shutil.copytree(folder / "masks", folder / "references" / stem)
    return folder


def run_line(line):
    """soundsight's own commands are run, but those that serve or need a cluster are only parsed."""
    words = shlex.split(line, comments=True)
    words = words[4:] if words[:4] == ["uv", "run", "--extra", "models"] else words
    if words[:1] == ["python"] and (script := re.search(r"benchmarks[./](\w+)", line)):
        assert (ROOT / "benchmarks" / f"{script[1]}.py").exists(), line
    elif words[:1] == ["soundsight"] and (words[1] == "app" or "--scheduler" in words):
        typer.main.get_command(program).commands[words[1]].make_context(words[1], words[2:])
    elif words[:1] == ["soundsight"]:
        result = CliRunner().invoke(program, words[1:], catch_exceptions=False)
        assert result.exit_code == (3 if "--tolerance" in words else 0), f"{line}\n{result.output}"


@each_page
def test_the_examples_run(page, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    monkeypatch.setenv("SOUNDSIGHT_DATA_DIR", str(tmp_path / "data"))
    for demo in DEMOS.values():
        monkeypatch.setitem(demo.recipe, "size_px", (320, 180))
    namespace = {}
    for language, code in blocks_in(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "json" and '"strokes"' in code:
            Path("strokes.json").write_text(code)
        elif language == "json" and '"edits"' in code:
            Path("edits.json").write_text(code)
        elif language in ("sh", "bash"):
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line)


@each_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_verb_and_public_name_is_described():
    command_line, python = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("command-line.md", "python.md")
    )
    assert [verb for verb in typer.main.get_command(program).commands if f"`{verb}" not in command_line] == []
    assert [name for name in engine.__all__ if f"`{name}" not in python] == []


def test_the_hosting_page_has_every_setting_with_its_defaults():
    text = (ROOT / "docs" / "hosting.md").read_text("utf-8")
    for name in HostSettings.model_fields:
        (row,) = re.findall(rf"^\| `{name.upper()}` \| (.*?) \| (.*?) \|", text, re.MULTILINE)
        for cell, local in zip(row, (False, True), strict=True):
            if cell[0].isdigit():
                assert float(cell.replace(",", "")) == getattr(HostSettings(local=local), name), name
    by_memory = re.findall(r"^\| ([\d,]+) \| (\d) \| ([\d,]*\d)", text, re.MULTILINE)
    assert by_memory
    for memory_mb, *defaults in ([int(cell.replace(",", "")) for cell in row] for row in by_memory):
        settings = HostSettings(memory_mb=memory_mb)
        assert [settings.workers, settings.job_memory_mb] == defaults
