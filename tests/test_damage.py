import pytest

from tests.damage import make_originals, try_copies


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return make_originals(tmp_path_factory.mktemp("originals"))


@pytest.mark.parametrize("kind", ["video", "saved work", "strokes", "masks", "predictions"])
def test_a_damaged_file_gives_a_result_or_a_clear_error(originals, tmp_path, kind):
    video, files = originals
    outcomes = set(try_copies(kind, files[kind], video, tmp_path, count=24).values())
    assert {"clear error"} <= outcomes <= {"result", "clear error"}
