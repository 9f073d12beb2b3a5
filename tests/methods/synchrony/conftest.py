import pytest

from engine.storage.cache import NO_CACHE, use_cache
from engine.vision.detection import Cascade


@pytest.fixture(params=["as installed", "built-in detector"])
def each_detector(request, monkeypatch):
    """Where the face model cannot be downloaded, users get the built-in detector."""
    if request.param == "built-in detector":
        monkeypatch.setattr("engine.storage.chunks.face_detector", lambda _: Cascade())
    with use_cache(NO_CACHE):
        yield
