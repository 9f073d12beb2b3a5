import shutil

import pytest
from typer.testing import CliRunner

from engine.cli.program import program


@pytest.fixture
def soundsight(tiny_video, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds clip.mp4."""
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(tiny_video, "clip.mp4")

    def run(*words, status=0):
        result = CliRunner().invoke(program, [*map(str, words)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
