"""Fixtures that every test can use."""

import hashlib
import os

import pytest
from filelock import FileLock

from engine.scenes import Scene

os.environ["HF_HUB_OFFLINE"] = "1"  # no test asks the hub; it reads this once, on import
os.environ["SOUNDSIGHT_MASKS"] = "rough"  # the few tests of fine masks ask for them


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOUNDSIGHT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SOUNDSIGHT_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def small_scene():
    """Makes a scene of the size that tests share: `small_scene("ball", offset_ms=130)`."""
    return lambda kind, **changes: Scene(kind, **{"duration_s": 6.0, "size_px": (480, 270), **changes})


@pytest.fixture(scope="session")
def scene_file(tmp_path_factory):
    """Gives a scene's video file, which is written once in a run and must not be changed."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "scenes"

    def file_for(scene):
        path = folder / hashlib.sha256(repr(scene).encode()).hexdigest()[:12] / f"{scene.kind}.mp4"
        # Were a second worker to write it too, the first would find its open clip replaced.
        with FileLock(path.parent.with_suffix(".lock")):
            return path if path.exists() else scene.write(path)

    return file_for


@pytest.fixture(scope="session")
def tiny_video(scene_file):
    """The cheapest clip that can be analysed, for tests of what surrounds the analysis."""
    return scene_file(Scene("ball", duration_s=3.0, size_px=(160, 90)))
